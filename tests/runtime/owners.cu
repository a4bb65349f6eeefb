// Memory and work with several owners: pools, devices, contexts and processes. Also hints.
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "harness.h"

namespace {

using Ints = std::vector<int>;

__device__ int counter;

__global__ void add(int* to, int value) { *to += value; }
__global__ void count() { ++counter; }

int counted() {
  int value = -1;
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  return value;
}

int range_attribute(cudaMemRangeAttribute which, const void* start, std::size_t bytes) {
  int value = 99;
  OK(cudaMemRangeGetAttribute(&value, sizeof value, which, start, bytes));
  return value;
}

}  // namespace

TEST(pool_memory_is_not_given_out_while_a_stream_may_use_it) {
  constexpr std::size_t kBytes = 1 << 20;
  cudaMemPool_t pool = nullptr;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  int no = 0;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &no));
  cudaStream_t a = new_stream();
  cudaStream_t b = new_stream();
  int* first = nullptr;
  int* other = nullptr;
  int* again = nullptr;
  OK(cudaMallocAsync(&first, kBytes, a));
  Gate gate(a);
  OK(cudaMemsetAsync(first, 1, kBytes, a));
  OK(cudaFreeAsync(first, a));
  OK(cudaMallocAsync(&other, kBytes, b));
  OK(cudaMallocAsync(&again, kBytes, a));
  gate.open();
  EXPECT(other != first && again == first);
  EXPECT(gauge(pool, cudaMemPoolAttrUsedMemCurrent) == 2 * kBytes);
  OK(cudaFreeAsync(again, a));
  OK(cudaDeviceSynchronize());
  OK(cudaFree(other));
  EXPECT(!on_cpu() || gauge(pool, cudaMemPoolAttrUsedMemCurrent) == 0);  // a GPU still counts it
  OK(cudaFreeAsync(device_zeros(), a));
  OK(cudaFreeAsync(nullptr, a));
  OK(cudaDeviceSynchronize());
  EXPECT(gauge(pool, cudaMemPoolAttrReservedMemCurrent) == 0);
  INVALID(cudaFreeAsync(&no, a));
  INVALID(cudaMemPoolDestroy(pool));
  EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMallocAsync(&first, std::size_t{1} << 50, a));
  OK(cudaMallocAsync(&first, 0, a));
  EXPECT(first == nullptr);
}

TEST(pool_keeps_memory_up_to_its_threshold) {
  constexpr std::size_t kBytes = 32 << 20;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  properties.maxSize = 2 * kBytes;
  cudaMemPool_t pool = nullptr;
  OK(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t threshold = UINT64_MAX;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  OK(cudaDeviceSetMemPool(0, pool));
  int* memory = nullptr;
  OK(cudaMallocAsync(&memory, kBytes, nullptr));
  OK(cudaFreeAsync(memory, nullptr));
  OK(cudaDeviceSynchronize());
  EXPECT(gauge(pool, cudaMemPoolAttrReservedMemCurrent) == kBytes &&
         gauge(pool, cudaMemPoolAttrUsedMemHigh) == kBytes);
  OK(cudaMemPoolTrimTo(pool, 0));
  EXPECT(gauge(pool, cudaMemPoolAttrReservedMemCurrent) == 0);
  EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMallocAsync(&memory, 3 * kBytes, nullptr));
  cudaMemAccessFlags access{};
  OK(cudaMemPoolGetAccess(&access, pool, &properties.location));
  EXPECT(access == cudaMemAccessFlagsProtReadWrite);

  OK(cudaMallocFromPoolAsync(&memory, sizeof(int), pool, nullptr));
  OK(cudaMemPoolDestroy(pool));
  OK(cudaMemset(memory, 0, sizeof(int)));
  add<<<1, 1>>>(memory, 3);
  EXPECT(download(memory) == 3);
  OK(cudaFreeAsync(memory, nullptr));
  cudaMemPool_t current = nullptr;
  OK(cudaDeviceGetMemPool(&current, 0));
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  EXPECT(current == pool);
}

