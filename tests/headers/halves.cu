// Half, bfloat16 and the narrower formats. The host computes in software and the device with
// instructions, so each checks the other; known values anchor both.
#include <cuda_fp4.h>

#include <vector>

#include "../harness/expect_in_kernels.h"

// The headers have helpers with these names, and must not call a program's functions instead.
void bits(nv_bfloat16), bits(nv_bfloat162), unpack(half), unpack(nv_bfloat16);

constexpr int kCases = 4096, kResults = 34;

struct Case {
  unsigned short a, b, c;
  float x;
  long long n;
};

#define RESULTS(T, name)                                                                        \
  __host__ __device__ void results_##name(const Case& in, unsigned* out) {                      \
    const T a = __ushort_as_##name(in.a), b = __ushort_as_##name(in.b);                         \
    const T c = __ushort_as_##name(in.c);                                                       \
    const T##2 p(a, b), q(c, a), sum = p + q, fused = __hfma2(p, q, p), least = __hmin2(p, q);  \
    const T##2 pair = __floats2##name##2_rn(in.x, -in.x);                                       \
    const T all[] = {a + b,                                                                     \
                     a - b,                                                                     \
                     a * b,                                                                     \
                     a / b,                                                                     \
                     -a,                                                                        \
                     __hfma(a, b, c),                                                           \
                     __hfma_relu(a, b, c),                                                      \
                     __hadd_sat(a, b),                                                          \
                     __hmax(a, b),                                                              \
                     __hmin_nan(a, b),                                                          \
                     sum.x,                                                                     \
                     sum.y,                                                                     \
                     fused.x,                                                                   \
                     fused.y,                                                                   \
                     least.x,                                                                   \
                     least.y,                                                                   \
                     pair.x,                                                                    \
                     pair.y,                                                                    \
                     T(in.x),                                                                   \
                     T(in.x * (1 + 1e-12)),                                                     \
                     __float2##name##_rz(in.x),                                                 \
                     __float2##name##_ru(in.x),                                                 \
                     __float2##name##_rd(in.x),                                                 \
                     T(in.n),                                                                   \
                     __int2##name##_rd(int(in.n)),                                              \
                     __ull2##name##_rz(in.n)};                                                  \
    for (const T& value : all) *out++ = __hisnan(value) ? 0x7FFF : __##name##_as_ushort(value); \
    const unsigned rest[] = {unsigned(__##name##2int_rn(a)),                                    \
                             __##name##2ushort_ru(a),                                           \
                             unsigned(__##name##2ll_rd(a) >> 32),                               \
                             __hltu2_mask(p, q),                                                \
                             a != b,                                                            \
                             a <= b,                                                            \
                             __nv_fp8_e4m3(a).__x,                                              \
                             __nv_fp8x2_e5m2(p).__x};                                           \
    for (const unsigned value : rest) *out++ = value;                                           \
  }

RESULTS(__half, half)
RESULTS(__nv_bfloat16, bfloat16)

__global__ void compare(const Case* cases, const unsigned* wanted) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned got[2 * kResults];
  results_half(cases[index], got);
  results_bfloat16(cases[index], got + kResults);
  for (int i = 0; i < 2 * kResults; ++i)
    expect(got[i] == wanted[index * 2 * kResults + i], 1000 + i);
}

__device__ half2 half_sum;
__device__ nv_bfloat162 bfloat_sum;

__global__ void known_values() {
  EXPECT(__half_as_ushort(half(1.0F)) == 0x3C00 && __bfloat16_as_ushort(nv_bfloat16(-2)) == 0xC000);
  EXPECT(__hisinf(half(-65520.0F)) == -1 && __float2half_rz(1e9F) == CUDART_MAX_NORMAL_FP16);
  EXPECT(__half2int_rn(half(2.5F)) == 2 && __half2short_rd(half(-4e4F)) == -32768);
  EXPECT(int(half(-2.75)) == -2 && __half2uint_rz(CUDART_NAN_FP16) == 0);
  EXPECT(float(__ll2bfloat16_rn((257LL << 40) + 1)) == 258.0F * (1LL << 40));
  EXPECT(float(half(nv_bfloat16(0.75F))) == 0.75F && hsqrt(half(9)) == half(3));
  EXPECT(h2exp2(half2(3, -1)) == half2(8, 0.5) && hfloor(nv_bfloat16(-0.5)) == nv_bfloat16(-1));
  EXPECT(__hcmadd(half2(1, 2), half2(3, 4), half2(1, 1)) == half2(-4, 11));
  EXPECT(__hgt2(half2(1, 2), half2(1, 1)) == half2(0, 1));
  EXPECT(float(__nv_fp8_e4m3(1e6F)) == 448 && float(__nv_fp8_e5m2(0.3F)) == 0.3125F);
  EXPECT(__nv_cvt_float_to_fp8(-1e6F, __NV_NOSAT, __NV_E5M2) == 0xFC);
  EXPECT(float(__nv_fp8_e8m0(5.0F)) == 8 && float(__nv_fp6_e3m2(100)) == 28);
  EXPECT(float4(__nv_fp4x4_e2m1(make_float4(0, 1, 2, -2.5F))).w == -2);

  const int lane = threadIdx.x;
  __shared__ half staged[32];
  volatile half* const slots = staged;
  slots[lane] = half(lane);
  __syncwarp();
  half next = slots[lane ^ 1];
  EXPECT(next++ == __shfl_xor_sync(~0U, half(lane), 1) && next == half((lane ^ 1) + 1));
  EXPECT(__shfl_sync(~0U, nv_bfloat162(lane, -lane), 3) == nv_bfloat162(3, -3));

  atomicAdd(&half_sum, half2(1, 2));
  atomicAdd(&bfloat_sum, nv_bfloat162(1, 2));
#if __CUDA_ARCH__ >= 700
  atomicAdd(&half_sum.y, half(-1));
  atomicAdd(&bfloat_sum.y, nv_bfloat16(-1));
  __syncwarp();
  EXPECT(__ldcg(&half_sum) == half2(32, 32) && __ldcv(&bfloat_sum) == nv_bfloat162(32, 32));
#endif
}

int main() {
  const unsigned short edges[] = {0,      0x8000, 1,      0x3C00, 0x3F80, 0x7BFF,
                                  0x7C00, 0xFC00, 0x7F7F, 0x7F80, 0xFF80, 0x7FFF};
  std::vector<Case> cases(kCases);
  std::vector<unsigned> wanted(kCases * 2 * kResults);
  unsigned long long state = 1;
  const auto next = [&] { return (state = state * 6364136223846793005ULL + 1) >> 32; };
  for (int i = 0; i < kCases; ++i) {
    Case& in = cases[i];
    in.a = i < 144 ? edges[i / 12] : next();
    in.b = i < 144 ? edges[i % 12] : i % 2 ? next() : in.a ^ (next() & 0x87FF);
    in.c = next();
    in.x = ldexpf(int(next()) >> i % 24, i % 4 ? -int(next() % 50) : int(next() % 280) - 180);
    in.n = static_cast<long long>(next() << 32 | next()) >> i % 64;
    results_half(in, &wanted[i * 2 * kResults]);
    results_bfloat16(in, &wanted[(i * 2 + 1) * kResults]);
  }
  Case* device_cases = nullptr;
  unsigned* device_wanted = nullptr;
  cudaMalloc(&device_cases, kCases * sizeof(Case));
  cudaMalloc(&device_wanted, wanted.size() * sizeof(unsigned));
  cudaMemcpy(device_cases, cases.data(), kCases * sizeof(Case), cudaMemcpyDefault);
  cudaMemcpy(device_wanted, wanted.data(), wanted.size() * sizeof(unsigned), cudaMemcpyDefault);
  compare<<<kCases / 64, 64>>>(device_cases, device_wanted);
  known_values<<<1, 32>>>();
  return verdict();
}
