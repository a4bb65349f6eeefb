// Fused multiply-adds of halves and bfloat16, against exact integer arithmetic on the host.
//
// The device computes them in floats, and so rounds twice. Most operands here are built so that the
// product or the addend lies at a tie, and the other is too small to show in a float. Each such
// case stands alone among harmless ones, or a neighbour would send its gang down the careful path.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "../harness/buffers.h"

using Bits = std::uint16_t;

/// `digits * 2^exponent`
struct Exact {
  __int128 digits;
  int exponent;
};

template <int fraction_bits>
struct Format {
  static constexpr int kUnit = 1 << fraction_bits;
  static constexpr int kBias = (1 << (14 - fraction_bits)) - 1;
  static constexpr int kInfinity = 0x8000 - kUnit;
  static constexpr int kLeastExponent = 1 - kBias - fraction_bits;

  static Exact value(Bits bits) {
    const int field = (bits & 0x7fff) / kUnit;
    const int digits = bits % kUnit + (field != 0 ? kUnit : 0);
    return {bits >> 15 ? -digits : digits, std::max(field - 1, 0) + kLeastExponent};
  }

  /// To nearest, with ties to even.
  static Bits round(Exact number) {
    const Bits sign = number.digits < 0 ? 0x8000 : 0;
    const __int128 size = sign ? -number.digits : number.digits;
    int length = 0;
    while (size >> length != 0) ++length;
    const int exponent = std::max(number.exponent + length - fraction_bits - 1, +kLeastExponent);
    const int dropped = exponent - number.exponent;
    if (size == 0 || dropped > length) return sign;
    __int128 kept = dropped <= 0 ? size << -dropped : size >> dropped;
    if (dropped > 0) kept += 2 * (size - (kept << dropped)) + kept % 2 > __int128{1} << dropped;
    return sign | std::min<__int128>(kept + (exponent - kLeastExponent) * kUnit, +kInfinity);
  }

  static Bits fused_by_floats(Bits a, Bits b, Bits c) {
    const auto real = [](Bits bits) {
      return std::ldexp(float(value(bits).digits), value(bits).exponent);
    };
    const float result = std::fma(real(a), real(b), real(c));
    if (result == 0 || std::isinf(result)) return fused(a, b, c);
    const int exponent = std::ilogb(result) - 23;
    return round({std::int64_t(std::ldexp(result, -exponent)), exponent});
  }

  /// Of finite numbers.
  static Bits fused(Bits a, Bits b, Bits c) {
    Exact high{value(a).digits * value(b).digits, value(a).exponent + value(b).exponent};
    Exact low = value(c);
    if (high.digits == 0) return low.digits != 0 ? c : (a ^ b) & c;
    if (low.digits == 0) return round(high);
    if (high.exponent < low.exponent) std::swap(high, low);
    // From further below than this, a term only decides ties.
    const int gap = std::min(high.exponent - low.exponent, 80);
    return round({high.digits * (__int128{1} << gap) + low.digits, high.exponent - gap});
  }
};

// Each gives two results for each word.
#define FUSED(name, pair_type, type)                                                       \
  __global__ void name(unsigned* a, const unsigned* b, const unsigned* c, bool in_pairs) { \
    const int i = blockIdx.x * blockDim.x + threadIdx.x;                                   \
    if (in_pairs) {                                                                        \
      asm("fma.rn." pair_type " %0, %0, %1, %2;" : "+r"(a[i]) : "r"(b[i]), "r"(c[i]));     \
      return;                                                                              \
    }                                                                                      \
    for (int half = 2 * i; half < 2 * i + 2; ++half) {                                     \
      asm("fma.rn." type " %0, %0, %1, %2;"                                                \
          : "+h"(((Bits*)a)[half])                                                         \
          : "h"(((const Bits*)b)[half]), "h"(((const Bits*)c)[half]));                     \
    }                                                                                      \
  }
FUSED(on_halves, "f16x2", "f16")
FUSED(on_bfloats, "bf16x2", "bf16")

template <class F>
void check(void (*kernel)(unsigned*, const unsigned*, const unsigned*, bool), unsigned seed) {
  constexpr int kCases = 1 << 16, kSpacing = 64, kCount = kCases * kSpacing;
  std::mt19937 random(seed);
  const auto finite = [&] { return Bits(random() % F::kInfinity | (random() & 0x8000)); };
  const auto with_sign = [&](int digits, int exponent) {
    const Bits bits = F::round({random() % 2 ? digits : -digits, exponent});
    return (bits & 0x7fff) == F::kInfinity ? Bits(bits - 1) : bits;
  };
  std::vector<Bits> a(kCount), b(kCount), c(kCount), want(kCount);
  int hard_cases = 0;
  for (int number = 0; number < kCases; ++number) {
    const int i = number * kSpacing + random() % kSpacing;
    a[i] = finite(), b[i] = finite(), c[i] = finite();
    const Exact x = F::value(a[i]), z = F::value(c[i]);
    const int kind = number % 4;
    if (kind == 1) {
      // Three times an odd number is often a tie.
      a[i] |= 1;
      b[i] = with_sign(3, F::value(b[i]).exponent);
      c[i] = with_sign(random() % 8, x.exponent + F::value(b[i]).exponent - random() % 40);
    } else if (kind == 2 && x.digits != 0) {
      // The product is as near as it can be to a small odd multiple of half the addend's last
      // digit.
      const std::int64_t target = (2 * std::int64_t(random() % 4) + 1) << 30;
      b[i] = with_sign(target / (x.digits < 0 ? -x.digits : x.digits) / 4,
                       z.exponent - 29 - x.exponent);
    } else if (kind == 3) {
      c[i] = F::fused(a[i], b[i], 0) ^ 0x8000 ^ random() % 4;
      if ((c[i] & 0x7fff) >= F::kInfinity) c[i] = (c[i] & 0x8000) | (F::kInfinity - 1);
    }
    want[i] = F::fused(a[i], b[i], c[i]);
    hard_cases += want[i] != F::fused_by_floats(a[i], b[i], c[i]);
  }
  EXPECT_OR_SAY(hard_cases > 500, "rounding twice would spoil only %d results", hard_cases);
  Bits *device_b = upload(b), *device_c = upload(c);
  for (const bool in_pairs : {false, true}) {
    Bits* result = upload(a);
    kernel<<<kCount / 256, 128>>>((unsigned*)result, (unsigned*)device_b, (unsigned*)device_c,
                                  in_pairs);
    const std::vector<Bits> got = download(result, kCount);
    for (int i = 0; i < kCount; ++i)
      EXPECT_OR_SAY(got[i] == want[i], "%04x * %04x + %04x is %04x, not %04x", a[i], b[i], c[i],
                    want[i], got[i]);
    release(result);
  }
  release(device_b), release(device_c);
}

int main(int count, char** words) {
  for (int seed = 0; seed < (count > 1 ? std::atoi(words[1]) : 1); ++seed) {
    check<Format<10>>(on_halves, seed);
    check<Format<7>>(on_bfloats, seed);
  }
}
