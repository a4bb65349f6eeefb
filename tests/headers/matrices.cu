// nvcuda::wmma, against products computed element by element. tests/instructions checks the
// layouts.
#include <mma.h>

#include "../harness/expect_in_kernels.h"

using namespace nvcuda::wmma;
namespace narrow = experimental::precision;

constexpr int kWarps = 2, kSteps = 3;

__device__ int entry(int seed, int row, int column) {
  return (seed * 7 + row * 5 + column * column * 3 + row * column) % 4;
}

template <class Storage>
__device__ void set(Storage* matrix, int index, int value) {
  matrix[index] = Storage(float(value));
}

/// Each warp adds kSteps products to a matrix of ones, and doubles that.
template <int kM, int kN, int kK, class T, class Sum, class LayoutA, class LayoutB>
__global__ void product(layout_t layout, int steps) {
  using A = fragment<matrix_a, kM, kN, kK, T, LayoutA>;
  using Storage = typename A::storage_element_type;
  constexpr int kStride = 48;
  __shared__ __align__(32) Storage a[kStride * kStride], b[kStride * kStride];
  __shared__ __align__(32) Sum c[kWarps][(kM > kN ? kM : kN) * 32];
  const bool a_by_row = __is_same(LayoutA, row_major), b_by_row = __is_same(LayoutB, row_major);
  const int warp = threadIdx.x / 32;
  for (int i = threadIdx.x; i < kStride * kStride; i += blockDim.x) {
    const int major = i / kStride, minor = i % kStride;
    set(a, i, a_by_row ? entry(1, major, minor) : entry(1, minor, major));
    set(b, i, b_by_row ? entry(2, major, minor) : entry(2, minor, major));
  }
  __syncthreads();

  A left;
  fragment<matrix_b, kM, kN, kK, T, LayoutB> right;
  fragment<accumulator, kM, kN, kK, Sum> sum;
  fill_fragment(sum, Sum(1));
  for (int k = 0; k < (steps - warp) * kK; k += kK) {
    load_matrix_sync(left, a + k * (a_by_row ? 1 : kStride), kStride);
    load_matrix_sync(right, b + k * (b_by_row ? kStride : 1), kStride);
    mma_sync(sum, left, right, sum);
  }
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] *= Sum(2);
  store_matrix_sync(c[warp], sum, 32, layout);
  __syncwarp();

  for (int i = threadIdx.x % 32; i < kM * kN; i += 32) {
    const int row = i / kN, column = i % kN;
    int wanted = 1;
    for (int k = 0; k < (steps - warp) * kK; ++k) wanted += entry(1, row, k) * entry(2, k, column);
    EXPECT(int(c[warp][layout == mem_row_major ? row * 32 + column : column * 32 + row]) ==
           2 * wanted);
  }
}

/// Results that feed several operations, or that the program changes on the way.
__global__ void chains() {
  __shared__ __align__(32) half ones[16 * 16];
  __shared__ __align__(32) float out[16 * 16];
  for (int i = threadIdx.x; i < 16 * 16; i += 32) ones[i] = 1;
  // Lanes leave this loop at different times, and must meet again.
  __shared__ int turn;
  turn = 0;
  __syncwarp();
  while (atomicCAS(&turn, threadIdx.x, threadIdx.x + 1) != threadIdx.x) {
  }

  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> first, second, third;
  fragment<accumulator, 16, 16, 16, half> small;
  load_matrix_sync(a, ones, 16);
  load_matrix_sync(b, ones, 16);
  load_matrix_sync(small, ones, 16, mem_row_major);
  mma_sync(first, a, b, small);
  mma_sync(second, a, b, first);
  mma_sync(third, a, b, first);
  mma_sync(third, a, b, third);
  for (half& value : a.x) value = 5000;
  mma_sync(small, a, b, third, true);
  store_matrix_sync(out, first, 16, mem_row_major);
  __syncwarp();
  EXPECT(out[threadIdx.x * 8] == 17 && second.x[3] == 33 && third.x[7] == 49);
  EXPECT(small.x[5] == CUDART_MAX_NORMAL_FP16 && __float_to_tf32(1 + 0x1p-11F) == 1 + 0x1p-10F);
}

__global__ void narrow_integers() {
  __shared__ __align__(32) unsigned int words[32];
  words[threadIdx.x] = 0x1111111F;
  __syncwarp();
  fragment<matrix_a, 8, 8, 32, narrow::s4, row_major> a;
  fragment<matrix_b, 8, 8, 32, narrow::s4, col_major> b;
  fragment<accumulator, 8, 8, 32, int> sum;
  load_matrix_sync(a, words, 32);
  fill_fragment(b, -2);
  fill_fragment(sum, 0);
  mma_sync(sum, a, b, sum);
  EXPECT(a.num_elements == 8 && a.num_storage_elements == 1 && sum.x[1] == -2 * 4 * (7 - 1));

  fragment<matrix_a, 8, 8, 128, narrow::b1, row_major> a_bits;
  fragment<matrix_b, 8, 8, 128, narrow::b1, col_major> b_bits;
  fragment<accumulator, 8, 8, 128, int> count;
  fill_fragment(a_bits, 1);
  load_matrix_sync(b_bits, words, 128);
  fill_fragment(count, 5);
  bmma_sync(count, a_bits, b_bits, count);
  EXPECT(count.x[0] == 5 + 4 * 21);
}

int main() {
  constexpr int kThreads = 32 * kWarps;
  product<16, 16, 16, half, float, row_major, col_major><<<1, kThreads>>>(mem_row_major, kSteps);
  product<32, 8, 16, half, half, col_major, row_major><<<1, kThreads>>>(mem_col_major, kSteps);
  product<8, 32, 16, nv_bfloat16, float, row_major, row_major>
      <<<1, kThreads>>>(mem_row_major, kSteps);
  product<16, 16, 16, unsigned char, int, col_major, col_major>
      <<<1, kThreads>>>(mem_col_major, kSteps);
  product<16, 16, 8, precision::tf32, float, row_major, col_major>
      <<<1, kThreads>>>(mem_row_major, kSteps);
  product<8, 8, 4, double, double, row_major, col_major><<<1, kThreads>>>(mem_col_major, kSteps);
  chains<<<1, 32>>>();
  narrow_integers<<<1, 32>>>();
  return verdict();
}
