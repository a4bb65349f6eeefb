// Takes a second look at a token that is not JSON, for what people often put there: comments, and
// the words for NaN and infinity. Valid text never comes here, so it does not pay for this.
//
// All before the first comment is cut into tokens rightly, and only the first fault is reported. So
// it does not matter what the passes make of the quotes and brackets inside a comment.
#pragma once

#include "atoms.cuh"

namespace anywarp::json::detail {

__device__ inline bool starts_comment(const text& input, int64_t position) {
  const unsigned next = input.at(position + 1);
  return input.at(position) == '/' && (next == '/' || next == '*');
}

/// Up to eight letters as one number, with the first in the highest byte that is used.
template <int kSize>
__host__ __device__ constexpr uint64_t spell(const char (&letters)[kSize]) {
  static_assert(kSize - 1 <= 8);
  uint64_t word = 0;
  for (int i = 0; i < kSize - 1; ++i) word = word << 8 | static_cast<unsigned char>(letters[i]);
  return word;
}

/// A token that is a sign, if any, and then at most eight letters.
struct signed_word {
  __device__ signed_word(const text& input, int64_t position) : sign(input.at(position)) {
    if (sign != '-' && sign != '+') sign = 0;
    const int first = sign == 0 ? 0 : 1;
    for (length = first; length < first + 8; ++length) {
      const unsigned byte = input.at(position + length);
      if ((byte | 0x20) - 'a' >= 26) break;
      letters = letters << 8 | byte;
      lower_case = lower_case << 8 | byte | 0x20;
    }
  }

  /// Which of the three words that Python writes this is, or `none`.
  [[nodiscard]] __device__ cause as_python_writes() const {
    if (letters == spell("NaN") && sign == 0) return cause::not_a_number;
    if (letters != spell("Infinity") || sign == '+') return cause::none;
    return sign == '-' ? cause::negative_infinity : cause::infinity;
  }
  [[nodiscard]] __device__ bool is_non_finite() const {
    return lower_case == spell("nan") || lower_case == spell("inf") ||
           lower_case == spell("infinity");
  }

  unsigned sign;
  int length;
  uint64_t letters = 0;
  uint64_t lower_case = 0;
};

/// Gives a better cause than `atom_reader` did, or the value if `allow_nan` makes it one.
__device__ inline atom reconsider(atom refused, const text& input, int64_t position,
                                  bool allow_nan) {
  const signed_word word(input, position);
  const bool ends = is_delimiter(input.at(position + word.length));
  if (word.is_non_finite() && (ends || starts_comment(input, position + word.length))) {
    const cause which = word.as_python_writes();
    if (which == cause::none) return atom::refused(cause::misspelled_non_finite);
    if (!allow_nan) return {null_item, 0, which, remedy::allow_nan};
    if (!ends) return atom::refused(cause::comment, word.length);
    const uint64_t bits = which == cause::not_a_number ? kQuietNan
                          : which == cause::infinity   ? kInfinity
                                                       : kInfinity | kSign;
    return {real_item, bits, cause::none};
  }
  if (starts_comment(input, position + refused.sound_bytes())) {
    return atom::refused(cause::comment, refused.sound_bytes());
  }
  return refused;
}

}  // namespace anywarp::json::detail
