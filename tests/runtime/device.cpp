// Devices, their limits, and the last error.
#include <cstdlib>
#include <thread>

#include "harness.h"

TEST(device_numbers_are_checked) {
  int count = 0;
  int device = -1;
  cudaDeviceProp properties{};
  OK(cudaGetDeviceCount(&count));
  OK(cudaSetDevice(0));
  OK(cudaGetDevice(&device));
  EXPECT(count >= 1 && device == 0);
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaSetDevice(count));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaSetDevice(-1));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaGetDeviceProperties(&properties, count));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaDeviceGetAttribute(&device, cudaDevAttrWarpSize, count));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaDeviceCanAccessPeer(&device, 0, count));
  EXPECT_ERROR(cudaErrorPeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
  EXPECT_ERROR(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
  INVALID(cudaGetDeviceCount(nullptr));
  INVALID(cudaGetDevice(nullptr));
  INVALID(cudaGetDeviceProperties(nullptr, 0));
  INVALID(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  INVALID(cudaDeviceGetAttribute(&device, static_cast<cudaDeviceAttr>(0), 0));
  OK(cudaChooseDevice(&device, &properties));
  EXPECT(device >= 0 && device < count);

  std::string id(32, '\0');
  OK(cudaDeviceGetPCIBusId(id.data(), 32, 0));
  OK(cudaDeviceGetByPCIBusId(&device, id.c_str()));
  EXPECT(device == 0);
}

TEST(device_has_the_limits_of_a_gpu) {
  cudaDeviceProp p{};
  OK(cudaGetDeviceProperties(&p, 0));
  EXPECT(p.warpSize == 32 && p.maxThreadsPerBlock == 1024 && p.regsPerBlock == 65536);
  EXPECT(p.maxThreadsDim[0] == 1024 && p.maxThreadsDim[1] == 1024 && p.maxThreadsDim[2] == 64);
  EXPECT(p.maxGridSize[0] == INT_MAX && p.maxGridSize[1] == 65535 && p.maxGridSize[2] == 65535);
  EXPECT(p.sharedMemPerBlock == 49152 && p.totalConstMem == 65536 && p.textureAlignment == 512);
  EXPECT(p.unifiedAddressing == 1 && p.canMapHostMemory == 1 && p.cooperativeLaunch == 1);
  EXPECT(p.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
  EXPECT(p.multiProcessorCount >= 1 && p.totalGlobalMem > 0);
  EXPECT(!on_cpu() || (p.major == 8 && p.minor == 0 && p.sharedMemPerBlockOptin == 166912));
  int version = 0;
  OK(cudaRuntimeGetVersion(&version));
  EXPECT(version == CUDART_VERSION);
  OK(cudaDriverGetVersion(&version));
  EXPECT(version >= 12000);
}

TEST(device_settings_read_back) {
  unsigned flags = 0;
  OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  OK(cudaGetDeviceFlags(&flags));
  EXPECT(flags == (cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  INVALID(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  INVALID(cudaSetDeviceFlags(0x10000));

  cudaFuncCache config{};
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&config));
  EXPECT(config == cudaFuncCachePreferL1);

  size_t value = 0;
  OK(cudaDeviceGetLimit(&value, cudaLimitStackSize));
  EXPECT(value == 1024);
  OK(cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize));
  EXPECT(value == 8 << 20);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceGetLimit(&value, cudaLimitStackSize));
  EXPECT(value == 4096);
  INVALID(cudaDeviceSetLimit(cudaLimitStackSize, size_t{1} << 30));
  INVALID(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
  INVALID(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
}

TEST(device_reset_frees_memory_and_restores_limits) {
  int* before = device_zeros();
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceReset());
  OK(cudaDeviceReset());
  INVALID(cudaFree(before));
  size_t stack = 0;
  OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  EXPECT(stack == 1024);
  std::thread([] { EXPECT(download(device_zeros()) == 0); }).join();
}

TEST(device_last_error_belongs_to_the_thread) {
  INVALID(cudaMalloc(nullptr, 4));
  OK(cudaDeviceSynchronize());
  std::thread([] { OK(cudaGetLastError()); }).join();
  INVALID(cudaPeekAtLastError());
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaSetDevice(-1));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaGetLastError());
  OK(cudaGetLastError());
}

TEST(device_errors_have_names_and_descriptions) {
  using Text = std::string;
  EXPECT(Text(cudaGetErrorName(cudaSuccess)) == "cudaSuccess");
  EXPECT(Text(cudaGetErrorName(cudaErrorAssert)) == "cudaErrorAssert");
  EXPECT(Text(cudaGetErrorString(cudaSuccess)) == "no error");
  EXPECT(Text(cudaGetErrorString(cudaErrorMemoryAllocation)) == "out of memory");
  EXPECT(Text(cudaGetErrorString(static_cast<cudaError_t>(998))) == "unrecognized error code");
}

#ifndef __NVCC__
static void expect_refused_setting(const char* name, const char* value) {
  const char* device = std::getenv("ANYWARP_DEVICE");
  if (device != nullptr && std::string(device) == "gpu") only_on_cpu();
  setenv("ANYWARP_DEVICE", "cpu", 1);
  setenv(name, value, 1);
  Capture messages(stderr);
  int count = -1;
  EXPECT_ERROR(cudaErrorInitializationError, cudaGetDeviceCount(&count));
  EXPECT_ERROR(cudaErrorInitializationError, cudaFree(nullptr));
  EXPECT(count == 0 && contains(messages.finish(), std::string(name) + " is '" + value + "'"));
}

TEST(device_setting_must_be_known) { expect_refused_setting("ANYWARP_DEVICE", "tpu"); }
TEST(device_threads_must_be_a_number) { expect_refused_setting("ANYWARP_THREADS", "2x"); }
TEST(device_threads_must_be_positive) { expect_refused_setting("ANYWARP_THREADS", "0"); }

TEST(device_has_a_multiprocessor_for_each_thread) {
  setenv("ANYWARP_THREADS", "5", 1);
  only_on_cpu();
  EXPECT(attribute(cudaDevAttrMultiProcessorCount) == 5);
}

TEST(device_gpu_never_falls_back) {
  setenv("ANYWARP_DEVICE", "gpu", 1);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  Capture messages(stderr);
  EXPECT_ERROR(cudaErrorNoDevice, cudaFree(nullptr));
  EXPECT(contains(messages.finish(), "no GPU can be used"));
}
#endif
