#include "runtime/checked.h"

#include <string_view>

#include "abi/host_watch.h"
#include "runtime/call.h"
#include "runtime/libraries.h"

namespace anywarp::runtime {
namespace {

constinit const abi::HostWatch kNoWatch;
std::atomic<const abi::HostWatch*> checker = nullptr;

}  // namespace

// See abi/host_watch.h.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

ANYWARP_EXPORT constinit std::atomic<const abi::HostWatch*> __anywarp_host_watch = &kNoWatch;

/// The compiler goes by a function's name, which may also be that of one of the program's own.
ANYWARP_EXPORT void __anywarp_result_dropped(const char* function, int result) {
  const abi::HostWatch* watch = checker;
  if (watch == nullptr) return;
  if (is_in_loaded_library(function)) return watch->library_call_failed(function, result);
  const bool is_runtimes = std::string_view(function).starts_with("cuda");
  if (is_runtimes ? result == kept_error()
                  : os::find_symbol_beside(reinterpret_cast<const void*>(watch->call_failed),
                                           function) != nullptr)
    watch->call_failed(function, result, is_runtimes);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void connect_to_checker(void* library) {
  auto* find = reinterpret_cast<decltype(&anywarp_cpu_host_watch)>(
      os::find_symbol(library, "anywarp_cpu_host_watch"));
  const abi::HostWatch* watch = find != nullptr ? find() : nullptr;
  if (watch != nullptr) __anywarp_host_watch = checker = watch;
}

void tell_of_refused_launch(cudaError_t error) {
  if (const abi::HostWatch* watch = checker) watch->call_failed(nullptr, error, true);
}

void tell_of_returned_error(int error) {
  if (const abi::HostWatch* watch = checker) watch->error_returned(error);
}

void tell_of_fetched_error(cudaError_t error) {
  if (const abi::HostWatch* watch = checker) watch->error_fetched(error);
}

}  // namespace anywarp::runtime
