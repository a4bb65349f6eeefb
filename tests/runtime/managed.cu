// __managed__ variables. Two of them live in nested_other.cu.
#include <cstdint>

#include "harness.h"

extern __managed__ int other_units_numbers[3];
int other_units_managed_value();

struct alignas(1024) Pair {
  int first;
  double second;
};

__managed__ int counter;
__device__ __managed__ Pair pair{1, 2.5};
__managed__ float large[1 << 20];
template <class T>
__managed__ T of_type = T(3);
static __managed__ int private_managed = 10;

__device__ int twice(int value) { return 2 * value; }
__managed__ int (*operation)(int) = twice;

namespace {

__global__ void change_all() {
  atomicAdd(&counter, 1);
  large[threadIdx.x << 10] += threadIdx.x;
  if (threadIdx.x != 0) return;
  pair.second += pair.first;
  of_type<int> += 1;
  of_type<double> /= 2;
  int* const targets[] = {&private_managed, &other_units_numbers[2]};
  for (int* target : targets) *target = operation(*target);
}

__global__ void find_counter(int** address) { *address = &counter; }

}  // namespace

TEST(managed_variables_are_shared_with_kernels) {
  EXPECT(counter == 0 && pair.second == 2.5 && other_units_numbers[1] == 5);
  EXPECT(reinterpret_cast<std::uintptr_t>(&pair) % alignof(Pair) == 0);
  counter = 100;
  large[5 << 10] = 0.5F;
  change_all<<<1, 32>>>();
  OK(cudaDeviceSynchronize());
  EXPECT(counter == 132 && large[5 << 10] == 5.5F && large[1] == 0 && pair.second == 3.5);
  EXPECT(of_type<int> == 4 && of_type<double> == 1.5 && other_units_numbers[2] == 12);
  EXPECT(private_managed == 20 && other_units_managed_value() == 30);
}

TEST(managed_variable_is_a_symbol_with_one_address) {
  int** seen = device_zeros<int*>();
  find_counter<<<1, 1>>>(seen);
  int* const on_device = download(seen);
  void* const addresses[] = {&counter, &large[1]};
  EXPECT(on_device == addresses[0] && addresses[1] == large + 1);
  void* address = nullptr;
  std::size_t size = 0;
  OK(cudaGetSymbolAddress(&address, counter));
  OK(cudaGetSymbolSize(&size, large));
  EXPECT(address == &counter && size == sizeof large);
  const int value = 9;
  OK(cudaMemcpyToSymbol(other_units_numbers, &value, sizeof value, sizeof value));
  OK(cudaDeviceSynchronize());
  EXPECT(other_units_numbers[1] == 9);
  cudaPointerAttributes attributes{};
  OK(cudaPointerGetAttributes(&attributes, &pair.second));
  EXPECT(attributes.type == cudaMemoryTypeManaged);
}

TEST(managed_variable_is_one_on_all_devices) {
  int devices = 0;
  OK(cudaGetDeviceCount(&devices));
  for (int device = devices - 1; device >= 0; --device) {
    OK(cudaSetDevice(device));
    change_all<<<1, 32>>>();
    OK(cudaDeviceSynchronize());
  }
  EXPECT(counter == 32 * devices);
}

TEST(reset_gives_managed_variables_their_initial_values) {
  only_on_cpu();
  pair.first = 7;
  OK(cudaDeviceReset());
  change_all<<<1, 32>>>();
  OK(cudaDeviceSynchronize());
  EXPECT(pair.first == 1 && pair.second == 3.5);
}
