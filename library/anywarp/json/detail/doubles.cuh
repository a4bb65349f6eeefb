// Rounds a decimal number to the nearest double, and returns its bits.
//
// The method is Eisel and Lemire's ("Number Parsing at a Gigabyte per Second", 2021), which is
// exact for up to 19 digits (Mushtak and Lemire, 2023). Their library, fast_float, does not serve:
// nvcc refuses version 3.9 for a device, and compiles 8.1 without its tables.
#pragma once

#include <array>
#include <vector>

#include "../../detail/basics.cuh"

namespace anywarp::json::detail {

using std::uint64_t;

constexpr int kLeastPower = -342;
constexpr int kGreatestPower = 308;
constexpr int kExactDigits = 19;
constexpr int kFractionBits = 52;
constexpr uint64_t kInfinity = uint64_t{0x7ff} << kFractionBits;
constexpr uint64_t kQuietNan = kInfinity | uint64_t{1} << (kFractionBits - 1);
constexpr uint64_t kSign = uint64_t{1} << 63;

/// The first 128 bits of a power of five.
struct alignas(16) power_of_five {
  uint64_t high;
  uint64_t low;
};

/// From kLeastPower to kGreatestPower.
inline std::vector<power_of_five> make_powers_of_five() {
  using number = std::array<std::uint32_t, 32>;  // the lowest word first
  const auto first_bits = [](const number& words) {
    int top = 32 * static_cast<int>(words.size()) - 1;
    const auto bit = [&](int at) -> uint64_t { return at < 0 ? 0 : words[at / 32] >> at % 32 & 1; };
    while (bit(top) == 0) --top;
    power_of_five bits{};
    for (int i = 0; i < 64; ++i) {
      bits = {bits.high << 1 | bit(top - i), bits.low << 1 | bit(top - 64 - i)};
    }
    return bits;
  };
  std::vector<power_of_five> powers(kGreatestPower - kLeastPower + 1);
  number rising{1};
  for (int power = 0; power <= kGreatestPower; ++power) {
    powers[power - kLeastPower] = first_bits(rising);
    uint64_t carry = 0;
    for (std::uint32_t& word : rising) {
      carry = (carry >> 32) + uint64_t{word} * 5;
      word = static_cast<std::uint32_t>(carry);
    }
  }
  number falling{};
  falling.back() = 1U << 31;
  for (int power = -1; power >= kLeastPower; --power) {
    uint64_t rest = 0;
    for (auto word = falling.rbegin(); word != falling.rend(); ++word) {
      rest = rest % 5 << 32 | *word;
      *word = static_cast<std::uint32_t>(rest / 5);
    }
    powers[power - kLeastPower] = first_bits(falling);
    // While 5^-power fits 64 bits, a quotient can be exact, and must not come out just below.
    if (power >= -27) ++powers[power - kLeastPower].low;
  }
  return powers;
}

/// digits * 10^power
__device__ inline uint64_t nearest_double(uint64_t digits, int power, const power_of_five* powers) {
  if (digits == 0 || power < kLeastPower) return 0;
  if (power > kGreatestPower) return kInfinity;
  const int leading = __clzll(static_cast<long long>(digits));
  digits <<= leading;
  const power_of_five five = powers[power - kLeastPower];
  uint64_t high = __umul64hi(digits, five.high);
  uint64_t low = digits * five.high;
  constexpr int kSpareBits = 9;
  if ((~high & ((1 << kSpareBits) - 1)) == 0) {
    const uint64_t more = __umul64hi(digits, five.low);
    low += more;
    if (low < more) ++high;
  }
  const int top = static_cast<int>(high >> 63);
  uint64_t halves = high >> (kSpareBits + top);  // of the last place
  constexpr int kLog2Of10 = 217706;              // times 2^16
  int exponent = (kLog2Of10 * power >> 16) + 63 + top - leading + 1023;
  if (exponent <= 0) {
    halves = exponent <= -63 ? 0 : halves >> (1 - exponent);
    exponent = 1;
  } else if (low <= 1 && power >= -4 && power <= 23 && halves % 4 == 1 &&
             halves << (kSpareBits + top) == high) {
    --halves;  // Exactly between two doubles, of which the lower is even.
  }
  // The leading one adds to the exponent, and so does a carry from rounding.
  const uint64_t bits = (static_cast<uint64_t>(exponent - 1) << kFractionBits) + (halves + 1) / 2;
  return bits < kInfinity ? bits : kInfinity;
}

/// The exact decimal digits of the point between a double and the next.
class halfway_point {
 public:
  __device__ explicit halfway_point(uint64_t bits) {
    const int field = static_cast<int>(bits >> kFractionBits);
    const uint64_t fraction = bits & ((uint64_t{1} << kFractionBits) - 1);
    const uint64_t odd = 2 * (field == 0 ? fraction : fraction | uint64_t{1} << kFractionBits) + 1;
    const int twos = max(field, 1) - 1076;
    append(odd);
    // A negative power of two is a power of five over one of ten.
    for (int left = abs(twos); left > 0; left -= kFactorsAtOnce) {
      unsigned factor = 1;
      for (int i = 0; i < min(left, kFactorsAtOnce); ++i) factor *= twos < 0 ? 5 : 2;
      uint64_t carry = 0;
      for (int i = 0; i < size_; ++i) {
        carry += uint64_t{groups_[i]} * factor;
        groups_[i] = carry % kGroup;
        carry /= kGroup;
      }
      append(carry);
    }
    power_ = min(twos, 0);
  }

