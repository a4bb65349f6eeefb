// The integer and SIMD intrinsics against plain arithmetic, on every pair of some edge values.
#include <cstdint>

#include "../harness/expect_in_kernels.h"

constexpr int kCount = 12;
__device__ unsigned edges[kCount] = {0,          1,          31,         32,
                                     0x7fffffff, 0x80000000, 0xffffffff, 0x7f80ff01,
                                     0x80007fff, 0x00800080, 0x12345678, 0xfedcba98};

__device__ void scalars(unsigned a, unsigned b) {
  const int64_t x = int(a), y = int(b);
  const uint64_t pair = uint64_t(b) << 32 | a;
  EXPECT(__hadd(int(a), int(b)) == (x + y) >> 1 && __rhadd(a, b) == (x + y + 1) >> 1);
  EXPECT(__uhadd(a, b) == (0ULL + a + b) >> 1 && __urhadd(a, b) == (1ULL + a + b) >> 1);
  EXPECT(__mulhi(a, b) == (x * y) >> 32 && __umulhi(a, b) == (1ULL * a * b) >> 32);
  EXPECT(__mul64hi(x << 32, y << 32) == x * y && __umul64hi(pair, 1ULL << 32) == b);
  EXPECT(__mul24(a, b) == int(int64_t(int(a << 8) >> 8) * (int(b << 8) >> 8)));
  EXPECT(__umul24(a, b) == (a & 0xffffff) * (b & 0xffffff));
  EXPECT(__sad(a, b, 5) == unsigned(llabs(x - y) + 5));
  EXPECT(__usad(a, b, 5) == (a < b ? b - a : a - b) + 5);
  EXPECT(__funnelshift_l(a, b, a) == unsigned(pair << (a & 31) >> 32));
  EXPECT(__funnelshift_r(a, b, a) == unsigned(pair >> (a & 31)));
  EXPECT(__funnelshift_lc(a, b, a) == unsigned(pair << min(a, 32U) >> 32));
  EXPECT(__funnelshift_rc(a, b, a) == unsigned(pair >> min(a, 32U)));
  EXPECT(__byte_perm(a, b, 0x5432) == unsigned(pair >> 16));
  EXPECT(min(int(a), b) == (a < b ? a : b) && max(int(a), int(b)) == (x < y ? y : x));
  EXPECT(llmin(x, y) == (x < y ? x : y) && ullmax(pair, a) == pair);

  int ones = 0, lowest = 0, highest = 0, second = -1;
  uint64_t reversed = 0;
  for (int bit = 0; bit < 64; ++bit) {
    if ((pair >> bit & 1) == 0) continue;
    if (++ones == 1) lowest = bit + 1;
    if (ones == 2 && bit < 32) second = bit;
    highest = bit + 1;
    reversed |= 1ULL << (63 - bit);
  }
  EXPECT(__popcll(pair) == ones && __popc(a) + __popc(b) == ones);
  EXPECT(__ffsll(pair) == lowest && __ffs(a) == (a == 0 ? 0 : lowest));
  EXPECT(__clzll(pair) == 64 - highest && __clz(b) == min(64 - highest, 32));
  EXPECT(__brevll(pair) == reversed && __brev(b) == unsigned(reversed));
  EXPECT(__fns(a, 0, 2) == unsigned(second));
}

template <class T>
__device__ int element(unsigned word, int index) {
  return T(word >> (8 * sizeof(T) * index));
}

template <class T, class Function>
__device__ unsigned each(unsigned a, unsigned b, Function function) {
  T results[4 / sizeof(T)];
  for (unsigned i = 0; i < 4 / sizeof(T); ++i) {
    results[i] = T(function(element<T>(a, i), element<T>(b, i)));
  }
  unsigned word;
  memcpy(&word, results, sizeof word);
  return word;
}

#define SIZED(call, T, limit, result)                              \
  EXPECT(call == each<T>(a, b, [](int x, [[maybe_unused]] int y) { \
           [[maybe_unused]] const int top = limit;                 \
           return result;                                          \
         }));
