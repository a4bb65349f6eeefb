// Compiling a plain loop once more, for the vectors and half-precision conversions that most x86
// CPUs have but the baseline lacks. Both copies give the same bits, as neither fuses a product with
// a sum. AArch64 has all that is needed in its baseline.
#pragma once

namespace anywarp::products {

#ifdef __x86_64__
inline bool has_wide_loops() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("f16c");
}
#define ANYWARP_WIDE_TARGET [[gnu::target("avx2,f16c"), gnu::flatten]]
#else
inline bool has_wide_loops() { return true; }
#define ANYWARP_WIDE_TARGET [[gnu::flatten]]
#endif

/// Only if `has_wide_loops`.
template <auto kLoop, class... Arguments>
ANYWARP_WIDE_TARGET void wide(Arguments... arguments) {
  kLoop(arguments...);
}
#undef ANYWARP_WIDE_TARGET

template <auto kLoop, class... Arguments>
void run_widest(Arguments... arguments) {
  has_wide_loops() ? wide<kLoop>(arguments...) : kLoop(arguments...);
}

}  // namespace anywarp::products
