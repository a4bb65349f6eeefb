// nvcuda::wmma: a warp's products of small matrices, by Clang's builtins.
#pragma once

#ifdef __CUDA__
#pragma clang system_header

#include "cuda_bf16.h"

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}  // namespace precision

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

namespace details {

/// `kPacked` elements share one `Storage`.
template <class StorageType, int kCount = 1>
struct stored_as {
  using Storage = StorageType;
  static constexpr int kPacked = kCount;
};
template <class T>
struct element : stored_as<T> {};
template <>
struct element<precision::tf32> : stored_as<float> {};
template <>
struct element<experimental::precision::u4> : stored_as<unsigned int, 8> {};
template <>
struct element<experimental::precision::s4> : stored_as<int, 8> {};
template <>
struct element<experimental::precision::b1> : stored_as<unsigned int, 32> {};

template <class Layout>
struct is_by_column {
  static constexpr int value = __is_same(Layout, col_major) ? 1 : 0;
};

template <class Word, class Fragment>
ANYWARP_DEVICE_INLINE Word* words(Fragment& fragment) {
  return reinterpret_cast<Word*>(fragment.x);
}

ANYWARP_DEVICE_INLINE float finite(float x, float most = __FLT_MAX__) {
  return isnan(x) ? 0 : fminf(fmaxf(x, -most), most);
}
ANYWARP_DEVICE_INLINE double finite(double x) {
  return isnan(x) ? 0 : fmin(fmax(x, -__DBL_MAX__), __DBL_MAX__);
}
ANYWARP_DEVICE_INLINE __half finite(__half x) {
  return __float2half(finite(__half2float(x), 65504));
}

}  // namespace details

template <class Use, int kM, int kN, int kK, class T, class Layout = void>
struct fragment {
  using element_type = T;
  using storage_element_type = typename details::element<T>::Storage;

  // Factors of halves repeat their elements to make 16.
  enum {
    num_elements = __is_same(Use, accumulator) ? kM * kN / 32
                   : __is_same(T, __half)      ? 16
                                               : (__is_same(Use, matrix_a) ? kM : kN) * kK / 32
  };
  enum { num_storage_elements = num_elements / details::element<T>::kPacked };

  __align__(4) storage_element_type x[num_storage_elements];
};

template <class Use, int kM, int kN, int kK, class T, class Layout>
ANYWARP_DEVICE_INLINE void fill_fragment(fragment<Use, kM, kN, kK, T, Layout>& matrix,
                                         const typename details::element<T>::Storage& value) {
  auto stored = value;
  constexpr int kPacked = details::element<T>::kPacked;
  if constexpr (kPacked > 1) {
    constexpr unsigned int kMask = (1U << 32 / kPacked) - 1;
    stored = (value & kMask) * (~0U / kMask);
  }
#pragma unroll
  for (auto& part : matrix.x) part = stored;
}

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 800
ANYWARP_DEVICE_INLINE float __float_to_tf32(float x) {
  return __builtin_bit_cast(float, __nvvm_f2tf32_rna(x));
}
#endif

// clang-format off

// `Word` is what the builtin takes the fragment's registers as.
#define ANYWARP_FACTOR(use, m, n, k, T, Memory, Word, load)                                  \
  template <class Layout>                                                                    \
  ANYWARP_DEVICE_INLINE void load_matrix_sync(fragment<use, m, n, k, T, Layout>& matrix,     \
                                              const Memory* from, unsigned int stride) {     \
    load(details::words<Word>(matrix), reinterpret_cast<const Word*>(from), stride,          \
         details::is_by_column<Layout>::value);                                              \
  }
