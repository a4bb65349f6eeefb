// Questions about devices, and their settings.
#include <cuda_profiler_api.h>

#include "runtime/same_layout.h"

namespace anywarp::runtime {
namespace {

void set_flags(const Driver& cu, int device, unsigned flags) {
  // Host memory is always mapped, and NVIDIA's driver refuses to be told so.
  check(cu.cuDevicePrimaryCtxSetFlags(device, flags & ~cudaDeviceMapHost));
}

/// How many of the wishes that programs commonly state a device meets.
int score(const cudaDeviceProp& has, const cudaDeviceProp& wanted) {
  int met = 0;
  for (const bool wish : {has.major * 10 + has.minor >= wanted.major * 10 + wanted.minor,
                          has.totalGlobalMem >= wanted.totalGlobalMem,
                          has.multiProcessorCount >= wanted.multiProcessorCount}) {
    met += wish ? 1 : 0;
  }
  return met;
}

}  // namespace

extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version) {
  return guarded([&] { out(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return guarded([&] {
    out(version) = 0;
    return driver().cuDriverGetVersion(version);
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* result) {
  return guarded([&] {
    int version = 0;
    check(driver().cuDriverGetVersion(&version));
    return driver().cuGetProcAddress(name, function,
                                     version < CUDART_VERSION ? version : CUDART_VERSION, flags,
                                     as<CUdriverProcAddressQueryResult*>(result));
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* result) {
  return guarded([&] {
    return driver().cuGetProcAddress(name, function, static_cast<int>(version), flags,
                                     as<CUdriverProcAddressQueryResult*>(result));
  });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return guarded([&] {
    out(count) = 0;
    *count = driver().device_count;
  });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return with_device(device, [&](const Driver& cu) {
    require(flags <= cudaInitDeviceFlagsAreValid);
    if (flags == cudaInitDeviceFlagsAreValid) set_flags(cu, device, device_flags);
    context_of(device);
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return guarded([&] {
    require(device != nullptr && wanted != nullptr);
    int best = -1;
    for (int candidate = 0; candidate < driver().device_count; ++candidate) {
      cudaDeviceProp has{};
      const cudaError_t error = cudaGetDeviceProperties(&has, candidate);
      require(error == cudaSuccess, error);
      if (score(has, *wanted) <= best) continue;
      best = score(has, *wanted);
      *device = candidate;
    }
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return with_device(device, [&](const Driver& cu) {
    return cu.cuDeviceGetAttribute(value, static_cast<CUdevice_attribute>(attribute), device);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int capacity, int device) {
  return with_device(
      device, [&](const Driver& cu) { return cu.cuDeviceGetPCIBusId(id, capacity, device); });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* id) {
  return guarded([&] { return driver().cuDeviceGetByPCIBusId(device, id); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return guarded([&] { set_flags(driver(), current_device(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return guarded([&] {
    int active = 0;
    check(driver().cuDevicePrimaryCtxGetState(current_device(), &out(flags), &active));
    *flags |= cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return with_context([](const Driver& cu) { return cu.cuCtxSynchronize(); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return with_context(
      [&](const Driver& cu) { return cu.cuCtxSetLimit(static_cast<CUlimit>(limit), value); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return with_context(
      [&](const Driver& cu) { return cu.cuCtxGetLimit(value, static_cast<CUlimit>(limit)); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return with_context(
      [&](const Driver& cu) { return cu.cuCtxSetCacheConfig(static_cast<CUfunc_cache>(config)); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return with_context([&](const Driver& cu) {
    CUfunc_cache found{};
    check(cu.cuCtxGetCacheConfig(&found));
    out(config) = static_cast<cudaFuncCache>(found);
  });
}

// Every device since compute capability 5.0 has banks of four bytes, whatever it is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return with_context([&](const Driver& /*cu*/) {
    require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return with_context([&](const Driver& /*cu*/) { out(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return with_context(
      [&](const Driver& cu) { return cu.cuCtxGetStreamPriorityRange(least, greatest); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return with_device(device, [&](const Driver& cu) {
    check_device(peer);
    out(can_access) = 0;
    return device == peer ? CUDA_SUCCESS : cu.cuDeviceCanAccessPeer(can_access, device, peer);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return with_context([&](const Driver& cu) {
    check_device(peer);
    return cu.cuCtxEnablePeerAccess(context_of(peer), flags);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return with_context([&](const Driver& cu) {
    check_device(peer);
    return cu.cuCtxDisablePeerAccess(context_of(peer));
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return guarded([&] {
    return driver().cuDeviceGetP2PAttribute(value, as<CUdevice_P2PAttribute>(attribute), from, to);
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return pass_on(&Driver::cuCtxResetPersistingL2Cache);
}

cudaError_t cudaProfilerStart() { return pass_on(&Driver::cuProfilerStart); }
cudaError_t cudaProfilerStop() { return pass_on(&Driver::cuProfilerStop); }

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return cudaDeviceSetLimit(limit, value);
}
cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) {
  return cudaDeviceGetLimit(value, limit);
}
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) {
  return cudaDeviceSetCacheConfig(config);
}
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) {
  return cudaDeviceGetCacheConfig(config);
}

}  // extern "C"
}  // namespace anywarp::runtime
