// Each thread's device and last error, and the primary contexts.
#include "runtime/call.h"

#include <array>
#include <atomic>
#include <mutex>
#include <new>
#include <utility>

#include "abi/bundle.h"
#include "abi/error_text.h"
#include "runtime/registry.h"

namespace anywarp::runtime {
namespace {

// Nothing here has a destructor, since the program's own may call the API at any time.
thread_local int thread_device = 0;
thread_local cudaError_t last_error = cudaSuccess;
/// The value of `resets` when this thread last made its device's context current, or 0.
thread_local unsigned bound_at = 0;
std::atomic<unsigned> resets = 1;

constexpr std::size_t kMaxDevices = 256;

struct Contexts {
  std::mutex mutex;
  std::array<CUcontext, kMaxDevices> by_device{};
};

Contexts& contexts() {
  [[clang::no_destroy]] static Contexts all;
  return all;
}

}  // namespace

int current_device() { return thread_device; }

void check_device(int device) {
  const int count = driver().device_count;
  require(device >= 0 && device < count, cudaErrorInvalidDevice);
}

CUcontext context_of(int device) {
  const std::scoped_lock lock(contexts().mutex);
  CUcontext& context = contexts().by_device.at(device);
  if (context == nullptr) check(driver().cuDevicePrimaryCtxRetain(&context, device));
  return context;
}

const Driver& bound_driver() {
  const Driver& table = driver();
  if (const unsigned now = resets; bound_at != now) {
    check(table.cuCtxSetCurrent(context_of(thread_device)));
    bound_at = now;
  }
  return table;
}

cudaError_t remember(cudaError_t error) {
  if (error != cudaSuccess && error != cudaErrorNotReady) last_error = error;
  return error;
}

cudaError_t code_of_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const abi::BundleError& error) {
    complain(error.what());
    return cudaErrorInvalidKernelImage;
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::exception& error) {
    complain(error.what());
    return cudaErrorUnknown;
  }
}

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t error) { return abi::runtime_error_text(error).name; }
const char* cudaGetErrorString(cudaError_t error) {
  return abi::runtime_error_text(error).description;
}

cudaError_t cudaGetDevice(int* device) {
  return with_device(thread_device, [&](const Driver& /*cu*/) { out(device) = thread_device; });
}

cudaError_t cudaSetDevice(int device) {
  return with_device(device, [&](const Driver& /*cu*/) {
    thread_device = device;
    bound_at = 0;
    bound_driver();
  });
}

cudaError_t cudaDeviceReset() {
  return with_device(thread_device, [](const Driver& cu) {
    registry().forget_device(thread_device);
    const std::scoped_lock lock(contexts().mutex);
    check(cu.cuDevicePrimaryCtxReset(thread_device));
    if (std::exchange(contexts().by_device.at(thread_device), nullptr) != nullptr) {
      cu.cuDevicePrimaryCtxRelease(thread_device);
    }
    ++resets;
  });
}

}  // extern "C"
}  // namespace anywarp::runtime
