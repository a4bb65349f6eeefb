// A subset of indices that can also tell how many of them lie before any index.
#pragma once

#include <cub/device/device_scan.cuh>

#include "basics.cuh"

namespace anywarp::detail {

/// Calls one of CUB's device algorithms: once for its size, and once to run.
template <class Algorithm>
void call_cub(const workspace& work, Algorithm algorithm) {
  scratch memory(work);
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "size a CUB algorithm");
  check(algorithm(memory.take<std::byte>(static_cast<int64_t>(bytes)), bytes),
        "launch a CUB algorithm");
}

/// Turns `count` sizes and a last, unused element into offsets, and returns the last of them.
inline int64_t sizes_to_offsets(int64_t* sizes, int64_t count, const workspace& work) {
  fill_bytes(sizes + count, 0, 1, work.stream());
  call_cub(work, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, sizes, count + 1, work.stream());
  });
  return download(sizes + count, work.stream());
}

struct selection {
  [[nodiscard]] __device__ bool contains(int64_t index) const {
    return has_bit(words[index / kWarp], index % kWarp);
  }
  /// The index may be one past the end.
  [[nodiscard]] __device__ int64_t count_before(int64_t index) const {
    return before_word[index / kWarp] + __popc(words[index / kWarp] & low_bits(index % kWarp));
  }

  unsigned* words;
  int64_t* before_word;
  int64_t size;
};

/// Asks `chosen` once about each index. Waits for the stream.
template <class Chosen>
selection select_indices(int64_t count, Chosen chosen, scratch& memory) {
  const int64_t word_count = count / kWarp + 1;
  auto* words = memory.take<unsigned>(word_count);
  auto* before_word = memory.take<int64_t>(word_count + 1);
  for_each_index(word_count * kWarp, memory.stream(), [=] __device__(int64_t index) {
    const unsigned word = __ballot_sync(kAllLanes, index < count && chosen(index));
    if (lane_in_warp() == 0) {
      words[index / kWarp] = word;
      before_word[index / kWarp] = __popc(word);
    }
  });
  return {words, before_word, sizes_to_offsets(before_word, word_count, memory.work())};
}

/// The same where `mask_of(word)` tells of 32 indices at once. It has no bits from `count` on.
template <class MaskOf>
selection select_by_words(int64_t count, MaskOf mask_of, scratch& memory) {
  const int64_t word_count = count / kWarp + 1;
  auto* words = memory.take<unsigned>(word_count);
  auto* before_word = memory.take<int64_t>(word_count + 1);
  for_each_index(word_count, memory.stream(), [=] __device__(int64_t word) {
    words[word] = mask_of(word);
    before_word[word] = __popc(words[word]);
  });
  return {words, before_word, sizes_to_offsets(before_word, word_count, memory.work())};
}

}  // namespace anywarp::detail
