// Relocatable device code, and kernels that launch kernels.
#include "harness.h"

// From nested_other.cu.
extern __device__ int shared_total;
__device__ int add_to_total(int amount);
__global__ void append_digit(int* number, int digit);
int other_units_private_value();

static __device__ int private_value = 1;

// NOLINTBEGIN(modernize-use-nullptr): Clang itself writes the zeros, for each <<<...>>>.
namespace {

__global__ void use_other_unit(int* out) {
  *out = add_to_total(private_value);
  *out += shared_total;
}

__global__ void grow_tree(int* nodes, int depth) {
  atomicAdd(nodes, 1);
  if (depth > 0) grow_tree<<<1, 2, 0, cudaStreamFireAndForget>>>(nodes, depth - 1);
}

__global__ void append_later(int* number, int digit) { append_digit<<<1, 1>>>(number, digit); }

__global__ void order_children(int* number) {
  append_later<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 5);
  append_digit<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 6);
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  append_later<<<1, 1>>>(number, 1);
  append_digit<<<1, 1>>>(number, 2);
  cudaEventRecord(event);
  cudaStreamWaitEvent(stream, event, 0);
  append_later<<<1, 1, 0, stream>>>(number, 3);
  append_digit<<<1, 1, 0, stream>>>(number, 4);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
}

__global__ void launch_by_hand(int* number) {
  struct Parameters {
    int* number;
    int digit;
  };
  auto* parameters = static_cast<Parameters*>(cudaGetParameterBuffer(8, sizeof(Parameters)));
  *parameters = {number, 8};
  cudaLaunchDevice(reinterpret_cast<void*>(append_digit), parameters, 1, 1, 0, nullptr);
}

__global__ void keep_and_launch(int* number, const void** kept, const void* pointer) {
  *kept = pointer;
  append_digit<<<1, 1>>>(number, 4);
}

__global__ void count_down(int* steps, int remaining) {
  *steps += 1;
  if (remaining > 1) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(steps, remaining - 1);
}

__global__ void launch_badly(cudaError_t* errors) {
  if (threadIdx.x == 1) append_digit<<<1, 2048>>>(nullptr, 0);
  __syncthreads();
  errors += 3 * threadIdx.x;
  errors[0] = cudaPeekAtLastError();
  errors[1] = cudaGetLastError();
  errors[2] = cudaGetLastError();
}

__global__ void use_memory_and_queries(int* out) {
  int* scratch = nullptr;
  if (cudaMalloc(reinterpret_cast<void**>(&scratch), sizeof(int)) != cudaSuccess) return;
  cudaMemsetAsync(scratch, 1, sizeof(int));
  cudaMemcpyAsync(out, scratch, sizeof(int), cudaMemcpyDeviceToDevice);
  cudaDeviceGetAttribute(out + 1, cudaDevAttrWarpSize, 0);
  out[2] = static_cast<unsigned char>(cudaGetErrorName(cudaErrorInvalidValue)[9]);
}

}  // namespace
// NOLINTEND(modernize-use-nullptr)

TEST(units_share_their_external_symbols_only) {
  const int start = 100;
  OK(cudaMemcpyToSymbol(shared_total, &start, sizeof start));
  int* out = device_zeros();
  use_other_unit<<<1, 1>>>(out);
  EXPECT(download(out) == 2 + 101);
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, private_value, sizeof value));
  EXPECT(value == 1 && other_units_private_value() == 2);
}

TEST(nested_launches_finish_before_their_root) {
  int* nodes = device_zeros();
  grow_tree<<<1, 1>>>(nodes, 8);
  EXPECT(download(nodes) == 511);
}

TEST(nested_launches_keep_stream_and_tail_order) {
  int* number = device_zeros();
  order_children<<<1, 1>>>(number);
  append_digit<<<1, 1>>>(number, 7);
  launch_by_hand<<<1, 1>>>(number);
  EXPECT(download(number) == 12345678);
}

TEST(nested_launch_may_come_from_a_kernel_with_a_host_pointer) {
  int* number = device_zeros();
  auto* kept = device_zeros<const void*>(1);
  keep_and_launch<<<1, 1>>>(number, kept, &number);
  EXPECT(download(number) == 4 && download(kept) == &number);
}

TEST(nested_launch_cannot_use_a_host_pointer) {
  only_on_cpu();
  int on_host = 1;
  append_later<<<1, 1>>>(&on_host, 2);
  EXPECT_ERROR(cudaErrorIllegalAddress, cudaDeviceSynchronize());
  EXPECT(on_host == 1);
}

TEST(nested_tail_launches_form_long_chains) {
  const int length = on_cpu() ? 50000 : 500;
  int* steps = device_zeros();
  count_down<<<1, 1>>>(steps, length);
  EXPECT(download(steps) == length);
}

TEST(nested_errors_belong_to_the_thread) {
  auto* errors = device_zeros<cudaError_t>(6);
  launch_badly<<<1, 2>>>(errors);
  const std::vector<cudaError_t> got = download(errors, 6);
  for (const int i : {0, 1, 2, 5}) OK(got[i]);
  for (const int i : {3, 4}) EXPECT_ERROR(cudaErrorInvalidConfiguration, got[i]);
}

TEST(nested_copies_fills_and_queries) {
  int* out = device_zeros(3);
  use_memory_and_queries<<<1, 1>>>(out);
  EXPECT(download(out + 1) == 32);
  only_on_cpu();  // on an H100 the copy and the fill have no effect, also when built by nvcc
  EXPECT(download(out) == 0x01010101 && download(out + 2) == 'I');
}