#define ANYWARP_FACTORS(m, n, k, T, Memory, Word, prefix, suffix)                            \
  ANYWARP_FACTOR(matrix_a, m, n, k, T, Memory, Word, prefix##_ld_a##suffix)                  \
  ANYWARP_FACTOR(matrix_b, m, n, k, T, Memory, Word, prefix##_ld_b##suffix)

#define ANYWARP_BY_LAYOUT(builtin, ...) \
  layout == mem_row_major ? builtin(__VA_ARGS__, 0) : builtin(__VA_ARGS__, 1)
#define ANYWARP_ACCUMULATOR(m, n, k, T, Word, load, store)                                   \
  ANYWARP_DEVICE_INLINE void load_matrix_sync(fragment<accumulator, m, n, k, T>& matrix,     \
                                              const T* from, unsigned int stride,            \
                                              layout_t layout) {                             \
    ANYWARP_BY_LAYOUT(load, details::words<Word>(matrix),                                    \
                      reinterpret_cast<const Word*>(from), stride);                          \
  }                                                                                          \
  ANYWARP_DEVICE_INLINE void store_matrix_sync(T* to,                                        \
                                               const fragment<accumulator, m, n, k, T>& matrix, \
                                               unsigned int stride, layout_t layout) {       \
    ANYWARP_BY_LAYOUT(store, reinterpret_cast<Word*>(to),                                    \
                      const_cast<Word*>(details::words<const Word>(matrix)), stride);        \
  }

#define ANYWARP_OPERANDS(m, n, k, D, T, C)                                                   \
  fragment<accumulator, m, n, k, D>& d, const fragment<matrix_a, m, n, k, T, LayoutA>& a,    \
  const fragment<matrix_b, m, n, k, T, LayoutB>& b, const fragment<accumulator, m, n, k, C>& c
#define ANYWARP_WORDS(DWord, Word, CWord)                                                    \
  details::words<DWord>(d), details::words<const Word>(a), details::words<const Word>(b),    \
  details::words<const CWord>(c),                                                            \
  2 * details::is_by_column<LayoutA>::value + details::is_by_column<LayoutB>::value
#define ANYWARP_FLOAT_PRODUCT(m, n, k, D, DWord, T, Word, C, CWord, builtin)                 \
  template <class LayoutA, class LayoutB>                                                    \
  ANYWARP_DEVICE_INLINE void mma_sync(ANYWARP_OPERANDS(m, n, k, D, T, C), bool saturate = false) { \
    builtin(ANYWARP_WORDS(DWord, Word, CWord), 0);                                           \
    if (!saturate) return;                                                                   \
    for (D& value : d.x) value = details::finite(value);                                     \
  }
#define ANYWARP_INTEGERS(m, n, k, T, Memory, prefix, type)                                   \
  ANYWARP_FACTORS(m, n, k, T, Memory, int, prefix, _##type)                                  \
  template <class LayoutA, class LayoutB>                                                    \
  ANYWARP_DEVICE_INLINE void mma_sync(ANYWARP_OPERANDS(m, n, k, int, T, int),                \
                                      bool saturate = false) {                               \
    saturate ? prefix##_mma_##type(ANYWARP_WORDS(int, int, int), 1)                          \
             : prefix##_mma_##type(ANYWARP_WORDS(int, int, int), 0);                         \
  }

#define ANYWARP_SHAPE(m, n, k, hmma, imma, bf16)                                             \
  ANYWARP_FACTORS(m, n, k, __half, __half, int, hmma, )                                      \
  ANYWARP_FACTORS(m, n, k, __nv_bfloat16, __nv_bfloat16, int, bf16, )                        \
  ANYWARP_ACCUMULATOR(m, n, k, __half, int, hmma##_ld_c_f16, hmma##_st_c_f16)                \
  ANYWARP_ACCUMULATOR(m, n, k, float, float, hmma##_ld_c_f32, hmma##_st_c_f32)               \
  ANYWARP_ACCUMULATOR(m, n, k, int, int, imma##_ld_c, imma##_st_c_i32)                       \
  ANYWARP_FLOAT_PRODUCT(m, n, k, __half, int, __half, int, __half, int, hmma##_mma_f16f16)   \
  ANYWARP_FLOAT_PRODUCT(m, n, k, float, float, __half, int, __half, int, hmma##_mma_f32f16)  \
  ANYWARP_FLOAT_PRODUCT(m, n, k, __half, int, __half, int, float, float, hmma##_mma_f16f32)  \
  ANYWARP_FLOAT_PRODUCT(m, n, k, float, float, __half, int, float, float, hmma##_mma_f32f32) \
  ANYWARP_FLOAT_PRODUCT(m, n, k, float, float, __nv_bfloat16, int, float, float, bf16##_mma_f32) \
  ANYWARP_INTEGERS(m, n, k, signed char, signed char, imma, s8)                              \
  ANYWARP_INTEGERS(m, n, k, unsigned char, unsigned char, imma, u8)

ANYWARP_SHAPE(16, 16, 16, __hmma_m16n16k16, __imma_m16n16k16, __mma_bf16_m16n16k16)
ANYWARP_SHAPE(32, 8, 16, __hmma_m32n8k16, __imma_m32n8k16, __mma_bf16_m32n8k16)
ANYWARP_SHAPE(8, 32, 16, __hmma_m8n32k16, __imma_m8n32k16, __mma_bf16_m8n32k16)

ANYWARP_FACTORS(16, 16, 8, precision::tf32, float, int, __mma_tf32_m16n16k8, )
ANYWARP_ACCUMULATOR(16, 16, 8, float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
ANYWARP_FLOAT_PRODUCT(16, 16, 8, float, float, precision::tf32, int, float, float,
                      __mma_tf32_m16n16k8_mma_f32)

ANYWARP_FACTORS(8, 8, 4, double, double, double, __dmma_m8n8k4, )
ANYWARP_ACCUMULATOR(8, 8, 4, double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
ANYWARP_FLOAT_PRODUCT(8, 8, 4, double, double, double, double, double, double, __dmma_m8n8k4_mma_f64)

ANYWARP_INTEGERS(8, 8, 32, experimental::precision::s4, void, __imma_m8n8k32, s4)
ANYWARP_INTEGERS(8, 8, 32, experimental::precision::u4, void, __imma_m8n8k32, u4)
ANYWARP_ACCUMULATOR(8, 8, 32, int, int, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)

ANYWARP_FACTORS(8, 8, 128, experimental::precision::b1, void, int, __bmma_m8n8k128, _b1)
ANYWARP_ACCUMULATOR(8, 8, 128, int, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

template <class LayoutA, class LayoutB>
ANYWARP_DEVICE_INLINE void bmma_sync(
    ANYWARP_OPERANDS(8, 8, 128, int, experimental::precision::b1, int),
    experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
    experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  if (operation == experimental::bmmaBitOpXOR) {
    __bmma_m8n8k128_mma_xor_popc_b1(ANYWARP_WORDS(int, int, int));
  } else {
#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 800
    __bmma_m8n8k128_mma_and_popc_b1(ANYWARP_WORDS(int, int, int));
#else
    __assert_fail("bmmaBitOpAND needs sm_80", __FILE__, __LINE__, "bmma_sync");
#endif
  }
}

// clang-format on

#undef ANYWARP_SHAPE
#undef ANYWARP_INTEGERS
#undef ANYWARP_FLOAT_PRODUCT
#undef ANYWARP_WORDS
#undef ANYWARP_OPERANDS
#undef ANYWARP_ACCUMULATOR
#undef ANYWARP_BY_LAYOUT
#undef ANYWARP_FACTORS
#undef ANYWARP_FACTOR

}  // namespace wmma
}  // namespace nvcuda
#endif
