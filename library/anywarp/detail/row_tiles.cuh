// Divides ragged rows into tiles of equal work, one for each block, wherever the rows end.
//
// Elements and row ends are merged into one sequence, which is cut at equal steps (a merge path).
// A row end weighs a fraction of an element, so tiles stay nearly full, and yet a million empty
// rows are spread over many blocks.
#pragma once

#include "../ragged_view.cuh"

namespace anywarp::detail {

constexpr int kRowsPerStep = 4;

/// A tile starts at this element, in this row.
struct tile_cut {
  int64_t row;
  int64_t element;
};

/// A block's part. Its slots start at a multiple of 32 elements, so that warps access whole cache
/// lines, and those in [begin, end) are its own. Rows from `row` on end in it, `row_ends` of them.
struct row_tile {
  int64_t row;
  int64_t first_slot;
  int row_ends;
  int begin;
  int end;

  [[nodiscard]] __device__ bool owns(int slot) const {
    return static_cast<unsigned>(slot - begin) < static_cast<unsigned>(end - begin);
  }
};

struct row_tiles {
  [[nodiscard]] __device__ row_tile of_block() const {
    const tile_cut from = cuts[blockIdx.x];
    const tile_cut to = cuts[blockIdx.x + 1];
    const int64_t first_slot = from.element & -kWarp;
    return {from.row, first_slot, static_cast<int>(to.row - from.row),
            static_cast<int>(from.element - first_slot), static_cast<int>(to.element - first_slot)};
  }

  tile_cut* cuts;
  int64_t count;
};

template <class View>
__device__ int64_t steps_to_row(const View& rows, int64_t row) {
  return rows.offset(row) - rows.first_offset() + row / kRowsPerStep;
}

__host__ __device__ constexpr int steps_in_tile(int slots) { return slots - kWarp; }

template <class Offsets>
row_tiles cut_into_tiles(const ragged_view<index_sequence, Offsets>& rows, int slots,
                         scratch& memory) {
  const int steps = steps_in_tile(slots);
  const int64_t count = (rows.element_count() + rows.size() / kRowsPerStep) / steps + 1;
  tile_cut* cuts = memory.take<tile_cut>(count + 1);
  for_each_index(count + 1, memory.stream(), [=] __device__(int64_t tile) {
    const int64_t step = tile * steps;
    const auto starts_before = [&](int64_t row) { return steps_to_row(rows, row) <= step; };
    const int64_t row = tile == 0 ? 0 : partition_point(1, rows.size() + 1, starts_before) - 1;
    cuts[tile] = {row, min(rows.first_offset() + step - row / kRowsPerStep, rows.last_offset())};
  });
  return {cuts, count};
}

/// The block calls `visit(i, begin, end)` for each row `tile.row + i` that ends in the tile, with
/// the slots that the tile has of it.
template <int kBlockThreads, class View, class Visit>
__device__ void visit_row_ends(const View& rows, const row_tile& tile, Visit visit) {
  constexpr int kInFlight = 4;
  for (int first = thread_in_block(); first < tile.row_ends; first += kInFlight * kBlockThreads) {
    int begins[kInFlight] = {};
    int ends[kInFlight] = {};
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const int i = first + k * kBlockThreads;
      if (i < tile.row_ends) {
        begins[k] = static_cast<int>(rows.offset(tile.row + i) - tile.first_slot);
        ends[k] = static_cast<int>(rows.offset(tile.row + i + 1) - tile.first_slot);
      }
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const int i = first + k * kBlockThreads;
      if (i < tile.row_ends) visit(i, i == 0 ? tile.begin : begins[k], ends[k]);
    }
  }
}

/// A bit for each slot of a tile, in shared memory: whether a row starts there.
template <int kSlots>
struct row_starts {
  static constexpr int kWords = kSlots / kWarp + 1;

  /// A barrier must follow.
  __device__ void clear() {
    for (int word = thread_in_block(); word < kWords; word += blockDim.x) words[word] = 0;
  }
  __device__ void set(int slot) { atomicOr(&words[slot / kWarp], 1U << slot % kWarp); }
  [[nodiscard]] __device__ bool has(int slot) const {
    return has_bit(words[slot / kWarp], slot % kWarp);
  }
  [[nodiscard]] __device__ unsigned from(int slot) const {
    return __funnelshift_r(words[slot / kWarp], words[slot / kWarp + 1], slot);
  }

  unsigned words[kWords];
};

}  // namespace anywarp::detail