TEST(hints_are_remembered) {
  constexpr std::size_t kHalf = 2 << 20;
  char* memory = nullptr;
  OK(cudaMallocManaged(&memory, 2 * kHalf));
  const cudaMemLocation device{cudaMemLocationTypeDevice, 0};
  OK(cudaMemAdvise(memory, kHalf, cudaMemAdviseSetReadMostly, device));
  OK(cudaMemAdvise(memory, 2 * kHalf, cudaMemAdviseSetPreferredLocation,
                   cudaMemLocation{cudaMemLocationTypeHost, 0}));
  OK(cudaMemAdvise(memory + kHalf, kHalf, cudaMemAdviseSetAccessedBy, device));
  OK(cudaMemPrefetchAsync(memory, kHalf, device, 0, nullptr));
  OK(cudaDeviceSynchronize());
  EXPECT(range_attribute(cudaMemRangeAttributeReadMostly, memory, kHalf) == 1);
  EXPECT(range_attribute(cudaMemRangeAttributeReadMostly, memory, 2 * kHalf) == 0);
  EXPECT(range_attribute(cudaMemRangeAttributePreferredLocation, memory, 2 * kHalf) ==
         cudaCpuDeviceId);
  EXPECT(range_attribute(cudaMemRangeAttributeAccessedBy, memory + kHalf, kHalf) == 0);
  EXPECT(range_attribute(cudaMemRangeAttributeLastPrefetchLocation, memory, kHalf) == 0);
  EXPECT(range_attribute(cudaMemRangeAttributeLastPrefetchLocation, memory, 2 * kHalf) ==
         cudaInvalidDeviceId);

  cudaStream_t a = new_stream();
  cudaStream_t b = new_stream();
  cudaStreamAttrValue value{};
  value.accessPolicyWindow = {device_zeros(64), 256, 1, cudaAccessPropertyPersisting,
                              cudaAccessPropertyStreaming};
  OK(cudaStreamSetAttribute(a, cudaStreamAttributeAccessPolicyWindow, &value));
  OK(cudaStreamCopyAttributes(b, a));
  OK(cudaStreamGetAttribute(b, cudaStreamAttributeAccessPolicyWindow, &(value = {})));
  EXPECT(value.accessPolicyWindow.num_bytes == 256 &&
         value.accessPolicyWindow.hitProp == cudaAccessPropertyPersisting);
  value.accessPolicyWindow.hitRatio = 2;
  INVALID(cudaStreamSetAttribute(a, cudaStreamAttributeAccessPolicyWindow, &value));
  OK(cudaCtxResetPersistingL2Cache());
}

TEST(batches_copy_and_kernels_describe_themselves) {
  int* numbers = device_zeros(2);
  const int values[] = {1, 2};
  void* const to[] = {numbers + 1, numbers};
  const void* const from[] = {values, values + 1};
  const std::size_t sizes[] = {sizeof(int), sizeof(int)};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  std::size_t first = 0;
  OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, new_stream()));
  EXPECT(download(numbers, 2) == Ints{2, 1});

  const char* name = nullptr;
  OK(cudaFuncGetName(&name, add));
  EXPECT(name != nullptr && contains(name, "3add"));
  std::size_t offset = 0;
  std::size_t bytes = 0;
  OK(cudaFuncGetParamInfo(reinterpret_cast<const void*>(add), 1, &offset, &bytes));
  EXPECT(offset == 8 && bytes == 4);
  cudaKernel_t kernel = nullptr;
  OK(cudaGetKernel(&kernel, count));
  OK(cudaLaunchKernel(static_cast<const void*>(kernel), 1, 1, nullptr, 0, nullptr));
  EXPECT(counted() == 1);
}

TEST(driver_calls_mix_with_the_runtime) {
  void* function = nullptr;
  cudaDriverEntryPointQueryResult status{};
  OK(cudaGetDriverEntryPointByVersion("cuMemAlloc", &function, 12000, cudaEnableDefault, &status));
  void* absent = &function;
  OK(cudaGetDriverEntryPointByVersion("cuNothing", &absent, 12000, cudaEnableDefault, &status));
  EXPECT(absent == nullptr && status == cudaDriverEntryPointSymbolNotFound);

  count<<<1, 1>>>();
  for (int round = 0; round < 2; ++round) {
    CUcontext own = nullptr;
    EXPECT(cuCtxCreate(&own, nullptr, 0, 0) == CUDA_SUCCESS);
    CUdeviceptr address = 0;
    EXPECT(reinterpret_cast<decltype(&cuMemAlloc)>(function)(&address, 4) == CUDA_SUCCESS);
    EXPECT(cuMemsetD32(address, 5, 1) == CUDA_SUCCESS);
    int* number = reinterpret_cast<int*>(address);  // NOLINT(performance-no-int-to-ptr)
    add<<<1, 1>>>(number, 2);
    EXPECT(download(number) == 7 && counted() == 0);
    count<<<1, 1>>>();
    CUcontext current = nullptr;
    EXPECT(cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == own);
    EXPECT(cuCtxDestroy(own) == CUDA_SUCCESS);
  }
  EXPECT(counted() == 1);
}

