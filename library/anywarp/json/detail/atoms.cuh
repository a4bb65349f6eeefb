// Reads one number or literal.
#pragma once

#include "../error.cuh"
#include "../value.cuh"
#include "doubles.cuh"
#include "text.cuh"

namespace anywarp::json::detail {

struct atom {
  __device__ static atom refused(cause why, int sound_bytes = 0) {
    return {null_item, static_cast<uint64_t>(sound_bytes), why};
  }
  /// Of a refused atom: the length of a whole value that it starts with, or 0.
  [[nodiscard]] __device__ int sound_bytes() const { return static_cast<int>(bits); }

  item type;
  uint64_t bits;
  cause fault;
  remedy cure = remedy::none;
};

struct number_rules {
  const power_of_five* powers;
  bool big_integers_as_doubles;
  bool allow_nan;
};

class atom_reader {
 public:
  __device__ atom_reader(const text& input, int64_t position)
      : bytes_(input.bytes + position),
        size_(static_cast<int>(min(input.end - position, int64_t{kLongestNumber + 1}))),
        byte_(bytes_[0]) {}

  /// Without `kValues`, a number is only converted if that decides whether it is in range.
  template <bool kValues>
  __device__ atom read(const number_rules& rules) {
    if (byte_ == '-' || at_digit()) return number<kValues>(rules);
    if (byte_ == 0xef && size_ >= 3 && bytes_[1] == 0xbb && bytes_[2] == 0xbf)
      return atom::refused(cause::byte_order_mark);
    // In the order of the bytes in memory.
    constexpr uint64_t kTrue = 0x65757274;
    constexpr uint64_t kFalse = 0x65736c6166;
    constexpr uint64_t kNull = 0x6c6c756e;
    const uint64_t expected = byte_ == 't' ? kTrue : byte_ == 'f' ? kFalse : kNull;
    uint64_t rest = expected;
    for (; rest != 0 && byte_ == (rest & 0xff); rest >>= 8) advance();
    if (rest != 0 || !is_delimiter(byte_)) {
      return atom::refused(cause::invalid_token, rest == 0 ? place_ : 0);
    }
    return {expected == kNull ? null_item : boolean_item, expected == kTrue ? 1U : 0U, cause::none};
  }

 private:
  __device__ void advance() { byte_ = ++place_ < size_ ? bytes_[place_] : ' '; }
  [[nodiscard]] __device__ bool at_digit() const { return byte_ - '0' < 10; }
  __device__ bool accept(unsigned byte) {
    if (byte_ != byte) return false;
    advance();
    return true;
  }

  /// Returns how many there were. The sum may wrap.
  __device__ int take_digits(uint64_t& sum) {
    const int first = place_;
    for (; at_digit(); advance()) sum = 10 * sum + (byte_ - '0');
    return place_ - first;
  }

  template <bool kValues>
  __device__ atom number(const number_rules& rules) {
    const bool negative = accept('-');
    const unsigned leading = byte_;
    uint64_t digits = 0;
    decimal parts{bytes_ + place_, 0, 0, 0};
    parts.whole = take_digits(digits);
    bool sound = parts.whole == 1 || (parts.whole > 1 && leading != '0');
    const int whole_end = place_;
    if (accept('.')) {
      parts.fractional = take_digits(digits);
      sound = sound && parts.fractional > 0;
    }
    if ((byte_ | 0x20) == 'e') {
      advance();
      const bool small = byte_ == '-';
      if (small || byte_ == '+') advance();
      sound = sound && at_digit();
      constexpr int kBeyondAnyDouble = 10 * kLongestNumber;
      for (; at_digit(); advance()) {
        parts.exponent = min(10 * parts.exponent + static_cast<int>(byte_ - '0'), kBeyondAnyDouble);
      }
      if (small) parts.exponent = -parts.exponent;
    }
    if (place_ > kLongestNumber) return atom::refused(cause::number_too_long);
    if (!sound || !is_delimiter(byte_)) {
      return atom::refused(cause::invalid_number, sound ? place_ : 0);
    }

    if (place_ == whole_end) {
      if (parts.whole < kExactDigits)
        return {int64_item, negative ? 0 - digits : digits, cause::none};
      // With 20 digits and a leading 1, a sum that wrapped is small.
      const bool exact = parts.whole == kExactDigits ||
                         (parts.whole == kExactDigits + 1 && leading == '1' && digits >= kSign);
      if (exact && !negative)
        return {digits < kSign ? int64_item : uint64_item, digits, cause::none};
      if (exact && digits <= kSign) return {int64_item, 0 - digits, cause::none};
      if (!rules.big_integers_as_doubles) {
        const bool fits_double = parts.highest_power() < kGreatestPower;
        return {null_item, 0, cause::number_out_of_range,
                fits_double ? remedy::big_integers_as_doubles : remedy::none};
      }
    }
    if (!kValues && parts.highest_power() < kGreatestPower) return {real_item, 0, cause::none};
    const uint64_t bits = kValues && parts.whole + parts.fractional <= kExactDigits
                              ? nearest_double(digits, parts.lowest_power(), rules.powers)
                              : nearest_double(parts, rules.powers);
    if (bits == kInfinity) return atom::refused(cause::number_out_of_range);
    return {real_item, negative ? bits | kSign : bits, cause::none};
  }

  const unsigned char* bytes_;
  int size_;
  unsigned byte_;
  int place_ = 0;
};

}  // namespace anywarp::json::detail
