// Built with --use_fast_math: the listed functions become intrinsics, subnormal floats flush, and
// everything else keeps its accuracy.
#include "values.h"

#define IS_INTRINSIC(name, ...) EXPECT(name(__VA_ARGS__) == __##name##f(__VA_ARGS__))

__device__ void intrinsics_replace_functions() {
  for (float x = opaque(0.3F); x < 30; x *= 1.1F) {
    IS_INTRINSIC(sin, x);
    IS_INTRINSIC(cos, x);
    IS_INTRINSIC(tan, x);
    IS_INTRINSIC(log, x);
    IS_INTRINSIC(log2, x);
    IS_INTRINSIC(log10, x);
    IS_INTRINSIC(exp, x);
    IS_INTRINSIC(exp10, x);
    IS_INTRINSIC(tanh, x);
    IS_INTRINSIC(pow, x, 2.5F);
    float sine, cosine;
    sincosf(x, &sine, &cosine);
    EXPECT(sine == __sinf(x) && cosine == __cosf(x));
    EXPECT(opaque(7.0F) / x == __fdividef(opaque(7.0F), x));
  }
}

__device__ void subnormal_floats_flush() {
  const float tiny = opaque(-0x1p-130F);
  EXPECT(__float_as_uint(asinf(tiny)) == 0x80000000);
  EXPECT(__float_as_uint(exp2f(opaque(-130.0F))) == 0);
  EXPECT(__float_as_uint(erfcf(opaque(9.5F))) == 0);
  EXPECT(__float_as_uint(ldexpf(opaque(1.0F), -130)) == 0);
  EXPECT(__float_as_uint(__fadd_ru(-tiny, -tiny)) == 0);
  EXPECT(__float_as_uint(__fmaf_ieee_rn(tiny, 2, 0)) == __float_as_uint(-0x1p-129F));
  EXPECT(asin(opaque(0x1p-1050)) == 0x1p-1050);
}

__device__ void the_rest_is_unchanged() {
  EXPECT(near(sin(opaque(1e22)), -0.8522008497671888));
  EXPECT(near(pow(opaque(1.1), 700.5), 9.8986496524636236e28));
  EXPECT(near(erfcf(opaque(8.0F)), 1.1224297172982928e-29));
  EXPECT(__fdiv_rn(opaque(5.0F), opaque(3.0F)) == 0x1.aaaaaap0F);
  EXPECT(isnan(acosf(opaque(2.0F))) && isinf(expf(opaque(100.0F))));
}

int main() {
  ON_DEVICE(intrinsics_replace_functions);
  ON_DEVICE(subnormal_floats_flush);
  ON_DEVICE(the_rest_is_unchanged);
  return verdict();
}
