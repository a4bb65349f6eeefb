// What a word of text holds, and the scans that tell it where in the document that goes.
#pragma once

#include "../../detail/look_back.cuh"
#include "../value.cuh"
#include "escapes.cuh"

namespace anywarp::json::detail {

/// What a stretch of text adds to the tape.
template <class Count>
struct tally {
  Count items = 0;
  Count strings = 0;
  Count characters = 0;
  Count lines = 0;
  unsigned pending = no_separator;  // the first separator after the last item
};

__device__ inline unsigned join_pending(unsigned first, bool second_has_items, unsigned second) {
  return second_has_items || first == no_separator ? second : first;
}

/// A tile's tally in two words, for cheap scans.
class packed_tally {
 public:
  packed_tally() = default;
  __device__ explicit packed_tally(const tally<int>& from)
      : tokens_(from.items | from.strings << kBits | from.pending << 2 * kBits),
        text_(from.characters | from.lines << 16) {}

  template <class Count = int>
  [[nodiscard]] __device__ tally<Count> unpack() const {
    return {static_cast<Count>(tokens_ & kMask), static_cast<Count>(tokens_ >> kBits & kMask),
            static_cast<Count>(text_ & 0xffff), static_cast<Count>(text_ >> 16), pending()};
  }

  __device__ packed_tally then(packed_tally next) const {
    const unsigned left = join_pending(pending(), (next.tokens_ & kMask) != 0, next.pending());
    next.tokens_ = ((tokens_ + next.tokens_) & low_bits(2 * kBits)) | left << 2 * kBits;
    next.text_ += text_;
    return next;
  }

 private:
  static constexpr int kBits = 14;
  static constexpr unsigned kMask = (1 << kBits) - 1;
  static_assert(kTileBytes <= kMask);

  [[nodiscard]] __device__ unsigned pending() const { return tokens_ >> 2 * kBits; }

  unsigned tokens_ = 0;
  unsigned text_ = 0;
};

struct join_tallies {
  __device__ packed_tally operator()(packed_tally a, packed_tally b) const { return a.then(b); }
  __device__ tally<int64_t> operator()(const tally<int64_t>& a, const tally<int64_t>& b) const {
    return {a.items + b.items, a.strings + b.strings, a.characters + b.characters,
            a.lines + b.lines, join_pending(a.pending, b.items != 0, b.pending)};
  }
};

/// All that the text before a tile means to it.
struct tile_start {
  tally<int64_t> before;
  quote_state quotes;
};

/// The masks of one thread's 32 bytes.
struct token_word {
  __device__ token_word(const text& input, int64_t position, const bit_planes& bytes,
                        const quoting& word, quote_state state, bool with_values)
      : strings(word, state), escaped(bytes, word, strings, state), record_ends(word.record_ends) {
    const unsigned outside = ~(strings.inside | strings.quotes);
    commas = bytes.equal(',') & outside;
    separators = commas | (bytes.equal(':') & outside);
    const unsigned brackets = bytes.equal('{', 0xdf) | bytes.equal('}', 0xdf);
    const unsigned blank =
        bytes.equal(' ') | bytes.equal('\n') | bytes.equal('\r') | bytes.equal('\t');
    const unsigned atoms = outside & ~(separators | brackets | blank);
    const unsigned continued = (atoms & 1) != 0 && !is_delimiter(input.at(position - 1)) ? 1 : 0;
    items =
        (atoms & ~(atoms << 1 | continued)) | (brackets & outside) | strings.starts() | record_ends;
    if (with_values) output = measure_output(input, position, escaped);
  }

  [[nodiscard]] __device__ separator separator_at(int bit) const {
    return has_bit(commas, bit) ? comma : colon;
  }

  [[nodiscard]] __device__ packed_tally count() const {
    const unsigned late = separators & ~low_bits(highest_bit(items));
    return packed_tally({__popc(items), __popc(strings.starts()), output.count(),
                         __popc(record_ends),
                         late == 0 ? no_separator : separator_at(lowest_bit(late))});
  }

  string_masks strings;
  escapes escaped;
  output_masks output{};
  unsigned record_ends;
  unsigned commas;
  unsigned separators;
  unsigned items;  // where each starts
};

/// Lives in shared memory. The whole block calls each function once.
class tile_scans {
 public:
  /// Of the words before the thread's.
  __device__ quote_effect quotes_before(const quoting& word, quote_effect& total) {
    quote_effect before;
    block_scan<quote_effect>(quotes_).ExclusiveScan(word.effect(), before, quote_effect{},
                                                    join_quote_effects{}, total);
    return before;
  }
  __device__ tally<int> tally_before(const token_word& word, packed_tally& total) {
    packed_tally before;
    block_scan<packed_tally>(tallies_).ExclusiveScan(word.count(), before, packed_tally{},
                                                     join_tallies{}, total);
    return before.unpack();
  }

 private:
  block_scan<quote_effect>::TempStorage quotes_;
  block_scan<packed_tally>::TempStorage tallies_;
};

/// A thread's word in a tile that has been surveyed.
struct placed_word {
  __device__ placed_word(const text& input, int64_t tile, const tile_start& start, bool with_values,
                         tile_scans& scans)
      : position(tile * kTileBytes + thread_in_block() * kWarp),
        bytes(input, position),
        tokens(find_tokens(input, start, with_values, scans)),
        before(scans.tally_before(tokens, total)) {
    before.pending = join_pending(start.before.pending, before.items != 0, before.pending);
  }

  int64_t position;
  bit_planes bytes;
  token_word tokens;
  packed_tally total;
  tally<int> before;  // within the tile, except for the separator

 private:
  __device__ token_word find_tokens(const text& input, const tile_start& start, bool with_values,
                                    tile_scans& scans) const {
    const quoting word(input, position, bytes);
    quote_effect unused;
    const quote_state state = scans.quotes_before(word, unused)(start.quotes);
    return {input, position, bytes, word, state, with_values};
  }
};

}  // namespace anywarp::json::detail
