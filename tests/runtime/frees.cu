// What a free gives back, whom it waits for, and what outlasts a reset.
#include <cuda.h>

#include <thread>

#include "harness.h"

namespace {

constexpr std::size_t kMiB = 1 << 20;

std::size_t free_bytes() {
  std::size_t available = 0;
  std::size_t total = 0;
  OK(cudaMemGetInfo(&available, &total));
  return available;
}

cudaMemPool_t default_pool() {
  cudaMemPool_t pool = nullptr;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  return pool;
}

struct Mapped {
  explicit Mapped(std::size_t bytes) : bytes(bytes) {
    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    DONE(cuMemCreate(&handle, bytes, &properties, 0));
    DONE(cuMemAddressReserve(&address, bytes, 0, 0, 0));
    DONE(cuMemMap(address, bytes, 0, handle, 0));
    DONE(cuMemSetAccess(address, bytes, &access, 1));
    DONE(cuMemRelease(handle));
  }

  std::size_t bytes;
  CUdeviceptr address = 0;
};

__global__ void copy_word(int* to, const int* from) { *to = *from; }

/// Frees `memory` from another thread while device 1 is held up, and opens the gate only after that
/// thread has had a chance to run. A free that did not wait would leave device 1 without the
/// memory.
void free_while_held(void* memory, Gate& gate, cudaStream_t held) {
  std::thread freeing([&] {
    OK(cudaFree(memory));
    OK(cudaStreamQuery(held));
  });
  for (int i = 0; i < 10000; ++i) std::this_thread::yield();
  gate.open();
  freeing.join();
}

}  // namespace

TEST(free_memory_falls_with_each_allocation_and_returns_exactly) {
  OK(cudaFree(nullptr));
  const std::size_t before = free_bytes();
  for (const bool touched : {false, true}) {
    void* memory = nullptr;
    OK(cudaMalloc(&memory, 128 * kMiB));
    if (touched) OK(cudaMemset(memory, 1, 128 * kMiB));
    EXPECT(free_bytes() == before - 128 * kMiB);
    OK(cudaFree(memory));
    EXPECT(free_bytes() == before);
  }
  void* pooled = nullptr;
  OK(cudaMallocAsync(&pooled, 64 * kMiB, nullptr));
  EXPECT(free_bytes() <= before - 64 * kMiB);
  OK(cudaFreeAsync(pooled, nullptr));
  OK(cudaDeviceSynchronize());
  EXPECT(free_bytes() == before);

  const Mapped mapped(64 * kMiB);
  EXPECT(free_bytes() == before - mapped.bytes);
  DONE(cuMemUnmap(mapped.address, mapped.bytes));
  EXPECT(free_bytes() == before);
}

TEST(free_memory_is_the_devices_and_not_the_contexts) {
  only_on_cpu();
  const std::size_t before = free_bytes();
  CUcontext own = nullptr;
  CUdeviceptr address = 0;
  DONE(cuCtxCreate(&own, nullptr, 0, 0));
  DONE(cuMemAlloc(&address, 8 * kMiB));
  DONE(cuCtxPopCurrent(nullptr));
  EXPECT(free_bytes() == before - 8 * kMiB);
  DONE(cuCtxDestroy(own));
  EXPECT(free_bytes() == before);
}

TEST(free_does_not_wait_for_other_devices) {
  use_cpu_devices("2");
  int* first = device_zeros();
  int* second = device_zeros();
  const Mapped mapped(2 * kMiB);
  OK(cudaSetDevice(1));
  Gate gate(new_stream());
  OK(cudaFree(first));
  OK(cudaSetDevice(0));
  OK(cudaFree(second));
  DONE(cuMemUnmap(mapped.address, mapped.bytes));
  gate.open();
}

TEST(free_waits_for_another_devices_copy) {
  use_cpu_devices("2");
  int* source = device_zeros(4 * kMiB);
  OK(cudaSetDevice(1));
  int* target = device_zeros(4 * kMiB);
  cudaStream_t stream = new_stream();
  Gate gate(stream);
  OK(cudaMemcpyPeerAsync(target, 1, source, 0, 4 * kMiB * sizeof(int), stream));
  free_while_held(source, gate, stream);
}

