#include "libraries/common/call.h"

#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>

namespace anywarp::libraries {
namespace {

struct Unsupported {};
struct DeviceFailure {
  CUresult code;
};

thread_local const char* running_function = "";

/// A primary context stays current after a reset, but no longer tells which device it is of.
void restart_if_primary(CUcontext context) {
  int count = 0;
  check(cuDeviceGetCount(&count));
  for (CUdevice device = 0; device < count; ++device) {
    unsigned flags = 0;
    int is_active = 0;
    check(cuDevicePrimaryCtxGetState(device, &flags, &is_active));
    if (is_active != 0) continue;
    CUcontext primary = nullptr;
    check(cuDevicePrimaryCtxRetain(&primary, device));
    if (primary == context) return;
    check(cuDevicePrimaryCtxRelease(device));
  }
}

}  // namespace

void enter(const char* function) { running_function = function; }

const char* current_function() { return running_function; }

void unsupported(std::string_view what) {
  std::fprintf(stderr, "anywarp: %s: %s is not supported\n", running_function,
               std::string(what).c_str());
  throw Unsupported{};
}

void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw DeviceFailure{result};
}

CUcontext current_context() {
  CUcontext context = nullptr;
  if (cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr) {
    if (CUdevice device = 0; cuCtxGetDevice(&device) != CUDA_SUCCESS) restart_if_primary(context);
    return context;
  }
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  return context;
}

int status_of_exception(const Statuses& statuses) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const Unsupported&) {
    return statuses.not_supported;
  } catch (const DeviceFailure& failure) {
    return failure.code == CUDA_ERROR_OUT_OF_MEMORY ? statuses.no_memory : statuses.device_failed;
  } catch (const std::bad_alloc&) {
    return statuses.no_memory;
  } catch (const std::length_error&) {
    return statuses.no_memory;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "anywarp: %s: %s\n", running_function, error.what());
    return statuses.internal_error;
  }
}

int refuse_absent(const char* function, const Statuses& statuses) noexcept {
  std::fprintf(stderr, "anywarp: anywarp does not provide %s\n", function);
  return statuses.not_supported;
}

}  // namespace anywarp::libraries