#define SIGNED(name, result, ...)                     \
  SIZED(name##2(__VA_ARGS__), int16_t, 32767, result) \
  SIZED(name##4(__VA_ARGS__), int8_t, 127, result)
#define UNSIGNED(name, result)                  \
  SIZED(name##2(a, b), uint16_t, 65535, result) \
  SIZED(name##4(a, b), uint8_t, 255, result)
#define BOTH(name, result) SIGNED(name##s, result, a, b) UNSIGNED(name##u, result)
#define ORDER(name, test) BOTH(__vset##name, int(test)) BOTH(__vcmp##name, -int(test))

__device__ void simd(unsigned a, unsigned b) {
  UNSIGNED(__vadd, x + y)
  UNSIGNED(__vsub, x - y)
  UNSIGNED(__vaddus, min(x + y, top))
  UNSIGNED(__vsubus, max(x - y, 0))
  UNSIGNED(__vhaddu, (x + y) / 2)
  UNSIGNED(__vseteq, int(x == y))
  UNSIGNED(__vsetne, int(x != y))
  UNSIGNED(__vcmpeq, -int(x == y))
  UNSIGNED(__vcmpne, -int(x != y))
  SIGNED(__vaddss, max(min(x + y, top), ~top), a, b)
  SIGNED(__vsubss, max(min(x - y, top), ~top), a, b)
  SIGNED(__vneg, -x, a)
  SIGNED(__vnegss, min(-x, top), a)
  SIGNED(__vabs, abs(x), a)
  SIGNED(__vabsss, min(abs(x), top), a)
  BOTH(__vavg, (x + y + (x + y < 0 ? -1 : 1)) / 2)
  BOTH(__vabsdiff, abs(x - y))
  BOTH(__vmin, min(x, y))
  BOTH(__vmax, max(x, y))
  ORDER(lt, x < y)
  ORDER(le, x <= y)
  ORDER(gt, x > y)
  ORDER(ge, x >= y)
}

template <class Left, class Right, class Function>
__device__ unsigned sum(unsigned a, unsigned b, Function function) {
  unsigned total = 0;
  for (unsigned i = 0; i < 4 / sizeof(Left); ++i) {
    total += function(element<Left>(a, i), element<Right>(b, i));
  }
  return total;
}

__device__ void sums(unsigned a, unsigned b) {
  const auto distance = [](int x, int y) { return abs(x - y); };
  const auto product = [](int x, int y) { return x * y; };
  EXPECT(__vsads2(a, b) == sum<int16_t, int16_t>(a, b, distance));
  EXPECT(__vsadu2(a, b) == sum<uint16_t, uint16_t>(a, b, distance));
  EXPECT(__vsads4(a, b) == sum<int8_t, int8_t>(a, b, distance));
  EXPECT(__vsadu4(a, b) == sum<uint8_t, uint8_t>(a, b, distance));
  EXPECT(__dp4a(a, b, 7U) == 7 + sum<uint8_t, uint8_t>(a, b, product));
  EXPECT(__dp4a(int(a), int(b), 7) == int(7 + sum<int8_t, int8_t>(a, b, product)));
  EXPECT(__dp2a_lo(a, b, 7U) == 7 + sum<uint16_t, uint8_t>(a, b, product));
  EXPECT(__dp2a_hi(int(a), int(b), 7) == int(7 + sum<int16_t, int8_t>(a, b >> 16, product)));
  EXPECT(__dp4a(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, a), 0) == 14 + 4 * int8_t(a));
}

__device__ void fused(unsigned a, unsigned b) {
  const int x = a, y = b;
  const unsigned c = 0x0100ff00;
  EXPECT(__vimax3_s32(x, y, -5) == max(max(x, y), -5) &&
         __vimin3_u32(a, b, c) == min(min(a, b), c));
  EXPECT(__viaddmin_s32_relu(x, y, 99) == max(min(int(a + b), 99), 0));
  EXPECT(__viaddmax_u32(a, b, c) == max(a + b, c) && __vimin_s32_relu(x, y) == max(min(x, y), 0));
  EXPECT(__vimax3_u16x2(a, b, c) == __vmaxu2(__vmaxu2(a, b), c));
  EXPECT(__vimin3_s16x2_relu(a, b, c) == __vmaxs2(__vmins2(__vmins2(a, b), c), 0));
  EXPECT(__viaddmax_s16x2(a, b, c) == __vmaxs2(__vadd2(a, b), c));
  bool high, low;
  EXPECT(__vibmax_s32(x, y, &low) == max(x, y) && low == (x >= y));
  EXPECT(__vibmin_u16x2(a, b, &high, &low) == __vminu2(a, b));
  EXPECT((high << 16 | low) == __vsetleu2(a, b));
}

__global__ void all_pairs() {
  const unsigned a = edges[threadIdx.x / kCount], b = edges[threadIdx.x % kCount];
  scalars(a, b);
  simd(a, b);
  sums(a, b);
  fused(a, b);
}

int main() {
  all_pairs<<<1, kCount * kCount>>>();
  return verdict();
}