TEST(free_waits_for_devices_that_can_reach_the_memory) {
  use_cpu_devices("2");
  only_on_cpu();
  int* managed = nullptr;
  OK(cudaMallocManaged(&managed, sizeof(int)));
  int* of_peer = device_zeros();
  OK(cudaSetDevice(1));
  cudaStream_t stream = new_stream();
  int* target = device_zeros();
  for (int* memory : {managed, of_peer}) {
    if (memory == of_peer) OK(cudaDeviceEnablePeerAccess(0, 0));
    Gate gate(stream);
    copy_word<<<1, 1, 0, stream>>>(target, memory);
    free_while_held(memory, gate, stream);
  }
}

TEST(pool_memory_outlasts_a_reset) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  cudaMemPool_t own = nullptr;
  OK(cudaMemPoolCreate(&own, &properties));
  OK(cudaFreeAsync(device_zeros(), nullptr));
  for (cudaMemPool_t pool : {default_pool(), own}) {
    for (const std::size_t bytes : {sizeof(int), 16 * kMiB}) {
      int* kept = nullptr;
      OK(cudaMallocFromPoolAsync(&kept, bytes, pool, nullptr));
      OK(cudaMemset(kept, 1, bytes));
      OK(cudaDeviceSynchronize());
      const std::uint64_t used = gauge(pool, cudaMemPoolAttrUsedMemCurrent);
      OK(cudaDeviceReset());
      int* seen = device_zeros();
      copy_word<<<1, 1>>>(seen, kept);
      EXPECT(download(seen) == 0x01010101 && gauge(pool, cudaMemPoolAttrUsedMemCurrent) == used);
      OK(cudaFreeAsync(kept, nullptr));
      OK(cudaDeviceSynchronize());
      EXPECT(gauge(pool, cudaMemPoolAttrUsedMemCurrent) == used - bytes);
    }
  }
}

TEST(pool_stays_small_when_sizes_vary) {
  cudaStream_t stream = new_stream();
  Gate gate(stream);
  for (std::size_t step = 0; step < 200; ++step) {
    const std::size_t bytes = kMiB + (step * 10240);
    void* buffer = nullptr;
    OK(cudaMallocAsync(&buffer, bytes, stream));
    OK(cudaFreeAsync(buffer, stream));
  }
  gate.open();
  EXPECT(gauge(default_pool(), cudaMemPoolAttrReservedMemHigh) <= 32 * kMiB);
}

TEST(pool_knows_where_a_smaller_allocation_ends) {
  only_on_cpu();
  void* larger = nullptr;
  void* smaller = nullptr;
  OK(cudaMallocAsync(&larger, 1000, nullptr));
  OK(cudaFreeAsync(larger, nullptr));
  OK(cudaMallocAsync(&smaller, 900, nullptr));
  EXPECT(smaller == larger && gauge(default_pool(), cudaMemPoolAttrUsedMemCurrent) == 900);
  OK(cudaMemset(smaller, 0, 900));
  INVALID(cudaMemset(smaller, 0, 901));
}

TEST(pool_stays_small_when_one_stream_allocates_and_another_frees) {
  only_on_cpu();
  constexpr int kSteps = 100;
  cudaStream_t producer = new_stream();
  cudaStream_t consumer = new_stream();
  cudaEvent_t filled = new_event();
  auto* seen = device_zeros<unsigned char>(kSteps);
  Gate gate(consumer);
  for (int step = 0; step < kSteps; ++step) {
    void* buffer = nullptr;
    OK(cudaMallocAsync(&buffer, 4 * kMiB, producer));
    OK(cudaMemsetAsync(buffer, step, 1, producer));
    OK(cudaEventRecord(filled, producer));
    OK(cudaStreamWaitEvent(consumer, filled));
    OK(cudaMemcpyAsync(seen + step, buffer, 1, cudaMemcpyDeviceToDevice, consumer));
    OK(cudaFreeAsync(buffer, consumer));
  }
  gate.open();
  const std::vector<unsigned char> steps = download(seen, kSteps);
  for (int step = 0; step < kSteps; ++step) EXPECT(steps[step] == step);
  EXPECT(gauge(default_pool(), cudaMemPoolAttrReservedMemHigh) <= 80 * kMiB);
}
