// Tries all 2^32 arguments of each float function of one argument, on the device, against the
// double version that the sweep has checked. Usage: every_float [STRIDE], to try every STRIDEth.
#include "harness.h"

namespace {

/// The error in ulps, above the bits of the argument.
using Worst = unsigned long long;

__device__ Worst distance(float got, float want) {
  if (got != got || want != want) return (got != got) == (want != want) ? 0 : UINT32_MAX;
  const auto rank = [](float x) { return __float_as_int(fabsf(x)) * (signbit(x) ? -1LL : 1); };
  return llabs(rank(got) - rank(want));
}

template <class Error>
bool within(const char* name, unsigned bound, unsigned stride, Error error) {
  constexpr unsigned kThreads = 1 << 16;
  std::vector<unsigned> starts(kThreads);
  for (unsigned i = 0; i < kThreads; ++i) starts[i] = i * stride;
  const auto search = [=] __device__(unsigned start) {
    Worst worst = 0;
    for (Worst bits = start; bits <= UINT32_MAX; bits += Worst{kThreads} * stride) {
      worst = max(worst, error(__uint_as_float(bits)) << 32 | bits);
    }
    return worst;
  };
  Worst worst = 0;
  for (const Worst found : on_device<Worst>(starts, search)) worst = max(worst, found);
  const bool passed = worst >> 32 <= bound;
  std::printf("float\t%s\t%u\t%llu", name, bound, worst >> 32);
  if (!passed) std::printf("\tFAIL x=%a", reinterpret<float>(static_cast<unsigned>(worst)));
  std::puts("");
  return passed;
}

}  // namespace

#define WHERE(name, bound, condition)                                                 \
  passed &= within(#name, bound, stride, [] __device__(float x) -> Worst {            \
    return condition ? distance(name##f(x), static_cast<float>(name(double{x}))) : 0; \
  });
#define ALL(name, bound) WHERE(name, bound, true)

int main(int argc, char** argv) {
  const int stride = argc > 1 ? max(1, std::atoi(argv[1])) : 1;
  bool passed = true;
  // clang-format off
  ALL(rsqrt, 2)  ALL(cbrt, 1)   ALL(rcbrt, 1)  ALL(exp, 2)    ALL(exp2, 2)   ALL(exp10, 2)
  ALL(expm1, 1)  ALL(log, 1)    ALL(log2, 1)   ALL(log10, 2)  ALL(log1p, 1)  ALL(sin, 2)
  ALL(cos, 2)    ALL(tan, 4)    ALL(sinpi, 1)  ALL(cospi, 1)  ALL(asin, 2)   ALL(acos, 2)
  ALL(atan, 2)   ALL(sinh, 3)   ALL(cosh, 2)   ALL(tanh, 2)   ALL(asinh, 3)  ALL(acosh, 4)
  ALL(atanh, 3)  ALL(erf, 2)    ALL(erfc, 4)   ALL(erfcinv, 4)  ALL(erfcx, 4)
  ALL(normcdf, 5)  ALL(normcdfinv, 5)  ALL(cyl_bessel_i0, 6)  ALL(cyl_bessel_i1, 6)
  WHERE(lgamma, 6, !(x > -10.001 && x < -2.264))
  WHERE(j0, 9, fabsf(x) < 8)  WHERE(j1, 9, fabsf(x) < 8)  WHERE(y0, 9, x < 8)  WHERE(y1, 9, x < 8)
  return passed ? 0 : 1;
  // clang-format on
}
