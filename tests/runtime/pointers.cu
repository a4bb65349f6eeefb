// Who may use which memory: the host, a device, and its peers.
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "harness.h"

namespace {

constexpr int kDoubleLine = __LINE__ + 1;
__global__ void double_all(int* data) { data[threadIdx.x] *= 2; }

struct Arrays {
  int which;
  int* arrays[3];
};
__global__ void double_one_array(Arrays all) { all.arrays[all.which][threadIdx.x] *= 2; }

struct View {
  int* origin;
  long offset;
};
__global__ void double_view(View view) { view.origin[view.offset + threadIdx.x] *= 2; }

__device__ __noinline__ int sum_of(const int* one, const int* other) { return *one + *other; }

__global__ void use_as_numbers(const int* begin, const int* end, const int* pinned,
                               long long* out) {
  __shared__ int shared;
  int own[2] = {threadIdx.x == 0 ? 3 : 0, 4};
  shared = 20;
  out[0] = reinterpret_cast<long long>(begin);
  out[1] = end - begin;
  out[2] = sum_of(&own[pinned[0]], &shared) + sum_of(pinned, pinned + 1);
}

__global__ void store_at(int4* data, int index) { data[index] = {1, 1, 1, 1}; }

/// The rest of the test needs protection keys.
bool has_keys() {
  std::ifstream file("/proc/cpuinfo");
  return contains({std::istreambuf_iterator<char>(file), {}}, " ospke");
}

/// Runs the body in a child, and says whether that dies of a bad access.
template <class Body>
bool crashes(Body body) {
  const pid_t child = fork();
  if (child == 0) body(), _exit(0);
  int status = 0;
  waitpid(child, &status, 0);
  return status != 0;
}

bool host_can_read(const void* pointer) {
  int ends[2];
  EXPECT(pipe(ends) == 0);
  const bool can = write(ends[1], pointer, 1) == 1;
  close(ends[0]), close(ends[1]);
  return can;
}

void expect_illegal(const std::string& words) {
  Capture errors(stderr);
  const cudaError_t error = cudaDeviceSynchronize();
  const std::string text = errors.finish();
  EXPECT(error == cudaErrorIllegalAddress);
  EXPECT(contains(text, words));
}

__device__ int device_variable;

}  // namespace

TEST(host_cannot_use_device_memory) {
  only_on_cpu();
  if (!has_keys()) skip("the system has no protection keys");
  int *pooled = nullptr, *variable = nullptr;
  OK(cudaMallocAsync(&pooled, 64, nullptr));
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&variable), device_variable));
  int* small = device_zeros(100);
  double_all<<<1, 32>>>(small);
  OK(cudaDeviceSynchronize());
  for (const int* pointer : {small, device_zeros(4 << 20), pooled, variable})
    EXPECT(!host_can_read(pointer));
  bool could = true;
  std::pair<int*, bool*> job(small, &could);
  const auto probe = [](void* argument) {
    const auto [pointer, answer] = *static_cast<std::pair<int*, bool*>*>(argument);
    *answer = host_can_read(pointer);
  };
  OK(cudaLaunchHostFunc(nullptr, probe, &job));
  OK(cudaDeviceSynchronize());
  EXPECT(!could);

  Capture errors(stderr);
  const bool has_crashed = crashes([&] { static_cast<volatile int*>(small)[3] = 1; });
  EXPECT(
      contains(errors.finish(), "host used device memory, at byte 12 of the 400-byte allocation"));
  EXPECT(has_crashed);
}

TEST(host_can_use_pinned_and_managed_memory_where_device_memory_was) {
  for (const std::size_t bytes : {256, 8 << 20}) {
    void *device = nullptr, *managed = nullptr, *pinned = nullptr;
    OK(cudaMalloc(&device, bytes));
    OK(cudaFree(device));
    OK(cudaMallocManaged(&managed, bytes));
    OK(cudaMallocHost(&pinned, bytes));
    EXPECT(host_can_read(managed) && host_can_read(pinned));
  }
}

