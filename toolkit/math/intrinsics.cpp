// The intrinsics: arithmetic and conversions in each rounding mode, and the fast approximations.
#include "common.h"

// `mode` is CUDA's name for a rounding mode, and `ptx` is PTX's.
#define SINGLE(operation, ptx, ...)                       \
  BY_FTZ(__nvvm_##operation##_##ptx##_ftz_f(__VA_ARGS__), \
         __nvvm_##operation##_##ptx##_f(__VA_ARGS__))

#define ARITHMETIC(mode, ptx)                                                                    \
  INLINE float __nv_fadd_##mode(float x, float y) { return SINGLE(add, ptx, x, y); }             \
  INLINE float __nv_fsub_##mode(float x, float y) { return SINGLE(add, ptx, x, -y); }            \
  INLINE float __nv_fmul_##mode(float x, float y) { return SINGLE(mul, ptx, x, y); }             \
  INLINE float __nv_fdiv_##mode(float x, float y) { return SINGLE(div, ptx, x, y); }             \
  INLINE float __nv_frcp_##mode(float x) { return SINGLE(rcp, ptx, x); }                         \
  INLINE float __nv_fsqrt_##mode(float x) { return SINGLE(sqrt, ptx, x); }                       \
  INLINE float __nv_fmaf_##mode(float x, float y, float z) { return SINGLE(fma, ptx, x, y, z); } \
  INLINE float __nv_fmaf_ieee_##mode(float x, float y, float z) {                                \
    asm("fma." #ptx ".f32 %0, %0, %1, %2;" : "+f"(x) : "f"(y), "f"(z));                          \
    return x;                                                                                    \
  }                                                                                              \
  INLINE double __nv_dadd_##mode(double x, double y) { return __nvvm_add_##ptx##_d(x, y); }      \
  INLINE double __nv_dsub_##mode(double x, double y) { return __nvvm_add_##ptx##_d(x, -y); }     \
  INLINE double __nv_dmul_##mode(double x, double y) { return __nvvm_mul_##ptx##_d(x, y); }      \
  INLINE double __nv_ddiv_##mode(double x, double y) { return __nvvm_div_##ptx##_d(x, y); }      \
  INLINE double __nv_drcp_##mode(double x) { return __nvvm_rcp_##ptx##_d(x); }                   \
  INLINE double __nv_dsqrt_##mode(double x) { return __nvvm_sqrt_##ptx##_d(x); }                 \
  INLINE double __nv_fma_##mode(double x, double y, double z) {                                  \
    return __nvvm_fma_##ptx##_d(x, y, z);                                                        \
  }

#define INTEGER_CONVERSIONS(mode, ptx, T, name, letters)                                   \
  INLINE T __nv_float2##name##_##mode(float x) {                                           \
    return BY_FTZ(__nvvm_f2##letters##_##ptx##_ftz(x), __nvvm_f2##letters##_##ptx(x));     \
  }                                                                                        \
  INLINE T __nv_double2##name##_##mode(double x) { return __nvvm_d2##letters##_##ptx(x); } \
  INLINE float __nv_##name##2float_##mode(T n) { return __nvvm_##letters##2f_##ptx(n); }   \
  INLINE double __nv_##name##2double_##mode(T n) { return __nvvm_##letters##2d_##ptx(n); }

#define IN_MODE(mode, ptx)                                         \
  ARITHMETIC(mode, ptx)                                            \
  INTEGER_CONVERSIONS(mode, ptx, int, int, i)                      \
  INTEGER_CONVERSIONS(mode, ptx, unsigned, uint, ui)               \
  INTEGER_CONVERSIONS(mode, ptx, long long, ll, ll)                \
  INTEGER_CONVERSIONS(mode, ptx, unsigned long long, ull, ull)     \
  INLINE float __nv_double2float_##mode(double x) {                \
    return BY_FTZ(__nvvm_d2f_##ptx##_ftz(x), __nvvm_d2f_##ptx(x)); \
  }

namespace anywarp::math {

IN_MODE(rn, rn)
IN_MODE(rz, rz)
IN_MODE(ru, rp)
IN_MODE(rd, rm)

// No float's reciprocal root is near enough to a tie for the roundings in double to matter.
INLINE float __nv_frsqrt_rn(float x) {
  return static_cast<float>(__nvvm_rcp_rn_d(__nvvm_sqrt_rn_d(flush(x))));
}
INLINE float __nv_saturatef(float x) {
  return BY_FTZ(__nvvm_saturate_ftz_f(x), __nvvm_saturate_f(x));
}

INLINE int __nv_float_as_int(float x) { return static_cast<int>(bits_of(x)); }
INLINE unsigned __nv_float_as_uint(float x) { return bits_of(x); }
INLINE float __nv_int_as_float(int n) { return from_bits(static_cast<Bits32>(n)); }
INLINE float __nv_uint_as_float(unsigned n) { return from_bits(n); }
INLINE Bits64 __nv_double_as_longlong(double x) { return bits_of(x); }
INLINE double __nv_longlong_as_double(long long n) { return from_bits(static_cast<Bits64>(n)); }
INLINE int __nv_double2hiint(double x) { return static_cast<int>(bits_of(x) >> 32); }
INLINE int __nv_double2loint(double x) { return static_cast<int>(bits_of(x)); }
INLINE double __nv_hiloint2double(int high, int low) {
  return from_bits(static_cast<Bits64>(high) << 32 | static_cast<Bits32>(low));
}

INLINE float __nv_fast_fdividef(float x, float y) { return SINGLE(div, approx, x, y); }
INLINE float __nv_fast_log2f(float x) { return SINGLE(lg2, approx, x); }
INLINE float __nv_fast_logf(float x) { return __nv_fast_log2f(x) * float{1 / kLog2E}; }
INLINE float __nv_fast_log10f(float x) { return __nv_fast_log2f(x) * float{1 / kLog2Of10}; }
INLINE float __nv_fast_expf(float x) { return __nv_exp2f(x * float{kLog2E}); }
INLINE float __nv_fast_exp10f(float x) { return __nv_exp2f(x * float{kLog2Of10}); }
INLINE float __nv_fast_powf(float x, float y) { return __nv_exp2f(y * __nv_fast_log2f(x)); }
INLINE float __nv_fast_sinf(float x) { return SINGLE(sin, approx, x); }
INLINE float __nv_fast_cosf(float x) { return SINGLE(cos, approx, x); }
INLINE float __nv_fast_tanf(float x) {
  return __nv_fast_fdividef(__nv_fast_sinf(x), __nv_fast_cosf(x));
}
INLINE void __nv_fast_sincosf(float x, float* sine, float* cosine) {
  *sine = __nv_fast_sinf(x);
  *cosine = __nv_fast_cosf(x);
}
INLINE float __nv_fast_tanhf(float x) {
  if (__nvvm_reflect("__CUDA_ARCH") < 750) return __nv_tanhf(x);
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

}  // namespace anywarp::math
