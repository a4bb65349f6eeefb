// The types and functions that half and bfloat16 share. The including header defines:
//   ANYWARP_T, ANYWARP_T2, ANYWARP_RAW, ANYWARP_RAW2   the types
//   ANYWARP_OTHER                                      the other format's scalar type
//   ANYWARP_FORMAT                                     its struct in float16_formats.h
//   ANYWARP_NAME(before, after)                        a name with the format's in the middle
//   ANYWARP_CONVERTS, ANYWARP_OPERATORS, ANYWARP_PAIR_OPERATORS   whether to have those
// clang-format off

#define ANYWARP_EACH_INTEGER(each)                                                   \
  each(short) each(unsigned short) each(int) each(unsigned int) each(long)           \
  each(unsigned long) each(long long) each(unsigned long long)

struct __align__(2) ANYWARP_T {
  ANYWARP_T() = default;
  ANYWARP_INLINE constexpr ANYWARP_T(const ANYWARP_RAW& raw) : __x(raw.x) {}
  ANYWARP_INLINE explicit ANYWARP_T(ANYWARP_OTHER other);
  ANYWARP_INLINE ANYWARP_T& operator=(const ANYWARP_RAW& raw) { __x = raw.x; return *this; }
  // These return nothing, as GCC warns of every volatile reference that goes unused.
  ANYWARP_INLINE void operator=(const ANYWARP_RAW& raw) volatile { __x = raw.x; }
  ANYWARP_INLINE void operator=(const volatile ANYWARP_RAW& raw) volatile { __x = raw.x; }
  ANYWARP_INLINE operator ANYWARP_RAW() const { return {__x}; }
  ANYWARP_INLINE operator ANYWARP_RAW() const volatile { return {__x}; }

#if ANYWARP_CONVERTS
#define ANYWARP_FROM(Number) ANYWARP_INLINE ANYWARP_T(Number x) : __x(ANYWARP_FORMAT::from(x)) {}
#define ANYWARP_TO(Integer)                                                          \
  ANYWARP_INLINE operator Integer() const {                                          \
    return __anywarp::to_integer<Integer>(ANYWARP_FORMAT::to_float(__x), cudaRoundZero); \
  }
  ANYWARP_FROM(float) ANYWARP_FROM(double) ANYWARP_EACH_INTEGER(ANYWARP_FROM)
  ANYWARP_TO(char) ANYWARP_TO(signed char) ANYWARP_TO(unsigned char)
  ANYWARP_EACH_INTEGER(ANYWARP_TO)
  ANYWARP_INLINE operator float() const { return ANYWARP_FORMAT::to_float(__x); }
  ANYWARP_INLINE constexpr operator bool() const { return (__x & 0x7FFF) != 0; }
#undef ANYWARP_TO
#undef ANYWARP_FROM
#endif

 protected:
  unsigned short __x;  // CCCL reaches it by this name
};

struct __align__(4) ANYWARP_T2 {
  ANYWARP_T x, y;

  ANYWARP_T2() = default;
  ANYWARP_INLINE constexpr ANYWARP_T2(const ANYWARP_T& low, const ANYWARP_T& high)
      : x(low), y(high) {}
  ANYWARP_INLINE constexpr ANYWARP_T2(const ANYWARP_RAW2& raw)
      : x(ANYWARP_RAW{raw.x}), y(ANYWARP_RAW{raw.y}) {}
  ANYWARP_INLINE operator ANYWARP_RAW2() const { return __anywarp::bits_as<ANYWARP_RAW2>(*this); }
};

namespace __anywarp {
ANYWARP_INLINE unsigned short bits(ANYWARP_T a) { return bits_as<unsigned short>(a); }
ANYWARP_INLINE unsigned int bits(ANYWARP_T2 a) { return bits_as<unsigned int>(a); }
ANYWARP_INLINE float widen(ANYWARP_T a) { return ANYWARP_FORMAT::to_float(bits(a)); }
}  // namespace __anywarp

#define ANYWARP_BITS __anywarp::bits
#define ANYWARP_FLOAT __anywarp::widen
#define ANYWARP_ONE __anywarp::bits_as<ANYWARP_T, unsigned short>
#define ANYWARP_TWO __anywarp::bits_as<ANYWARP_T2, unsigned int>
#define ANYWARP_DEFINE(Result, name, parameters, ...) \
  ANYWARP_INLINE Result name parameters { return __VA_ARGS__; }

// Conversions.

