// The intrinsics that name a rounding mode, bit for bit against the host's FPU in that mode.
#include <cfenv>
#include "harness.h"

namespace {

constexpr int kCount = 4096;
constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
constexpr const char* kSuffixes[] = {"rn", "rz", "ru", "rd"};
int failures = 0;

template <class T>
struct EachMode {
  T in[4];
};

template <class In, class Device, class Host>
void compare(const char* name, const std::vector<Arguments<In>>& all, Device device, Host host) {
  using Out = decltype(host(In{}, In{}, In{}));
  const auto results = on_device<EachMode<Out>>(all, device);
  for (int mode = 0; mode < 4; ++mode) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      // Volatile keeps the operation between the changes of mode.
      const volatile In x = all[i].x, y = all[i].y, z = all[i].z;
      std::fesetround(kModes[mode]);
      const volatile Out want = host(x, y, z);
      std::fesetround(FE_TONEAREST);
      if (identical<Out>(results[i].in[mode], want)) continue;
      using Real = long double;
      std::printf("FAIL %s_%s(%La, %La, %La) gave %La, not %La\n", name, kSuffixes[mode], Real(x),
                  Real(y), Real(z), Real(results[i].in[mode]), Real(want));
      ++failures;
      break;
    }
  }
}

#define COMPARE(In, Out, all, name, arguments, want)                                               \
  compare(                                                                                         \
      #name, all,                                                                                  \
      [] __device__(Arguments<In> a) {                                                             \
        [[maybe_unused]] const In x = a.x, y = a.y, z = a.z;                                       \
        return EachMode<Out>{                                                                      \
            {name##_rn arguments, name##_rz arguments, name##_ru arguments, name##_rd arguments}}; \
      },                                                                                           \
      [](In x, [[maybe_unused]] In y, [[maybe_unused]] In z) { return static_cast<Out>(want); })

/// Rounds in the current mode, then saturates. What a NaN gives depends on both widths.
template <class Integer, class T>
Integer saturated(T x) {
  using Limits = std::numeric_limits<Integer>;
  if (x != x) {
    return sizeof(T) == 4 && sizeof(Integer) == 4 ? 0 : Integer(1ULL << (8 * sizeof(Integer) - 1));
  }
  const long double whole = rintl(x);
  if (whole >= ldexpl(1, Limits::digits)) return Limits::max();
  return whole < Limits::min() ? Limits::min() : static_cast<Integer>(whole);
}

/// Clang's direct conversion of an unsigned zero gives -0 when it rounds down.
long double exact(unsigned long long n) {
  const volatile long double wide = n;
  return wide;
}

/// Integers of every length, half of them with few bits set, which makes ties.
template <class Integer>
std::vector<Arguments<Integer>> make_integers() {
  using Limits = std::numeric_limits<Integer>;
  std::mt19937_64 random(1);
  std::vector<Arguments<Integer>> all = {{0}, {Limits::min()}, {Limits::max()}};
  for (int i = 0; i < kCount; ++i) {
    std::uint64_t bits = random();
    for (int thinning = i % 2 * 3; thinning > 0; --thinning) bits &= random();
    bits >>= random() % 64;
    all.push_back({static_cast<Integer>(i % 4 < 2 ? bits : ~bits)});
  }
  return all;
}

}  // namespace

#define ARITHMETIC(T, all, letter, fma_name)               \
  COMPARE(T, T, all, __##letter##add, (x, y), x + y);      \
  COMPARE(T, T, all, __##letter##sub, (x, y), x - y);      \
  COMPARE(T, T, all, __##letter##mul, (x, y), (x * y));    \
  COMPARE(T, T, all, __##letter##div, (x, y), x / y);      \
  COMPARE(T, T, all, __##letter##rcp, (x), 1 / x);         \
  COMPARE(T, T, all, __##letter##sqrt, (x), std::sqrt(x)); \
  COMPARE(T, T, all, fma_name, (x, y, z), std::fma(x, y, z))

#define CONVERSIONS(Integer, name)                                                \
  COMPARE(float, Integer, floats, __float2##name, (x), saturated<Integer>(x));    \
  COMPARE(double, Integer, doubles, __double2##name, (x), saturated<Integer>(x)); \
  COMPARE(Integer, float, make_integers<Integer>(), __##name##2float, (x), x)

int main() {
  using Long = long long;
  using UnsignedLong = unsigned long long;
  const auto floats = make_arguments<float>({}, kCount, 1);
  const auto doubles = make_arguments<double>({}, kCount, 1);

  ARITHMETIC(float, floats, f, __fmaf);
  ARITHMETIC(double, doubles, d, __fma);
  COMPARE(float, float, floats, __fmaf_ieee, (x, y, z), std::fma(x, y, z));
  CONVERSIONS(int, int);
  CONVERSIONS(unsigned, uint);
  CONVERSIONS(Long, ll);
  CONVERSIONS(UnsignedLong, ull);
  COMPARE(Long, double, make_integers<Long>(), __ll2double, (x), x);
  COMPARE(UnsignedLong, double, make_integers<UnsignedLong>(), __ull2double, (x), exact(x));
  COMPARE(double, float, doubles, __double2float, (x), x);

  if (failures == 0) std::puts("PASS");
  return failures != 0;
}
