// The frame around every function of the API: the thread's device, and its last error.
#pragma once

#include <type_traits>

#include "runtime/driver_table.h"
#include "support/os.h"

/// For a function that programs call and cuda_runtime_api.h does not declare.
#define ANYWARP_EXPORT [[gnu::visibility("default")]]

namespace anywarp::runtime {

/// The calling thread's.
int current_device();
void check_device(int device);
/// Starts the device's primary context if need be.
CUcontext context_of(int device);
/// Takes the context that the program has made current, or else makes its device's current.
const Driver& bound_driver();
/// After bound_driver: that context, and a number for it. A primary one has its device's number.
CUcontext bound_context();
int bound_place();

/// Whether the device's primary context is still the one that `context_of` gave. Another copy of
/// the runtime, in some other library, may have reset it.
bool has_same_context(int device);

/// A function of the driver that is not in its table. Throws Failure if the driver lacks it.
template <class Function>
Function* driver_function(const char* name) {
  void* found = os::find_symbol_beside(reinterpret_cast<const void*>(driver().cuInit), name);
  require(found != nullptr, cudaErrorCallRequiresNewerDriver);
  return reinterpret_cast<Function*>(found);
}

/// While it lives the thread may allocate and wait, whatever is being captured.
class OutsideCapture {
 public:
  OutsideCapture() { cu_.cuThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture() { cu_.cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  const Driver& cu_ = driver();
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Keeps an error for cudaGetLastError.
cudaError_t remember(cudaError_t error);
/// That error, for the runtime's own use.
cudaError_t kept_error();
/// For a `catch (...)`.
cudaError_t code_of_exception() noexcept;

/// Runs a body that may throw Failure, and may return the driver's result.
template <class Body>
cudaError_t guarded(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return cudaSuccess;
    } else {
      return remember(to_runtime(body()));
    }
  } catch (...) {
    return remember(code_of_exception());
  }
}

/// For a function that asks about a device, and so starts no context.
template <class Body>
cudaError_t with_device(int device, Body body) noexcept {
  return guarded([&] {
    check_device(device);
    return body(driver());
  });
}

template <class Body>
cudaError_t with_context(Body body) noexcept {
  return guarded([&] { return body(bound_driver()); });
}

/// Where a result goes.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline void* to_pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

}  // namespace anywarp::runtime
