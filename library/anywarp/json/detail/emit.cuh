// The second pass over the text: checks all that needs no nesting, and writes the tape.
#pragma once

#include "../document.cuh"
#include "faults.cuh"
#include "near_misses.cuh"
#include "tokens.cuh"
#include "utf8.cuh"

namespace anywarp::json::detail {

/// Where a line starts, in the text and on the tape.
struct line_starts {
  int64_t* positions;
  int64_t* items;
};

struct emit_target {
  tape to;
  tape_sizes room;
  line_starts lines;
  fault_log faults;
  number_rules numbers;
};

/// The first item on the tape is an `end_of_record` that is not in the text.
constexpr int kFirstItem = 1;

__host__ __device__ inline bool fits(const tally<int64_t>& sizes, const tape_sizes& room,
                                     bool with_values) {
  return kFirstItem + sizes.items <= room.items &&
         (!with_values || (sizes.strings <= room.strings && sizes.characters <= room.characters));
}

/// A tile's items in shared memory, so that each can go to a thread of its own.
class item_list {
 public:
  struct entry {
    int place;  // in the tile
    unsigned separator;
  };

  __device__ void set(int index, entry item) {
    entries_[padded(index)] = item.place | item.separator << kPlaceBits;
  }
  [[nodiscard]] __device__ entry operator[](int index) const {
    const unsigned packed = entries_[padded(index)];
    return {static_cast<int>(packed % kTileBytes), packed >> kPlaceBits};
  }

 private:
  static constexpr int kPlaceBits = 13;
  static_assert(1 << kPlaceBits == kTileBytes);

  /// Where every byte is an item, the lanes would all write to two banks.
  __device__ static int padded(int index) { return index + index / kWarp * 2; }