  /// No digit has a greater power than this.
  [[nodiscard]] __device__ int highest_power() const { return power_ + size_ * kGroupDigits - 1; }
  [[nodiscard]] __device__ int lowest_power() const { return power_; }
  [[nodiscard]] __device__ unsigned digit(int power) const {
    if (power < power_ || power > highest_power()) return 0;
    unsigned group = groups_[(power - power_) / kGroupDigits];
    for (int i = (power - power_) % kGroupDigits; i > 0; --i) group /= 10;
    return group % 10;
  }

 private:
  static constexpr int kGroupDigits = 9;
  static constexpr unsigned kGroup = 1000000000;
  static constexpr int kFactorsAtOnce = 13;
  static constexpr int kMostDigits = 768;

  __device__ void append(uint64_t number) {
    for (; number != 0; number /= kGroup) groups_[size_++] = number % kGroup;
  }

  unsigned groups_[kMostDigits / kGroupDigits + 1];
  int size_ = 0;
  int power_;
};

/// The digits of a number's text, on both sides of its point.
struct decimal {
  [[nodiscard]] __device__ int highest_power() const { return exponent + whole - 1; }
  [[nodiscard]] __device__ int lowest_power() const { return exponent - fractional; }
  [[nodiscard]] __device__ unsigned digit(int power) const {
    const int place = highest_power() - power;
    if (place < 0 || power < lowest_power()) return 0;
    return first[place < whole ? place : place + 1] - '0';
  }

  const unsigned char* first;
  int whole;
  int fractional;
  int exponent;
};

/// For any number of digits. The first 19 decide nearly always.
inline __device__ __noinline__ uint64_t nearest_double(decimal number,
                                                       const power_of_five* powers) {
  int top = number.highest_power();
  while (top > number.lowest_power() && number.digit(top) == 0) --top;
  const int last = max(top - kExactDigits + 1, number.lowest_power());
  uint64_t digits = 0;
  for (int power = top; power >= last; --power) digits = 10 * digits + number.digit(power);
  const uint64_t below = nearest_double(digits, last, powers);
  if (last == number.lowest_power() || below == nearest_double(digits + 1, last, powers))
    return below;

  const halfway_point halfway(below);
  const int lowest = min(number.lowest_power(), halfway.lowest_power());
  for (int power = max(top, halfway.highest_power()); power >= lowest; --power) {
    const unsigned ours = number.digit(power);
    const unsigned theirs = halfway.digit(power);
    if (ours != theirs) return ours > theirs ? below + 1 : below;
  }
  return below + below % 2;
}

}  // namespace anywarp::json::detail
