// How a program's host code tells `anywarp check` what it does.
//
// The device cannot see a load or store of the host's, nor whether a call's result is used. So code
// that is built with --for-check says so itself:
//
//     if (address < watch->high && address + bytes > watch->low) watch->accessed(address, bytes,
//     how); if (result != 0) __anywarp_result_dropped("cudaMemcpy", result);
//
// `watch` is the variable kHostWatchVariable. It starts at a watch whose range is empty, and under
// the checker the runtime points it at the checker's.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace anywarp::abi {

/// Reads are told just after they are made, so that the checker knows all that they may have seen.
enum class HostAccess : std::uint8_t {
  kRead,
  kVectorRead,   ///< of several values, each of which is used
  kCopyingRead,  ///< the bytes are only stored elsewhere, and so need not have a value
  kStrongRead,   ///< volatile or atomic
  kWrite,
  kStrongWrite,
  kHandOver,  ///< the address goes to code that may write there unseen
};

/// Users' objects hold the places of the first three members.
struct HostWatch {
  std::atomic<std::uintptr_t> low = 0;
  std::atomic<std::uintptr_t> high = 0;
  void (*accessed)(const void* address, std::size_t bytes, HostAccess how) = nullptr;

  /// A call has failed, and its caller drops the result. `function` is null for a launch with
  /// <<<...>>>. `is_last_error` says whether cudaGetLastError can still give the code.
  void (*call_failed)(const char* function, int code, bool is_last_error) = nullptr;
  /// The calling thread has asked for its last error, and there was one.
  void (*error_fetched)(int code) = nullptr;
  /// A call is about to return an error, which its caller may yet drop.
  void (*error_returned)(int code) = nullptr;
  /// As `call_failed`, for cuBLAS and its kin.
  void (*library_call_failed)(const char* function, int status) = nullptr;
};

/// `const HostWatch*`
constexpr const char* kHostWatchVariable = "__anywarp_host_watch";
/// `void (const char* function, int result)`, in the runtime.
constexpr const char* kResultDroppedFunction = "__anywarp_result_dropped";

}  // namespace anywarp::abi

/// In the CPU driver, after cuInit. Null unless the program is being checked.
extern "C" [[gnu::visibility("default")]] const anywarp::abi::HostWatch* anywarp_cpu_host_watch();