TEST(devices_have_their_own_memory_variables_and_streams) {
  use_cpu_devices("3");
  int* here = device_zeros();
  cudaStream_t stream = new_stream();
  cudaEvent_t event = new_event();
  count<<<1, 1>>>();
  OK(cudaSetDevice(1));
  int* there = device_zeros();
  EXPECT(counted() == 0);
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, here));
  EXPECT(attributes.device == 0 && attributes.type == cudaMemoryTypeDevice);
  OK(cudaPointerGetAttributes(&attributes, there));
  EXPECT(attributes.device == 1);
  int owner = -1;
  OK(cudaStreamGetDevice(stream, &owner));
  EXPECT(owner == 0);

  add<<<1, 1, 0, stream>>>(there, 1);
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaGetLastError());
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventRecord(event, nullptr));
  cudaEvent_t later = new_event();
  OK(cudaEventRecord(later));

  OK(cudaSetDevice(0));
  Gate gate(stream);
  add<<<1, 1, 0, stream>>>(here, 5);
  OK(cudaMemcpyPeerAsync(there, 1, here, 0, sizeof(int), stream));
  OK(cudaEventRecord(event, stream));
  OK(cudaSetDevice(1));
  OK(cudaDeviceSynchronize());  // does not wait for the gate
  OK(cudaStreamWaitEvent(nullptr, event));
  add<<<1, 1>>>(there, 1);
  gate.open();
  OK(cudaMemcpyPeer(here, 0, there, 1, sizeof(int)));
  EXPECT(download(here) == 6);
  float milliseconds = 0;
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, later, event));

  OK(cudaDeviceEnablePeerAccess(0, 0));
  EXPECT_ERROR(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(0, 0));
  OK(cudaDeviceDisablePeerAccess(0));
  EXPECT_ERROR(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
  OK(cudaFree(here));
}

TEST(devices_fail_and_reset_alone) {
  use_cpu_devices("2");
  only_on_cpu();
  int* number = device_zeros();
  OK(cudaSetDevice(1));
  Capture errors(stderr);
  add<<<1, 1>>>(nullptr, 1);
  EXPECT_ERROR(cudaErrorIllegalAddress, cudaDeviceSynchronize());
  errors.finish();
  OK(cudaSetDevice(0));
  add<<<1, 1>>>(number, 1);
  OK(cudaSetDevice(1));
  OK(cudaDeviceReset());
  EXPECT(counted() == 0);
  OK(cudaSetDevice(0));
  EXPECT(download(number) == 1);
}

TEST(access_to_a_peer_ends_when_either_device_is_reset) {
  use_cpu_devices("2");
  only_on_cpu();
  for (const int reset : {0, 1}) {
    OK(cudaDeviceEnablePeerAccess(1, 0));
    OK(cudaSetDevice(reset));
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
    EXPECT_ERROR(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(1));
  }
}

TEST(devices_can_be_hidden_and_reordered) {
  use_cpu_devices("4", "3,1,9,0");
  EXPECT(device_count() == 2 && attribute(cudaDevAttrPciBusId) == 3);
  char id[32] = "";
  int device = -1;
  OK(cudaDeviceGetPCIBusId(id, sizeof id, 1));
  OK(cudaDeviceGetByPCIBusId(&device, id));
  EXPECT(device == 1);
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&device, "0000:02:00.0"));
}

TEST(processes_share_memory_and_events) {
  struct {
    cudaIpcMemHandle_t small, large;
    cudaIpcEventHandle_t event;
  } handles{};
  int channel[2] = {};
  int answer[2] = {};
  EXPECT(pipe(channel) == 0 && pipe(answer) == 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    int* small = nullptr;
    int* large = nullptr;
    cudaEvent_t event = nullptr;
    const bool works = read(channel[0], &handles, sizeof handles) == sizeof handles &&
                       cudaIpcOpenMemHandle(reinterpret_cast<void**>(&small), handles.small,
                                            cudaIpcMemLazyEnablePeerAccess) == cudaSuccess &&
                       cudaIpcOpenMemHandle(reinterpret_cast<void**>(&large), handles.large,
                                            cudaIpcMemLazyEnablePeerAccess) == cudaSuccess &&
                       cudaIpcOpenEventHandle(&event, handles.event) == cudaSuccess &&
                       cudaEventQuery(event) == cudaErrorNotReady;
    close(answer[1]);
    cudaStreamWaitEvent(nullptr, event);
    cudaMemcpyAsync(large, small, sizeof(int), cudaMemcpyDeviceToDevice);
    add<<<1, 1>>>(large, 100);
    _exit(works && cudaDeviceSynchronize() == cudaSuccess &&
                  cudaIpcCloseMemHandle(small) == cudaSuccess
              ? 0
              : 1);
  }
  int* neighbour = device_zeros();
  int* small = device_zeros();
  int* large = device_zeros(2 << 20);
  add<<<1, 1>>>(neighbour, 9);
  add<<<1, 1>>>(small, 1);
  cudaEvent_t event = new_event(cudaEventInterprocess | cudaEventDisableTiming);
  OK(cudaIpcGetMemHandle(&handles.small, small));
  OK(cudaIpcGetMemHandle(&handles.large, large));
  OK(cudaIpcGetEventHandle(&handles.event, event));
  void* own = nullptr;
  EXPECT_ERROR(cudaErrorDeviceUninitialized,
               cudaIpcOpenMemHandle(&own, handles.small, cudaIpcMemLazyEnablePeerAccess));
  Gate gate(nullptr);
  add<<<1, 1>>>(small, 10);
  OK(cudaEventRecord(event));
  EXPECT(write(channel[1], &handles, sizeof handles) == sizeof handles);
  close(answer[1]);
  char end = 0;
  EXPECT(read(answer[0], &end, 1) == 0);  // the child has seen the event unfinished
  gate.open();
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
  EXPECT(download(large) == 111 && download(neighbour) == 9);
}
