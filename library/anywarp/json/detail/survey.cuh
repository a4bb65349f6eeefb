// The first pass over the text: the state and the sizes at the start of each tile.
#pragma once

#include "tokens.cuh"

namespace anywarp::json::detail {

template <bool kValues>
__global__ void __launch_bounds__(kThreads)
    survey_tiles(text input, int64_t first_tile, tile_start* starts, packed_tally* tallies,
                 look_back<quote_effect> earlier) {
  __shared__ tile_scans scans;
  __shared__ look_back<quote_effect>::storage look_back_storage;
  const int64_t tile = first_tile + blockIdx.x;
  const int64_t position = tile * kTileBytes + thread_in_block() * kWarp;
  const quote_state first = starts[first_tile].quotes;
  const bit_planes bytes(input, position);
  const quoting word(input, position, bytes);
  quote_effect whole;
  const quote_effect in_tile = scans.quotes_before(word, whole);
  const quote_state at_tile = earlier.prefix(whole, join_quote_effects{}, look_back_storage)(first);
  packed_tally total;
  scans.tally_before(token_word(input, position, bytes, word, in_tile(at_tile), kValues), total);
  if (threadIdx.x == 0) {
    starts[tile + 1].quotes = whole(at_tile);
    tallies[blockIdx.x] = total;
  }
}

/// Given `starts[first_tile]`, fills the next `count`.
inline void survey(const text& input, int64_t first_tile, int64_t count, tile_start* starts,
                   bool with_values, const workspace& work) {
  scratch memory(work);
  auto* tallies = memory.take<packed_tally>(count);
  launch(with_values ? survey_tiles<true> : survey_tiles<false>, count, kThreads, work.stream(),
         input, first_tile, starts, tallies, look_back<quote_effect>(count, memory));
  using sum = tally<int64_t>;
  const join_tallies join;
  scan_items<sum>(
      count, join, [=] __device__(int64_t i) { return tallies[i].unpack<int64_t>(); },
      [=] __device__(int64_t i, const sum& before, const sum& own) {
        starts[first_tile + i + 1].before = join(starts[first_tile].before, join(before, own));
      },
      work);
}

}  // namespace anywarp::json::detail
