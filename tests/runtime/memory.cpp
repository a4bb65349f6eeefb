// Allocations, copies and fills.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>

#include "harness.h"

namespace {

using Bytes = std::vector<unsigned char>;

Bytes random_bytes(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  Bytes bytes(count);
  for (unsigned char& byte : bytes) byte = random() >> 8;
  return bytes;
}

cudaPointerAttributes attributes_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes;
}

}  // namespace

TEST(memory_allocations_are_aligned_and_apart) {
  std::minstd_rand random(1);
  std::vector<std::pair<unsigned char*, std::size_t>> live;
  for (int step = 0; step < 200; ++step) {
    const std::size_t bytes = 1 + random() % (std::size_t{1} << random() % 24);
    unsigned char* pointer = nullptr;
    OK(cudaMalloc(&pointer, bytes));
    EXPECT(reinterpret_cast<std::uintptr_t>(pointer) % 256 == 0);
    for (const auto& [other, size] : live)
      EXPECT(other + size <= pointer || pointer + bytes <= other);
    OK(cudaMemset(pointer + bytes - 1, 1, 1));
    live.emplace_back(pointer, bytes);
    if (random() % 2 == 0) continue;
    std::swap(live[random() % live.size()], live.back());
    OK(cudaFree(live.back().first));
    live.pop_back();
  }
}

TEST(memory_that_cannot_be_had_is_refused) {
  size_t available = 0;
  size_t total = 0;
  OK(cudaMemGetInfo(&available, &total));
  EXPECT(available > 0 && available <= total);
  void* pointer = nullptr;
  size_t pitch = 0;
  for (const size_t bytes : {total + 1, size_t{1} << 50, SIZE_MAX}) {
    EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMalloc(&pointer, bytes));
  }
  EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMallocPitch(&pointer, &pitch, 1 << 20, 1 << 30));
  // Neither is touched, so only counting can tell that the second is too much.
  OK(cudaMalloc(&pointer, available / 2));
  EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMalloc(&pointer, total - available / 4));
}

TEST(memory_empty_requests_succeed) {
  void* pointer = &pointer;
  OK(cudaMalloc(&pointer, 0));
  EXPECT(pointer == nullptr);
  OK(cudaMallocHost(&pointer, 0));
  OK(cudaMallocManaged(&pointer, 0));
  OK(cudaFree(nullptr));
  OK(cudaFreeHost(nullptr));
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDeviceToHost));
  OK(cudaMemset(nullptr, 0, 0));
  OK(cudaMemcpy2D(nullptr, 0, nullptr, 0, 0, 0, cudaMemcpyDeviceToHost));
}

TEST(memory_is_freed_once_and_by_its_own_function) {
  int* device = device_zeros(64);
  int* pinned = mapped_zeros();
  int local = 0;
  INVALID(cudaFree(&local));
  INVALID(cudaFree(device + 1));
  INVALID(cudaFree(pinned));
  INVALID(cudaFreeHost(device));
  INVALID(cudaFreeHost(&local));
  OK(cudaFree(device));
  OK(cudaFreeHost(pinned));
  INVALID(cudaFree(device));
  INVALID(cudaFreeHost(pinned));
  INVALID(cudaHostAlloc(&pinned, 4, 0x100));
  INVALID(cudaMallocManaged(&pinned, 4, 0));
}

