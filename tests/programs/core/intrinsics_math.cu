// Integer and floating-point intrinsics at their edge values, and the math library against the
// host's double-precision results.
#include <cuda_runtime.h>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

// Hides a constant from the optimizer so that the operation really runs on the device.
template <class T>
__device__ T rt(T v) {
  volatile T hidden = v;
  return hidden;
}

// clang-format off
#define EDGES(X) \
  X(__clz(rt(0)), 32) X(__clzll(rt(1ll)), 63) X(__ffs(rt(0)), 0) X(__ffsll(rt(1ll << 40)), 41) \
  X(__popc(rt(~0u)), 32) X(__popcll(rt(~1ull)), 63) X(__brev(rt(3u)), 0xc0000000) \
  X(__byte_perm(rt(0x33221100u), 0x77665544u, 0x7052), 0x77005522) \
  X(__funnelshift_l(0x80000000u, 1u, rt(33u)), 3) X(__funnelshift_lc(7u, 1u, rt(33u)), 7) \
  X(__funnelshift_r(8u, 1u, rt(34u)), 0x40000002) X(__funnelshift_rc(8u, 5u, rt(99u)), 5) \
  X(__mulhi(rt(INT_MIN), 3), -2) X(__umulhi(rt(~0u), ~0u), 0xfffffffe) \
  X(__mul64hi(rt(-1ll), 1ll), -1) X(__umul64hi(rt(~0ull), 10ull), 9) \
  X(__mul24(rt(0x1ffffff), 5), -5) X(__umul24(rt(0x1000002u), 5u), 10) \
  X(__sad(rt(-4), 6, 1u), 11) X(__hadd(rt(INT_MAX), INT_MAX), INT_MAX) X(__rhadd(rt(1), 2), 2) \
  X(__float2int_rz(rt(3e9f)), INT_MAX) X(__float2int_rz(rt(-INFINITY)), INT_MIN) \
  X(__float2int_rn(rt(NAN)), 0) X(__float2uint_rz(rt(-5.0f)), 0) \
  X(__double2uint_rn(rt(1e20)), UINT_MAX) X(__float2ll_rz(rt(1e30f)) == LLONG_MAX, 1) \
  X(__float2int_rn(rt(2.5f)), 2) X(__float2int_ru(rt(2.1f)), 3) X(__float2int_rd(rt(-2.1f)), -3) \
  X(__int2float_rz(rt(16777219)), 16777218) X(__int2float_rn(rt(16777219)), 16777220) \
  X(__fadd_ru(rt(1.0f), 1e-20f), 1 + 0x1p-23) X(__fadd_rd(rt(1.0f), -1e-20f), 1 - 0x1p-24) \
  X(__fmul_rz(rt(3e38f), 2.0f), 0x1.fffffep127) X(__fdiv_rd(rt(1.0f), 3.0f), 0x1.555554p-2) \
  X(__fsqrt_ru(rt(2.0f)), 0x1.6a09e8p0) X(__dadd_ru(rt(1.0), 1e-30), 1 + 0x1p-52) \
  X(__double2float_rd(rt(0.1)), 0x1.999998p-4) X(rt(0x1p-126f) * 0.25f, 0x1p-128) \
  X(__fmaf_rn(rt(1 + 0x1p-23f), 1 - 0x1p-23f, -1.0f), -0x1p-46) \
  X(fminf(rt(NAN), 2.0f), 2) X(fmaxf(-2.0f, rt(NAN)), -2) X(fmin(rt(double(NAN)), 1.0), 1) \
  X(fmaxf(rt(NAN), rt(NAN)), NAN) X(__saturatef(rt(NAN)), 0) X(__saturatef(rt(1.5f)), 1) \
  X(rintf(rt(-3.5f)), -4) X(roundf(rt(2.5f)), 3) X(truncf(rt(-2.9f)), -2) \
  X(sqrtf(rt(-1.0f)), NAN) X(logf(rt(0.0f)), -INFINITY) X(expf(rt(100.0f)), INFINITY) \
  X(powf(rt(NAN), 0.0f), 1) X(fmodf(rt(-7.5f), 2.0f), -1.5) X(rsqrtf(rt(0.0f)), INFINITY) \
  X(__float_as_uint(copysignf(0.0f, rt(-1.0f))), 0x80000000)
// clang-format on
// clang-format off
#define LIBRARY(X) \
  X(sin(x)) X(cos(x)) X(atan(x)) X(exp(x)) X(exp2(x)) X(expm1(x)) X(log(x)) X(log2(x)) \
  X(log1p(x)) X(sqrt(x)) X(cbrt(x)) X(tanh(x)) X(erf(x)) X(pow(x, y)) X(atan2(y, x)) X(hypot(x, y))
// clang-format on
#define COUNT(...) +1
constexpr int kEdges = 0 EDGES(COUNT), kFunctions = 0 LIBRARY(COUNT), kPoints = 200;

__global__ void edges(double* out) {
#define STORE_EDGE(expr, want) *out++ = double(expr);
  EDGES(STORE_EDGE)
}

template <class T>
__global__ void library(const T* in, T* out) {
  T x = in[2 * threadIdx.x], y = in[2 * threadIdx.x + 1];
  out += threadIdx.x * kFunctions;
#define STORE_CALL(expr) *out++ = expr;
  LIBRARY(STORE_CALL)
}

void expectNear(const char* what, double got, double want, double tolerance) {
  bool close = std::isfinite(want) && std::fabs(got - want) <= tolerance * std::fabs(want);
  EXPECT_OR_SAY(close || got == want || (std::isnan(got) && std::isnan(want)),
                "%s: %.17g, want %.17g", what, got, want);
}

template <class T>
void checkLibrary(double tolerance) {
  std::mt19937 rng(12);
  std::vector<T> in(2 * kPoints);
  for (T& v : in) v = T(rng() % 8000 + 1) / 1000;
  T *dIn = upload(in), *dOut = upload(std::vector<T>(kPoints * kFunctions));
  library<<<1, kPoints>>>(dIn, dOut);
  auto out = download(dOut, kPoints * kFunctions);
  for (int i = 0, k = 0; i < kPoints; i++) {
    double x = in[2 * i], y = in[2 * i + 1];
#define COMPARE_CALL(expr) expectNear(#expr, out[k++], std::expr, tolerance);
    LIBRARY(COMPARE_CALL)
  }
  release(dIn, dOut);
}

int main() {
  double* dOut = upload(std::vector<double>(kEdges));
  edges<<<1, 1>>>(dOut);
  auto out = download(dOut, kEdges);
  release(dOut);
  int k = 0;
#define COMPARE_EDGE(expr, want) expectNear(#expr, out[k++], want, 0);
  EDGES(COMPARE_EDGE)
  checkLibrary<float>(2e-6);
  checkLibrary<double>(1e-14);
  puts("PASS");
}