TEST(kernel_cannot_use_a_host_pointer) {
  only_on_cpu();
  std::vector<int> host(32, 1);
  double_all<<<1, 32>>>(device_zeros(32));
  double_all<<<1, 32>>>(host.data());
  expect_illegal("pointers.cu:" + std::to_string(kDoubleLine));
  EXPECT(host == std::vector<int>(32, 1));
}

TEST(kernel_cannot_use_a_host_pointer_in_a_struct) {
  only_on_cpu();
  int on_stack[32] = {};
  Arrays arrays{0, {device_zeros(32), on_stack, nullptr}};
  double_one_array<<<1, 32>>>(arrays);
  OK(cudaDeviceSynchronize());
  arrays.which = 1;
  double_one_array<<<1, 32>>>(arrays);
  expect_illegal("plain host memory");
}

TEST(graph_cannot_use_a_host_pointer) {
  only_on_cpu();
  static int global[64];
  const View view{global, 32};
  OK(cudaGraphLaunch(
      instantiate(captured([&](cudaStream_t stream) { double_view<<<1, 32, 0, stream>>>(view); })),
      nullptr));
  expect_illegal("plain host memory");
}

TEST(kernel_may_compute_with_a_host_pointer) {
  std::vector<int> host(100), registered{1, 500};
  OK(cudaHostRegister(registered.data(), 2 * sizeof(int), cudaHostRegisterMapped));
  auto* out = device_zeros<long long>(3);
  use_as_numbers<<<1, 1>>>(&host[0], &host[77], registered.data(), out);
  EXPECT(download(out, 3) ==
         std::vector<long long>{reinterpret_cast<long long>(host.data()), 77, 525});
}

TEST(no_index_of_32_bits_reaches_the_host) {
  only_on_cpu();
  std::vector<char> host(64 << 20);
  int* pinned = mapped_zeros(1 << 20);
  const auto* device = reinterpret_cast<const char*>(device_zeros(2 << 20));
  for (const void* other : {static_cast<const void*>(host.data()), static_cast<const void*>(pinned),
                            static_cast<const void*>(&host)})
    EXPECT(std::llabs(static_cast<const char*>(other) - device) > (sizeof(int4) << 32));
  store_at<<<1, 1>>>(device_zeros<int4>(1 << 20), INT32_MIN);
  expect_illegal("illegal memory access");
}

TEST(kernel_needs_access_to_a_peers_memory) {
  use_cpu_devices("3");
  only_on_cpu();
  if (!has_keys()) skip("the system has no protection keys");
  int* first = device_zeros(32);
  OK(cudaSetDevice(1));
  OK(cudaDeviceEnablePeerAccess(0, 0));
  double_all<<<1, 32>>>(first);
  OK(cudaDeviceDisablePeerAccess(0));
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(device_zeros(32), first, 32 * sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaDeviceEnablePeerAccess(2, 0));
  double_all<<<1, 32>>>(first);
  expect_illegal("memory of device 0; device 1 needs cudaDeviceEnablePeerAccess");
}

TEST(peer_access_does_not_reach_a_pool) {
  use_cpu_devices("3");
  only_on_cpu();
  if (!has_keys()) skip("the system has no protection keys");
  int* pooled = nullptr;
  cudaMemPool_t pool = nullptr;
  OK(cudaMallocAsync(&pooled, 128, nullptr));
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 2}, cudaMemAccessFlagsProtReadWrite};
  OK(cudaMemPoolSetAccess(pool, &access, 1));
  OK(cudaSetDevice(2));
  double_all<<<1, 32>>>(pooled);
  OK(cudaDeviceSynchronize());
  OK(cudaSetDevice(1));
  OK(cudaDeviceEnablePeerAccess(0, 0));
  double_all<<<1, 32>>>(pooled);
  expect_illegal("cudaMemPoolSetAccess");
}
