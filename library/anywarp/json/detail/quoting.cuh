// Finds what is escaped and what is inside a string, which depends on all the text before.
//
// That history comes down to two bits: whether a string is open, and whether the next byte is
// escaped. So a stretch of text is a function on four states, and a scan composes those.
#pragma once

#include "text.cuh"

namespace anywarp::json::detail {

/// The state between two words of 32 bytes.
struct quote_state {
  /// The longest escape whose first half a word needs to know of.
  static constexpr int kRemembered = 6;

  [[nodiscard]] __device__ bool in_string() const { return (bits & 1) != 0; }
  [[nodiscard]] __device__ unsigned escaped() const { return bits >> 1 & 1; }
  /// Which of the last bytes were the `u` of an escape. These have no effect on the next state.
  [[nodiscard]] __device__ unsigned recent_unicode() const { return bits >> 2; }

  unsigned bits;
};

/// A byte for each of the four states, with the state that it leads to.
struct quote_effect {
  static constexpr unsigned kNone = 0xffffffff;

  [[nodiscard]] __device__ quote_state operator()(quote_state state) const {
    return table == kNone ? state : quote_state{table >> 8 * (state.bits & 3) & 0xff};
  }

  unsigned table = kNone;
};

struct join_quote_effects {
  __device__ quote_effect operator()(quote_effect first, quote_effect second) const {
    if (first.table == quote_effect::kNone) return second;
    if (second.table == quote_effect::kNone) return first;
    const unsigned states = first.table & 0x03030303;
    return {__byte_perm(second.table, 0, __byte_perm(states | states >> 4, 0, 0x4420))};
  }
};

/// The backslashes that escape the byte after them: every second one of a run.
__device__ inline unsigned find_escapers(unsigned backslashes, unsigned first_is_escaped) {
  constexpr unsigned kEven = 0x55555555;
  const unsigned runs = backslashes & ~first_is_escaped;
  // Adding a run's first bit clears the run.
  const unsigned from_even = runs & ~(runs + (runs & ~(runs << 1) & kEven));
  return (from_even & kEven) | (runs & ~from_even & ~kEven);
}

struct quoting {
  __device__ quoting(const text& input, int64_t position, const bit_planes& bytes)
      : backslashes(bytes.equal('\\')),
        quotes(bytes.equal('"')),
        letters_u(bytes.equal('u')),
        record_ends(input.lines ? bytes.equal('\n') : 0) {
    if (input.end >= position && input.end < position + kWarp) {
      record_ends |= 1U << (input.end - position);
    }
  }

  [[nodiscard]] __device__ quote_effect effect() const {
    // The end of a record also ends a string, so a bad record leaves the next one alone.
    const unsigned counted = record_ends == 0 ? kAllLanes : ~low_bits(highest_bit(record_ends));
    unsigned table = 0;
#pragma unroll
    for (unsigned first = 0; first < 2; ++first) {
      const unsigned escapers = find_escapers(backslashes, first);
      const unsigned escaped = escapers << 1 | first;
      const unsigned from_outside =
          (__popc(quotes & ~escaped & counted) & 1) | escapers >> 31 << 1 |
          (escaped & letters_u) >> (kWarp - quote_state::kRemembered) << 2;
      const unsigned from_inside = from_outside ^ (record_ends == 0 ? 1 : 0);
      table |= (from_outside | from_inside << 8) << 16 * first;
    }
    return {table};
  }

  unsigned backslashes;
  unsigned quotes;
  unsigned letters_u;
  unsigned record_ends;
};

/// A word's strings, once its state is known.
struct string_masks {
  __device__ string_masks(const quoting& word, quote_state state)
      : escapers(find_escapers(word.backslashes, state.escaped())),
        escaped(escapers << 1 | state.escaped()),
        quotes(word.quotes & ~escaped),
        inside(quotes) {
#pragma unroll
    for (int shift = 1; shift < kWarp; shift *= 2) inside ^= inside << shift;
    if (state.in_string()) inside = ~inside;
    for (unsigned rest = word.record_ends & inside; rest != 0; rest = word.record_ends & inside) {
      cut_off |= rest & -rest;
      inside ^= rest | -rest;
    }
  }

  [[nodiscard]] __device__ unsigned starts() const { return quotes & inside; }
  [[nodiscard]] __device__ unsigned content() const { return inside & ~quotes; }

  unsigned escapers;
  unsigned escaped;
  unsigned quotes;
  unsigned inside;  // with the opening quotes, without the closing ones
  unsigned cut_off = 0;
};

}  // namespace anywarp::json::detail
