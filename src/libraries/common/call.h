// The frame around each function of a library, and the ways to refuse a call.
//
// A function is plain C++ that returns nothing and throws when it fails. The entry points that the
// tables generate turn that into the library's status codes.
#pragma once

#include <cuda.h>

#include <string_view>
#include <type_traits>

namespace anywarp::libraries {

/// Ends a call with one of the library's own status codes.
struct Refusal {
  int status;
};

template <class Status>
void require(bool condition, Status otherwise) {
  if (!condition) throw Refusal{static_cast<int>(otherwise)};
}

/// For what NVIDIA's library does and this one does not. It prints "anywarp: FUNCTION: WHAT is not
/// supported", and the call gives the table's `not_supported`.
[[noreturn]] void unsupported(std::string_view what);

/// For a call of the driver. A failure gives the table's `device_failed`, or `no_memory`.
void check(CUresult result);

/// The calling thread's. As in the runtime API, that is device 0's primary one if it had none, and
/// a primary one that has been reset starts again.
CUcontext current_context();

/// The name of the library's function that the calling thread is in.
const char* current_function();

/// What a library answers where no code of its own has chosen the status.
struct Statuses {
  int not_supported;
  int no_memory;
  int device_failed;
  int internal_error;
};

void enter(const char* function);
/// For a `catch (...)`.
int status_of_exception(const Statuses& statuses) noexcept;
/// For a function that exists only so that programs which name it can be loaded.
int refuse_absent(const char* function, const Statuses& statuses) noexcept;

/// The body may also return a status.
template <class Status, class Body>
Status call(const char* function, const Statuses& statuses, Body body) noexcept {
  enter(function);
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return Status{};
    } else {
      return body();
    }
  } catch (...) {
    return static_cast<Status>(status_of_exception(statuses));
  }
}

}  // namespace anywarp::libraries
