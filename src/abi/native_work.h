// How a library has the CPU device run its own code, as work in a stream.
//
// The work is ordered, captured in graphs and waited for like a kernel. Its body runs on one of the
// device's threads, names the memory that it is about to use, and may hand parts to the others.
// Ranges are named by the running body, since pointer arrays and sparse indices are known only
// then.
#pragma once

#include <cstddef>
#include <cstdint>

namespace anywarp::abi {

/// Changes with anything in this file.
constexpr std::uint32_t kNativeWorkVersion = 1;

/// Pieces of equal length at equal distances, such as the columns of a matrix. All in bytes.
struct NativeRange {
  const void* start = nullptr;
  std::size_t length = 0;
  std::size_t pieces = 1;
  std::size_t pitch = 0;
};

enum class NativeUse : std::uint8_t {
  kRead,
  kPeek,  ///< a read of bytes that need have no value
  kWrite,
  kUpdate,
};

/// One run of a body. No exception may cross it.
class NativeRun {
 public:
  /// Not from a part. False if the device may not use the range; it has then failed.
  virtual bool use(const NativeRange& range, NativeUse how, const char* argument) noexcept = 0;
  /// Calls `part` for each index below `count`, on any of the device's threads, and waits for all.
  /// Not from a part. False if the device has failed, and some may have been left out.
  virtual bool for_each(std::size_t count, void (*part)(void* state, std::size_t index),
                        void* state) noexcept = 0;
  /// Gives the device a sticky error, which is a CUresult.
  virtual void fail(int code, const char* what) noexcept = 0;

  unsigned threads = 1;
  bool is_checked = false;     ///< ranges should be exact to the element
  std::uint64_t progress = 0;  ///< the body's own, kept until it is done

 protected:
  ~NativeRun() = default;
};

struct NativeWork {
  std::uint32_t version = kNativeWorkVersion;
  const char* name = nullptr;  ///< of the library's function; it lives as long as the process
  /// False means that it waits for other work or another process, and is to be called again. A
  /// graph runs it once for each launch, and two graphs may do so at once.
  bool (*body)(void* state, NativeRun& run) = nullptr;
  void (*release)(void* state) = nullptr;  ///< called once, even if the work is refused
  void* state = nullptr;
  bool is_awaited = false;  ///< the call returns when it is done, and so cannot be captured
};

}  // namespace anywarp::abi

/// `stream` is a CUstream of the current context, and the result a CUresult.
extern "C" [[gnu::visibility("default")]] int anywarp_cpu_submit(
    void* stream, const anywarp::abi::NativeWork* work);