  unsigned short entries_[kTileBytes + 2 * kThreads];
};

/// Returns the separators that follow another.
__device__ inline unsigned list_items(const placed_word& word, item_list& list) {
  const token_word& tokens = word.tokens;
  // A carry from a separator runs up to the next token.
  const unsigned all = tokens.items | tokens.separators;
  const auto next_after = [&](unsigned from, bool from_before) {
    return ((from << 1 | (from_before ? 1 : 0)) + ~all) & all;
  };
  const unsigned pending = word.before.pending;
  const unsigned repeated =
      next_after(tokens.separators, pending != no_separator) & tokens.separators;
  const auto items_after = [&](unsigned from, separator which) {
    return (((from & ~repeated) << 1 | (pending == which ? 1 : 0)) + ~tokens.items) & tokens.items;
  };
  const unsigned after_comma = items_after(tokens.commas, comma);
  const unsigned after_colon = items_after(tokens.separators ^ tokens.commas, colon);
  int index = word.before.items;
  for (unsigned rest = tokens.items; rest != 0; rest &= rest - 1) {
    const int bit = lowest_bit(rest);
    list.set(index++, {thread_in_block() * kWarp + bit,
                       (after_comma >> bit & 1) * comma + (after_colon >> bit & 1) * colon});
  }
  return repeated;
}

/// Calls `report(bit, shift of the position, cause)`.
template <class Report>
__device__ void check_bytes(const text& input, const placed_word& word, unsigned repeated,
                            Report report) {
  const string_masks& strings = word.tokens.strings;
  const unsigned not_utf8 = find_invalid_utf8(input, word.position, word.bytes);
  const unsigned controls = word.bytes.equal(0, 0xe0) & strings.content();
  for (unsigned rest = not_utf8 | controls | strings.cut_off | repeated; rest != 0;
       rest &= rest - 1) {
    const int bit = lowest_bit(rest);
    // The carriage return of a CRLF is not what is wrong with a line that ends in a string.
    const bool ends_line = input.lines && input.at(word.position + bit) == '\r' &&
                           input.at(word.position + bit + 1) == '\n';
    report(bit, 0,
           has_bit(strings.cut_off, bit) || ends_line ? cause::unclosed_string
           : has_bit(repeated, bit)                   ? cause::repeated_separator
           : has_bit(not_utf8, bit)                   ? cause::invalid_utf8
                                                      : cause::control_character);
  }
  word.tokens.escaped.check(input, word.position,
                            [&](int bit, cause why) { report(bit, -1, why); });
}

__device__ inline void write_strings(const text& input, const placed_word& word,
                                     const tally<int64_t>& start, const tape& to) {
  const token_word& tokens = word.tokens;
  int64_t index = start.strings + word.before.strings;
  // Where a string would start after the last one, that one ends.
  const unsigned last = input.end - word.position < kWarp && input.end >= word.position
                            ? 1U << (input.end - word.position)
                            : 0;
  for (unsigned rest = tokens.strings.starts() | last; rest != 0; rest &= rest - 1, ++index) {
    const unsigned earlier = (rest - 1) & ~rest;
    to.string_offsets[index] =
        start.characters + word.before.characters + tokens.output.count(earlier);
    if (rest == last) break;
    to.payloads[kFirstItem + start.items + word.before.items + __popc(tokens.items & earlier)] =
        index;
  }
  unescape_words(input, word.position, tokens.escaped, tokens.output,
                 to.characters + start.characters, word.before.characters);
}

/// A tile that the tape has no room for is left out. The host then makes room and starts again.
template <bool kValues>
__global__ void __launch_bounds__(kThreads)
    emit_tiles(text input, int64_t first_tile, const tile_start* starts, emit_target target) {
  __shared__ tile_scans scans;
  __shared__ item_list list;
  __shared__ unsigned record_ends[kThreads];
  __shared__ unsigned short lines_before[kThreads];
  const int64_t tile = first_tile + blockIdx.x;
  const tile_start start = starts[tile];
  if (!fits(starts[tile + 1].before, target.room, kValues)) return;
  const placed_word word(input, tile, start, kValues, scans);
  record_ends[threadIdx.x] = word.tokens.record_ends;
  lines_before[threadIdx.x] = word.before.lines;
  const auto line_at = [&](int place) {
    return start.before.lines + lines_before[place / kWarp] +
           __popc(record_ends[place / kWarp] & low_bits(place % kWarp));
  };

  check_bytes(input, word, list_items(word, list), [&](int bit, int shift, cause why) {
    target.faults.report(line_at(thread_in_block() * kWarp + bit), word.position + bit + shift,
                         why);
  });
  if (kValues) write_strings(input, word, start.before, target.to);
  __syncthreads();

  const int count = word.total.unpack().items;
  const int64_t first_item = kFirstItem + start.before.items;
  const int64_t first_byte = tile * kTileBytes;
  const int in_text = static_cast<int>(min(input.end - first_byte, int64_t{kTileBytes}));
  for (int index = thread_in_block(); index < count; index += kThreads) {
    const auto [place, before] = list[index];
    const unsigned byte = place < in_text ? input.bytes[first_byte + place] : '\n';
    unsigned type = string_item;
    if ((byte | 0x20) == '{' || (byte | 0x20) == '}') {
      type = ((byte | 0x20) == '{' ? array_item : array_end) + (byte >> 5 & 1);
    } else if (byte == '\n') {
      type = end_of_record;
      if (kValues) target.to.payloads[first_item + index] = 0;
      if (input.lines) {
        const int64_t next = line_at(place) + 1;
        target.lines.positions[next] = min(first_byte + place + 1, input.end);
        target.lines.items[next] = first_item + index + 1;
      }
    } else if (byte != '"') {
      const int64_t position = first_byte + place;
      atom read = atom_reader(input, position).read<kValues>(target.numbers);
      if (read.fault != cause::none) {
        read = reconsider(read, input, position, target.numbers.allow_nan);
        if (read.fault != cause::none) {
          const int shift = read.fault == cause::comment ? read.sound_bytes() : 0;
          target.faults.report(line_at(place), position + shift, read.fault, read.cure);
        }
      }
      type = read.type;
      if (kValues) target.to.payloads[first_item + index] = read.bits;
    }
    target.to.tags[first_item + index] = make_tag(type, before);
  }
}

}  // namespace anywarp::json::detail