#define ANYWARP_INTEGER(Integer, name, suffix, mode)                                     \
  ANYWARP_DEFINE(Integer, ANYWARP_NAME(__, 2##name##suffix), (ANYWARP_T a),              \
                 __anywarp::to_integer<Integer>(ANYWARP_FLOAT(a), mode))                 \
  ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__##name##2, suffix), (Integer x),              \
                 ANYWARP_ONE(ANYWARP_FORMAT::from(x, mode)))
#define ANYWARP_ROUNDED(suffix, mode)                                                    \
  ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__float2, suffix), (float x),                   \
                 ANYWARP_ONE(ANYWARP_FORMAT::from(x, mode)))                             \
  ANYWARP_INTEGER(short, short, suffix, mode)                                            \
  ANYWARP_INTEGER(unsigned short, ushort, suffix, mode)                                  \
  ANYWARP_INTEGER(int, int, suffix, mode)                                                \
  ANYWARP_INTEGER(unsigned int, uint, suffix, mode)                                      \
  ANYWARP_INTEGER(long long, ll, suffix, mode)                                           \
  ANYWARP_INTEGER(unsigned long long, ull, suffix, mode)
ANYWARP_ROUNDED(_rn, cudaRoundNearest)
ANYWARP_ROUNDED(_rz, cudaRoundZero)
ANYWARP_ROUNDED(_ru, cudaRoundPosInf)
ANYWARP_ROUNDED(_rd, cudaRoundMinInf)

ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__float2, ), (float x), ANYWARP_ONE(ANYWARP_FORMAT::from(x)))
ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__double2, ), (double x),
               ANYWARP_ONE(ANYWARP_FORMAT::from(x)))
ANYWARP_DEFINE(float, ANYWARP_NAME(__, 2float), (ANYWARP_T a), ANYWARP_FLOAT(a))
ANYWARP_DEFINE(signed char, ANYWARP_NAME(__, 2char_rz), (ANYWARP_T a),
               __anywarp::to_integer<signed char>(ANYWARP_FLOAT(a), cudaRoundZero))
ANYWARP_DEFINE(unsigned char, ANYWARP_NAME(__, 2uchar_rz), (ANYWARP_T a),
               __anywarp::to_integer<unsigned char>(ANYWARP_FLOAT(a), cudaRoundZero))
ANYWARP_DEFINE(short, ANYWARP_NAME(__, _as_short), (ANYWARP_T a), __anywarp::bits_as<short>(a))
ANYWARP_DEFINE(unsigned short, ANYWARP_NAME(__, _as_ushort), (ANYWARP_T a), ANYWARP_BITS(a))
ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__short_as_, ), (short x), __anywarp::bits_as<ANYWARP_T>(x))
ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__ushort_as_, ), (unsigned short x), ANYWARP_ONE(x))

// Making pairs and taking them apart.

ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__floats2, 2_rn), (float low, float high),
               ANYWARP_TWO(ANYWARP_FORMAT::from_floats(low, high)))
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__float2, 2_rn), (float x),
               ANYWARP_TWO(ANYWARP_FORMAT::from_floats(x, x)))
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__float22, 2_rn), (float2 x),
               ANYWARP_TWO(ANYWARP_FORMAT::from_floats(x.x, x.y)))
ANYWARP_DEFINE(float2, ANYWARP_NAME(__, 22float2), (ANYWARP_T2 a),
               {ANYWARP_FLOAT(a.x), ANYWARP_FLOAT(a.y)})
ANYWARP_DEFINE(float, __low2float, (ANYWARP_T2 a), ANYWARP_FLOAT(a.x))
ANYWARP_DEFINE(float, __high2float, (ANYWARP_T2 a), ANYWARP_FLOAT(a.y))
ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__low2, ), (ANYWARP_T2 a), a.x)
ANYWARP_DEFINE(ANYWARP_T, ANYWARP_NAME(__high2, ), (ANYWARP_T2 a), a.y)
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__low2, 2), (ANYWARP_T2 a), {a.x, a.x})
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__high2, 2), (ANYWARP_T2 a), {a.y, a.y})
ANYWARP_DEFINE(ANYWARP_T2, __lowhigh2highlow, (ANYWARP_T2 a), {a.y, a.x})
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__lows2, 2), (ANYWARP_T2 a, ANYWARP_T2 b), {a.x, b.x})
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__highs2, 2), (ANYWARP_T2 a, ANYWARP_T2 b), {a.y, b.y})
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(__halves2, 2), (ANYWARP_T a, ANYWARP_T b), {a, b})
ANYWARP_DEFINE(ANYWARP_T2, ANYWARP_NAME(make_, 2), (ANYWARP_T a, ANYWARP_T b), {a, b})

