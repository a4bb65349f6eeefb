// Checks, measures and decodes the escapes in strings. An escape belongs to the thread that has the
// byte after its backslash, and each half of a surrogate pair gives two of the four bytes.
#pragma once

#include "../error.cuh"
#include "quoting.cuh"

namespace anywarp::json::detail {

/// The four hexadecimal digits after a `u`, or -1.
__device__ inline int code_after(const text& input, int64_t u) {
  int code = 0;
#pragma unroll
  for (int i = 1; i <= 4; ++i) {
    const unsigned byte = input.at(u + i);
    const unsigned letter = (byte | 0x20) - 'a';
    code = code * 16 | (byte - '0' < 10 ? static_cast<int>(byte - '0')
                        : letter < 6    ? static_cast<int>(letter + 10)
                                        : -1);
  }
  return code < 0 ? -1 : code;
}

__device__ inline bool is_high_surrogate(int code) { return code >> 10 == 0x36; }
__device__ inline bool is_low_surrogate(int code) { return code >> 10 == 0x37; }

constexpr int kUnicodeEscape = 6;

struct escapes {
  __device__ escapes(const bit_planes& bytes, const quoting& word, const string_masks& strings,
                     quote_state state) {
    const unsigned escaped = strings.escaped & strings.content();
    unicode = escaped & word.letters_u;
    letters = escaped & (bytes.equal('b') | bytes.equal('f') | bytes.equal('n') | bytes.equal('r') |
                         bytes.equal('t'));
    invalid = escaped & ~(unicode | letters | word.backslashes | word.quotes | bytes.equal('/'));
    const unsigned earlier = state.recent_unicode() << (kWarp - quote_state::kRemembered);
    const auto after_u = [&](int distance) { return __funnelshift_l(earlier, unicode, distance); };
    follows_unicode = after_u(kUnicodeEscape);
    output = strings.content() & ~strings.escapers &
             (~(after_u(1) | after_u(2) | after_u(3) | after_u(4)) | unicode | letters);
  }

  /// Calls `report(bit, cause)` for each bad one.
  template <class Report>
  __device__ void check(const text& input, int64_t position, Report report) const {
    for (unsigned rest = unicode | invalid; rest != 0; rest &= rest - 1) {
      const int bit = lowest_bit(rest);
      const int64_t u = position + bit;
      const int code = has_bit(invalid, bit) ? -1 : code_after(input, u);
      bool paired = true;
      if (is_high_surrogate(code)) {
        paired = input.at(u + kUnicodeEscape - 1) == '\\' && input.at(u + kUnicodeEscape) == 'u' &&
                 is_low_surrogate(code_after(input, u + kUnicodeEscape));
      } else if (is_low_surrogate(code)) {
        paired = has_bit(follows_unicode, bit) &&
                 is_high_surrogate(code_after(input, u - kUnicodeEscape));
      }
      if (code < 0 || !paired)
        report(bit, code < 0 ? cause::invalid_escape : cause::lone_surrogate);
    }
  }

  unsigned unicode;
  unsigned letters;
  unsigned invalid;
  unsigned follows_unicode;
  unsigned output;  // gives at least one byte of the unescaped string
};

/// Which bytes of a word give a first, a second and a third byte of the unescaped strings.
struct output_masks {
  [[nodiscard]] __device__ int count(unsigned among = kAllLanes) const {
    return __popc(first & among) + __popc(second & among) + __popc(third & among);
  }

  unsigned first;
  unsigned second;
  unsigned third;
};

__device__ inline output_masks measure_output(const text& input, int64_t position,
                                              const escapes& found) {
  output_masks output{found.output, 0, 0};
  for (unsigned rest = found.unicode; rest != 0; rest &= rest - 1) {
    const int code = code_after(input, position + lowest_bit(rest));
    if (code >= 0x80) output.second |= rest & -rest;
    if (code >= 0x800 && code >> 11 != 0x1b) output.third |= rest & -rest;
  }
  return output;
}

/// Writes what the escape whose letter is at that position stands for.
__device__ inline void decode_escape(const text& input, int64_t position, char* to) {
  const auto tail = [](int bits) { return static_cast<char>(0x80 | (bits & 0x3f)); };
  const unsigned letter = input.bytes[position];
  if (letter != 'u') {
    to[0] = letter == 'b'   ? '\b'
            : letter == 'f' ? '\f'
            : letter == 'n' ? '\n'
            : letter == 'r' ? '\r'
                            : '\t';
    return;
  }
  const int code = code_after(input, position);
  if (code < 0x80) {
    to[0] = static_cast<char>(code);
  } else if (code < 0x800) {
    to[0] = static_cast<char>(0xc0 | code >> 6);
    to[1] = tail(code);
  } else if (is_high_surrogate(code)) {
    const int upper = (code & 0x3ff) + 0x40;
    to[0] = static_cast<char>(0xf0 | upper >> 8);
    to[1] = tail(upper >> 2);
  } else if (is_low_surrogate(code)) {
    to[0] = tail((code_after(input, position - kUnicodeEscape) & 3) << 4 | (code >> 6 & 15));
    to[1] = tail(code);
  } else {
    to[0] = static_cast<char>(0xe0 | code >> 12);
    to[1] = tail(code >> 6);
    to[2] = tail(code);
  }
}

/// For a whole warp, whose lane k has the word after lane k - 1. `place` is where the lane's output
/// starts. The lanes copy each word together, so their stores are next to each other.
__device__ inline void unescape_words(const text& input, int64_t position, const escapes& found,
                                      const output_masks& output, char* to, int place) {
  if (!__any_sync(kAllLanes, output.first != 0)) return;
  const int lane = lane_in_warp();
  const unsigned before = low_bits(lane);
  const unsigned decoded = found.unicode | found.letters;
  const unsigned with_escapes = __ballot_sync(kAllLanes, decoded != 0);
  const unsigned char* from = input.bytes + position - lane * kWarp + lane;
#pragma unroll 4
  for (int owner = 0; owner < kWarp; ++owner) {
    unsigned copied = __shfl_sync(kAllLanes, output.first, owner);
    int own_place = __shfl_sync(kAllLanes, place, owner) + __popc(copied & before);
    if (has_bit(with_escapes, owner)) {
      copied &= ~__shfl_sync(kAllLanes, decoded, owner);
      own_place += __popc(__shfl_sync(kAllLanes, output.second, owner) & before) +
                   __popc(__shfl_sync(kAllLanes, output.third, owner) & before);
    }
    if (has_bit(copied, lane)) to[own_place] = static_cast<char>(__ldg(from + owner * kWarp));
  }
  for (unsigned rest = decoded; rest != 0; rest &= rest - 1) {
    const int bit = lowest_bit(rest);
    decode_escape(input, position + bit, to + place + output.count(low_bits(bit)));
  }
}

}  // namespace anywarp::json::detail
