// Each thread's device and last error, and the primary contexts.
#include "runtime/call.h"

#include <array>
#include <atomic>
#include <mutex>
#include <new>
#include <utility>

#include "abi/bundle.h"
#include "abi/error_text.h"
#include "runtime/checked.h"
#include "runtime/registry.h"

namespace anywarp::runtime {
namespace {

// Nothing here has a destructor, since the program's own may call the API at any time.
thread_local int thread_device = 0;
thread_local CUcontext thread_context = nullptr;
thread_local int thread_place = 0;
thread_local cudaError_t last_error = cudaSuccess;
/// The value of `resets` when this thread last made its device's context current, or 0.
thread_local unsigned bound_at = 0;
std::atomic<unsigned> resets = 1;

constexpr std::size_t kMaxDevices = 256;

struct Contexts {
  std::mutex mutex;
  std::array<CUcontext, kMaxDevices> by_device{};
  /// A reset leaves a context's handle as it was, but changes this.
  std::array<std::atomic<unsigned long long>, kMaxDevices> ids{};
  /// Held through a reset, and taken before the registry's lock and the one above.
  std::mutex reset_mutex;
};

Contexts& contexts() {
  [[clang::no_destroy]] static Contexts all;
  return all;
}

/// 0 if the context is gone. Null stands for the current one.
unsigned long long id_of(const Driver& cu, CUcontext context) {
  unsigned long long id = 0;
  return cu.cuCtxGetId(context, &id) == CUDA_SUCCESS ? id : 0;
}

/// Lets go of a primary context that has been reset. The next call on its device starts it again.
void drop_primary(const Driver& cu, int device) {
  const std::scoped_lock lock(contexts().mutex);
  if (std::exchange(contexts().by_device.at(device), nullptr) != nullptr) {
    cu.cuDevicePrimaryCtxRelease(device);
  }
  ++resets;
}

void bind_primary(const Driver& cu) {
  const unsigned now = resets;
  thread_context = context_of(thread_device);
  check(cu.cuCtxSetCurrent(thread_context));
  thread_place = thread_device;
  bound_at = now;
}

/// Notices what the program has done through the driver API. True if it has a context of its own.
bool follow_program(const Driver& cu) {
  CUcontext current = nullptr;
  if (cu.cuCtxGetCurrent(&current) != CUDA_SUCCESS) return false;
  if (current == thread_context && thread_place == thread_device) return false;
  bound_at = 0;
  CUdevice device = 0;
  if (current == nullptr || cu.cuCtxGetDevice(&device) != CUDA_SUCCESS) return false;
  thread_device = device;
  unsigned flags = 0;
  int has_primary = 0;
  check(cu.cuDevicePrimaryCtxGetState(device, &flags, &has_primary));
  if (has_primary != 0 && current == context_of(device)) return false;
  unsigned long long id = 0;
  check(cu.cuCtxGetId(current, &id));
  thread_context = current;
  thread_place = static_cast<int>(kMaxDevices + id);
  return true;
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
  if (context == nullptr) {
    check(driver().cuDevicePrimaryCtxRetain(&context, device));
    contexts().ids.at(device) = id_of(driver(), context);
  }
  return context;
}

bool has_same_context(int device) {
  const std::scoped_lock lock(contexts().mutex);
  CUcontext context = contexts().by_device.at(device);
  return context != nullptr && id_of(driver(), context) == contexts().ids.at(device);
}

const Driver& bound_driver() {
  const Driver& cu = driver();
  if (follow_program(cu)) return cu;
  if (bound_at != resets) bind_primary(cu);
  if (id_of(cu, nullptr) != contexts().ids.at(thread_device)) {
    const std::scoped_lock lock(contexts().reset_mutex);
    if (!has_same_context(thread_device)) {
      registry().forget_device(thread_device);
      drop_primary(cu, thread_device);
    }
    bind_primary(cu);
  }
  return cu;
}

CUcontext bound_context() { return thread_context; }
int bound_place() { return thread_place; }

cudaError_t remember(cudaError_t error) {
  if (error == cudaErrorCallRequiresNewerDriver && last_missing_function() != nullptr) {
    complain(std::string("this call needs a newer NVIDIA driver, since this one lacks ") +
             last_missing_function());
  }
  if (error == cudaSuccess || error == cudaErrorNotReady) return error;
  last_error = error;
  tell_of_returned_error(error);
  return error;
}

cudaError_t kept_error() { return last_error; }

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

cudaError_t cudaPeekAtLastError() {
  if (last_error != cudaSuccess) tell_of_fetched_error(last_error);
  return last_error;
}

cudaError_t cudaGetLastError() {
  if (last_error != cudaSuccess) tell_of_fetched_error(last_error);
  return std::exchange(last_error, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) { return abi::runtime_error_text(error).name; }
const char* cudaGetErrorString(cudaError_t error) {
  return abi::runtime_error_text(error).description;
}

cudaError_t cudaGetDevice(int* device) {
  return with_device(thread_device, [&](const Driver& cu) {
    follow_program(cu);
    out(device) = thread_device;
  });
}

cudaError_t cudaSetDevice(int device) {
  return with_device(device, [&](const Driver& cu) {
    thread_device = device;
    bind_primary(cu);
  });
}

// Every device can be had, so the first is the choice.
cudaError_t cudaSetValidDevices(int* devices, int count) {
  return guarded([&] {
    require(count >= 0 && (count == 0 || devices != nullptr));
    for (int i = 0; i < count; ++i) check_device(devices[i]);
    if (thread_context == nullptr) thread_place = thread_device = count > 0 ? devices[0] : 0;
  });
}

cudaError_t cudaDeviceReset() {
  return with_device(thread_device, [](const Driver& cu) {
    const std::scoped_lock lock(contexts().reset_mutex);
    registry().forget_device(thread_device);
    check(cu.cuDevicePrimaryCtxReset(thread_device));
    drop_primary(cu, thread_device);
  });
}

}  // extern "C"
}  // namespace anywarp::runtime