// Arithmetic.

#define ANYWARP_UNARY(name, operation)                                                   \
  ANYWARP_DEFINE(ANYWARP_T, __h##name, (ANYWARP_T a),                                    \
                 ANYWARP_ONE(ANYWARP_FORMAT::operation(ANYWARP_BITS(a))))                \
  ANYWARP_DEFINE(ANYWARP_T2, __h##name##2, (ANYWARP_T2 a), {__h##name(a.x), __h##name(a.y)})
#define ANYWARP_BINARY(name, suffix)                                                     \
  ANYWARP_DEFINE(ANYWARP_T, __h##name##suffix, (ANYWARP_T a, ANYWARP_T b),               \
                 ANYWARP_ONE(ANYWARP_FORMAT::name##suffix(ANYWARP_BITS(a), ANYWARP_BITS(b)))) \
  ANYWARP_DEFINE(ANYWARP_T2, __h##name##2##suffix, (ANYWARP_T2 a, ANYWARP_T2 b),         \
                 ANYWARP_TWO(ANYWARP_FORMAT::name##suffix(ANYWARP_BITS(a), ANYWARP_BITS(b))))
#define ANYWARP_ARITHMETIC(name)                                                         \
  ANYWARP_BINARY(name, )                                                                 \
  ANYWARP_BINARY(name, _rn)                                                              \
  ANYWARP_DEFINE(ANYWARP_T, __h##name##_sat, (ANYWARP_T a, ANYWARP_T b),                 \
                 ANYWARP_ONE(ANYWARP_FORMAT::saturate(ANYWARP_BITS(__h##name(a, b)))))   \
  ANYWARP_DEFINE(ANYWARP_T2, __h##name##2_sat, (ANYWARP_T2 a, ANYWARP_T2 b),             \
                 {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)})
#define ANYWARP_CLAMPED_FMA(suffix, clamp)                                               \
  ANYWARP_DEFINE(ANYWARP_T, __hfma##suffix, (ANYWARP_T a, ANYWARP_T b, ANYWARP_T c),     \
                 ANYWARP_ONE(ANYWARP_FORMAT::clamp(ANYWARP_BITS(__hfma(a, b, c)))))      \
  ANYWARP_DEFINE(ANYWARP_T2, __hfma2##suffix, (ANYWARP_T2 a, ANYWARP_T2 b, ANYWARP_T2 c), \
                 {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})

ANYWARP_UNARY(neg, neg)
ANYWARP_UNARY(abs, abs)
ANYWARP_ARITHMETIC(add)
ANYWARP_ARITHMETIC(sub)
ANYWARP_ARITHMETIC(mul)
ANYWARP_BINARY(max, )
ANYWARP_BINARY(min, )
ANYWARP_BINARY(max, _nan)
ANYWARP_BINARY(min, _nan)
ANYWARP_DEFINE(ANYWARP_T, __hdiv, (ANYWARP_T a, ANYWARP_T b),
               ANYWARP_ONE(ANYWARP_FORMAT::div(ANYWARP_BITS(a), ANYWARP_BITS(b))))
ANYWARP_DEFINE(ANYWARP_T2, __h2div, (ANYWARP_T2 a, ANYWARP_T2 b),
               {__hdiv(a.x, b.x), __hdiv(a.y, b.y)})
ANYWARP_DEFINE(ANYWARP_T, __hfma, (ANYWARP_T a, ANYWARP_T b, ANYWARP_T c),
               ANYWARP_ONE(ANYWARP_FORMAT::fma(ANYWARP_BITS(a), ANYWARP_BITS(b), ANYWARP_BITS(c))))
ANYWARP_DEFINE(ANYWARP_T2, __hfma2, (ANYWARP_T2 a, ANYWARP_T2 b, ANYWARP_T2 c),
               ANYWARP_TWO(ANYWARP_FORMAT::fma(ANYWARP_BITS(a), ANYWARP_BITS(b), ANYWARP_BITS(c))))
ANYWARP_CLAMPED_FMA(_sat, saturate)
ANYWARP_CLAMPED_FMA(_relu, relu)
ANYWARP_DEFINE(ANYWARP_T2, __hcmadd, (ANYWARP_T2 a, ANYWARP_T2 b, ANYWARP_T2 c),
               {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),
                __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})

// Comparisons. Those that end in `u` hold for a NaN.

#define ANYWARP_TRUTHS(low, high, yes) \
  (((low) ? 0U + (yes) : 0U) | ((high) ? (0U + (yes)) << 16 : 0U))
#define ANYWARP_COMPARISON(name, test)                                                   \
  ANYWARP_INLINE bool __h##name(ANYWARP_T a, ANYWARP_T b) {                              \
    const float x = ANYWARP_FLOAT(a), y = ANYWARP_FLOAT(b);                              \
    return test;                                                                         \
  }                                                                                      \
  ANYWARP_DEFINE(bool, __hb##name##2, (ANYWARP_T2 a, ANYWARP_T2 b),                      \
                 __h##name(a.x, b.x) && __h##name(a.y, b.y))                             \
  ANYWARP_DEFINE(unsigned int, __h##name##2_mask, (ANYWARP_T2 a, ANYWARP_T2 b),          \
                 ANYWARP_TRUTHS(__h##name(a.x, b.x), __h##name(a.y, b.y), 0xFFFF))       \
  ANYWARP_DEFINE(ANYWARP_T2, __h##name##2, (ANYWARP_T2 a, ANYWARP_T2 b),                 \
                 ANYWARP_TWO(__h##name##2_mask(a, b) & 0x10001U * ANYWARP_FORMAT::kOne))
#define ANYWARP_COMPARISONS(name, test, opposite) \
  ANYWARP_COMPARISON(name, test) ANYWARP_COMPARISON(name##u, !(opposite))

ANYWARP_COMPARISONS(eq, x == y, x < y || x > y)
ANYWARP_COMPARISONS(ne, x < y || x > y, x == y)
ANYWARP_COMPARISONS(lt, x < y, x >= y)
ANYWARP_COMPARISONS(le, x <= y, x > y)
ANYWARP_COMPARISONS(gt, x > y, x <= y)
ANYWARP_COMPARISONS(ge, x >= y, x < y)
ANYWARP_DEFINE(bool, __hisnan, (ANYWARP_T a), ANYWARP_FORMAT::is_nan(ANYWARP_BITS(a)))
ANYWARP_DEFINE(ANYWARP_T2, __hisnan2, (ANYWARP_T2 a),
               ANYWARP_TWO(ANYWARP_TRUTHS(__hisnan(a.x), __hisnan(a.y), ANYWARP_FORMAT::kOne)))
ANYWARP_DEFINE(int, __hisinf, (ANYWARP_T a),
               (ANYWARP_BITS(a) & 0x7FFF) != ANYWARP_FORMAT::kInfinity ? 0
               : ANYWARP_BITS(a) >> 15 ? -1 : 1)

// Operators.

#define ANYWARP_OPERATOR(T, symbol, function)                                            \
  ANYWARP_DEFINE(T, operator symbol, (const T& a, const T& b), function(a, b))           \
  ANYWARP_DEFINE(T&, operator symbol##=, (T& a, const T& b), a = function(a, b))
#define ANYWARP_STEP(T, symbol, function, one)                                           \
  ANYWARP_DEFINE(T&, operator symbol, (T& a), a = function(a, one))                      \
  ANYWARP_INLINE T operator symbol(T& a, int) { const T old = a; symbol a; return old; }
#define ANYWARP_TEST(T, symbol, function) \
  ANYWARP_DEFINE(bool, operator symbol, (const T& a, const T& b), function(a, b))
#define ANYWARP_ALL_OPERATORS(T, two, all, one)                                          \
  ANYWARP_OPERATOR(T, +, __hadd##two) ANYWARP_OPERATOR(T, -, __hsub##two)                \
  ANYWARP_OPERATOR(T, *, __hmul##two) ANYWARP_OPERATOR(T, /, __h##two##div)              \
  ANYWARP_STEP(T, ++, __hadd##two, one) ANYWARP_STEP(T, --, __hsub##two, one)            \
  ANYWARP_DEFINE(T, operator+, (const T& a), a)                                          \
  ANYWARP_DEFINE(T, operator-, (const T& a), __hneg##two(a))                             \
  ANYWARP_TEST(T, ==, all##eq##two) ANYWARP_TEST(T, !=, all##neu##two)                   \
  ANYWARP_TEST(T, <, all##lt##two) ANYWARP_TEST(T, <=, all##le##two)                     \
  ANYWARP_TEST(T, >, all##gt##two) ANYWARP_TEST(T, >=, all##ge##two)

#if ANYWARP_OPERATORS
ANYWARP_ALL_OPERATORS(ANYWARP_T, , __h, (ANYWARP_ONE(ANYWARP_FORMAT::kOne)))
#endif
#if ANYWARP_PAIR_OPERATORS
ANYWARP_ALL_OPERATORS(ANYWARP_T2, 2, __hb, (ANYWARP_TWO(0x10001U * ANYWARP_FORMAT::kOne)))
#endif

#ifdef __CUDA__
// __ldg and the other hinted accesses are the templates of anywarp/memory.h.

#define ANYWARP_MATH(name, suffix, result)                                               \
  ANYWARP_DEVICE_INLINE ANYWARP_T h##name##suffix(ANYWARP_T a) {                         \
    const float x = ANYWARP_FLOAT(a);                                                    \
    return ANYWARP_ONE(ANYWARP_FORMAT::from(result));                                    \
  }                                                                                      \
  ANYWARP_DEVICE_INLINE ANYWARP_T2 h2##name##suffix(ANYWARP_T2 a) {                      \
    return {h##name##suffix(a.x), h##name##suffix(a.y)};                                 \
  }
ANYWARP_MATH(ceil, , ceilf(x))   ANYWARP_MATH(floor, , floorf(x))
ANYWARP_MATH(rint, , rintf(x))   ANYWARP_MATH(trunc, , truncf(x))
ANYWARP_MATH(sqrt, , sqrtf(x))   ANYWARP_MATH(rsqrt, , rsqrtf(x))  ANYWARP_MATH(rcp, , 1.0F / x)
ANYWARP_MATH(exp, , expf(x))     ANYWARP_MATH(exp2, , exp2f(x))    ANYWARP_MATH(exp10, , exp10f(x))
ANYWARP_MATH(log, , logf(x))     ANYWARP_MATH(log2, , log2f(x))    ANYWARP_MATH(log10, , log10f(x))
ANYWARP_MATH(sin, , sinf(x))     ANYWARP_MATH(cos, , cosf(x))
ANYWARP_MATH(tanh, , tanhf(x))   ANYWARP_MATH(tanh, _approx, __tanhf(x))

#define ANYWARP_SHUFFLE_OF(T, name, Source, make)                                        \
  ANYWARP_DEVICE_INLINE T name##_sync(unsigned int mask, T a, Source source, int width = 32) { \
    return make(name##_sync(mask, 0U + ANYWARP_BITS(a), source, width));                 \
  }                                                                                      \
  ANYWARP_DEVICE_INLINE T name(T a, Source source, int width = 32) {                     \
    return name##_sync(__activemask(), a, source, width);                                \
  }
#define ANYWARP_SHUFFLE(name, Source)                        \
  ANYWARP_SHUFFLE_OF(ANYWARP_T, name, Source, (ANYWARP_ONE)) \
  ANYWARP_SHUFFLE_OF(ANYWARP_T2, name, Source, (ANYWARP_TWO))
ANYWARP_SHUFFLE(__shfl, int)
ANYWARP_SHUFFLE(__shfl_xor, int)
ANYWARP_SHUFFLE(__shfl_up, unsigned int)
ANYWARP_SHUFFLE(__shfl_down, unsigned int)

#undef ANYWARP_SHUFFLE
#undef ANYWARP_SHUFFLE_OF
#undef ANYWARP_MATH
#endif

#undef ANYWARP_ALL_OPERATORS
#undef ANYWARP_TEST
#undef ANYWARP_STEP
#undef ANYWARP_OPERATOR
#undef ANYWARP_COMPARISONS
#undef ANYWARP_COMPARISON
#undef ANYWARP_TRUTHS
#undef ANYWARP_CLAMPED_FMA
#undef ANYWARP_ARITHMETIC
#undef ANYWARP_BINARY
#undef ANYWARP_UNARY
#undef ANYWARP_ROUNDED
#undef ANYWARP_INTEGER
#undef ANYWARP_DEFINE
#undef ANYWARP_TWO
#undef ANYWARP_ONE
#undef ANYWARP_FLOAT
#undef ANYWARP_BITS
#undef ANYWARP_EACH_INTEGER
#undef ANYWARP_PAIR_OPERATORS
#undef ANYWARP_OPERATORS
#undef ANYWARP_CONVERTS
#undef ANYWARP_NAME
#undef ANYWARP_FORMAT
#undef ANYWARP_OTHER
#undef ANYWARP_RAW2
#undef ANYWARP_RAW
#undef ANYWARP_T2
#undef ANYWARP_T