TEST(memory_copies_check_their_ranges) {
  char* device = device_zeros<char>(1024);
  char* other = device_zeros<char>(1024);
  char* pinned = reinterpret_cast<char*>(mapped_zeros(256));
  std::vector<char> buffer(4096);
  char* host = buffer.data();
  INVALID(cudaMemcpy(device, host, 1025, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(host, device + 1, 1024, cudaMemcpyDeviceToHost));
  INVALID(cudaMemcpy(host, device, 2048, cudaMemcpyDefault));
  INVALID(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost));
  INVALID(cudaMemset(device, 0, 1025));
  INVALID(cudaMemset(host, 0, 4));
  INVALID(cudaMemset(nullptr, 0, 4));
  EXPECT_ERROR(cudaErrorInvalidMemcpyDirection,
               cudaMemcpy(device, host, 4, static_cast<cudaMemcpyKind>(7)));

  // Only a pageable pointer where a device pointer belongs is noticed.
  INVALID(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
  INVALID(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
  INVALID(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(device, other, 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(device, other, 4, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(host, host + 8, 4, cudaMemcpyHostToHost));
  OK(cudaMemset(pinned, 0, 4));

  EXPECT_ERROR(cudaErrorInvalidPitchValue,
               cudaMemcpy2D(device, 16, host, 32, 32, 2, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy2D(device, 16, host, 32, 32, 1, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy2D(device, 512, host, 32, 32, 3, cudaMemcpyHostToDevice));
  INVALID(cudaMemset2D(device, 16, 0, 32, 2));
  INVALID(cudaMemcpy3D(nullptr));
  OK(cudaDeviceSynchronize());
}

TEST(memory_copy_with_a_wild_host_pointer_is_an_error) {
  only_on_cpu();
  constexpr std::size_t kBytes = 4 << 20;
  void* wild = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char* device = device_zeros<char>(kBytes);
  for (const std::size_t bytes : {std::size_t{4}, kBytes}) {
    INVALID(cudaMemcpy(device, wild, bytes, cudaMemcpyHostToDevice));
    INVALID(cudaMemcpyAsync(wild, device, bytes, cudaMemcpyDeviceToHost));
  }
  munmap(wild, kBytes);
  INVALID(cudaHostRegister(wild, kBytes, 0));
  OK(cudaDeviceSynchronize());
}

TEST(memory_round_trips_at_every_size) {
  for (const std::size_t bytes : {1, 4095, 262144, 262145, 5000003}) {
    Bytes want = random_bytes(bytes, bytes);
    auto* first = device_zeros<unsigned char>(bytes);
    auto* second = device_zeros<unsigned char>(bytes + 3);
    OK(cudaMemcpy(first, want.data(), bytes, cudaMemcpyHostToDevice));
    OK(cudaMemset(first + bytes / 4, 0x1ab, bytes / 2));
    OK(cudaMemcpy(second + 3, first, bytes, cudaMemcpyDeviceToDevice));
    std::fill_n(want.data() + bytes / 4, bytes / 2, 0xab);
    EXPECT(download(second + 3, bytes) == want);
  }
}

TEST(memory_boxes_move_and_fill) {
  constexpr std::size_t kWidth = 301;
  constexpr std::size_t kHeight = 70;
  constexpr std::size_t kDepth = 40;
  Bytes source = random_bytes(kWidth * kHeight * kDepth, 3);
  const cudaExtent whole = make_cudaExtent(kWidth, kHeight, kDepth);
  cudaPitchedPtr volume{};
  OK(cudaMalloc3D(&volume, whole));
  EXPECT(volume.pitch == 512 && volume.xsize == kWidth && volume.ysize == kHeight);
  OK(cudaMemset3D(volume, 1, whole));
  OK(cudaMemset3D(volume, 2, make_cudaExtent(5, 2, 3)));
  OK(cudaMemset2D(volume.ptr, volume.pitch, 3, 2, 4));

  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(source.data(), kWidth, kWidth, kHeight);
  copy.srcPos = make_cudaPos(1, 2, 3);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(7, 5, 4);
  copy.extent = make_cudaExtent(290, 60, 33);
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3DAsync(&copy));

  Bytes want;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const std::size_t x = i % kWidth;
    const std::size_t y = i / kWidth % kHeight;
    const std::size_t z = i / kWidth / kHeight;
    unsigned char value = 1;
    if (x < 5 && y < 2 && z < 3) value = 2;
    if (x < 2 && y < 4 && z < 1) value = 3;
    if (x - 7 < 290 && y - 5 < 60 && z - 4 < 33) {
      value = source[((z - 1) * kHeight + y - 3) * kWidth + x - 6];
    }
    want.push_back(value);
  }
  Bytes got(want.size());
  OK(cudaMemcpy2D(got.data(), kWidth, volume.ptr, volume.pitch, kWidth, kHeight * kDepth,
                  cudaMemcpyDefault));
  EXPECT(got == want);

  copy.dstPos.z = 8;
  INVALID(cudaMemcpy3D(&copy));
  copy.dstPos = make_cudaPos(0, 11, 0);
  INVALID(cudaMemcpy3D(&copy));
}

TEST(memory_pointers_know_their_kind) {
  int* device = device_zeros(4) + 1;
  int* pinned = mapped_zeros(4) + 1;
  int* managed = nullptr;
  OK(cudaMallocManaged(&managed, 16));
  int local = 0;
  const auto is = [](void* pointer, cudaMemoryType type, void* on_device, void* on_host) {
    const cudaPointerAttributes got = attributes_of(pointer);
    return got.type == type && got.devicePointer == on_device && got.hostPointer == on_host &&
           got.device == (type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0);
  };
  EXPECT(is(device, cudaMemoryTypeDevice, device, nullptr));
  EXPECT(is(pinned, cudaMemoryTypeHost, pinned, pinned));
  EXPECT(is(managed, cudaMemoryTypeManaged, managed, managed));
  EXPECT(is(&local, cudaMemoryTypeUnregistered, nullptr, &local));
  EXPECT(is(nullptr, cudaMemoryTypeUnregistered, nullptr, nullptr));

  unsigned flags = 0;
  OK(cudaHostGetFlags(&flags, pinned));
  EXPECT(flags == cudaHostAllocMapped);
  INVALID(cudaHostGetFlags(&flags, &local));
  INVALID(cudaHostGetDevicePointer(&pinned, &local, 0));

  const cudaMemLocation here{cudaMemLocationTypeDevice, 0};
  OK(cudaMemPrefetchAsync(managed, 16, here, 0));
  OK(cudaMemAdvise(managed, 16, cudaMemAdviseSetReadMostly, here));
  OK(cudaStreamAttachMemAsync(new_stream(), managed));
  INVALID(cudaMemPrefetchAsync(device, 4, here, 0));
  OK(cudaDeviceSynchronize());
}

TEST(memory_of_the_program_can_be_registered) {
  std::vector<int> values(100000);
  std::iota(values.begin(), values.end(), 0);
  const std::size_t bytes = values.size() * sizeof(int);
  EXPECT_ERROR(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(values.data()));
  OK(cudaHostRegister(values.data(), bytes, cudaHostRegisterMapped));
  EXPECT_ERROR(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(&values[8], 4, 0));
  INVALID(cudaHostRegister(nullptr, 4, 0));
  EXPECT(attributes_of(&values[5]).type == cudaMemoryTypeHost);
  int* on_device = nullptr;
  OK(cudaHostGetDevicePointer(&on_device, &values[5], 0));
  EXPECT(download(on_device) == 5);
  INVALID(cudaHostUnregister(&values[1]));
  OK(cudaHostUnregister(values.data()));
  EXPECT(attributes_of(&values[5]).type == cudaMemoryTypeUnregistered);
}
