// The input as kernels read it: 32 bytes to a thread, with a mask for each bit of those bytes.
#pragma once

#include "../../detail/basics.cuh"

namespace anywarp::json::detail {

using namespace anywarp::detail;

constexpr int kTileBytes = kThreads * kWarp;

/// `bytes` is aligned to 16, and all outside [begin, end) reads as spaces.
struct text {
  [[nodiscard]] __device__ unsigned at(int64_t position) const {
    return position >= begin && position < end ? bytes[position] : ' ';
  }
  /// The position is a multiple of 4.
  [[nodiscard]] __device__ unsigned four_at(int64_t position) const {
    if (position >= begin && position + 4 <= end) {
      return *reinterpret_cast<const unsigned*>(bytes + position);
    }
    unsigned four = 0;
#pragma unroll 1
    for (int i = 0; i < 4; ++i) four |= at(position + i) << 8 * i;
    return four;
  }

  const unsigned char* bytes;
  int64_t begin;
  int64_t end;
  bool lines;  // each is a record
};

/// Bit j of `bit[k]` is bit k of byte j, so a few logic operations test all 32 bytes.
struct bit_planes {
  __device__ bit_planes(const text& input, int64_t position) {
    unsigned words[8];
    if (position >= input.begin && position + kWarp <= input.end) {
      const auto* from = reinterpret_cast<const uint4*>(input.bytes + position);
      const uint4 low = from[0];
      const uint4 high = from[1];
      words[0] = low.x, words[1] = low.y, words[2] = low.z, words[3] = low.w;
      words[4] = high.x, words[5] = high.y, words[6] = high.z, words[7] = high.w;
    } else {
#pragma unroll
      for (unsigned& word : words) word = 0;
#pragma unroll 1
      for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int k = 0; k < 7; ++k) words[k] = words[k + 1];
        words[7] = input.four_at(position + 4 * i);
      }
    }
    // First, bit[r] gets bytes r, r + 8, r + 16 and r + 24.
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const unsigned a = __byte_perm(words[half], words[half + 2], 0x5140);
      const unsigned b = __byte_perm(words[half], words[half + 2], 0x7362);
      const unsigned c = __byte_perm(words[half + 4], words[half + 6], 0x5140);
      const unsigned d = __byte_perm(words[half + 4], words[half + 6], 0x7362);
      bit[4 * half] = __byte_perm(a, c, 0x5410);
      bit[4 * half + 1] = __byte_perm(a, c, 0x7632);
      bit[4 * half + 2] = __byte_perm(b, d, 0x5410);
      bit[4 * half + 3] = __byte_perm(b, d, 0x7632);
    }
    // Then four 8 x 8 matrices of bits are transposed side by side.
    swap_corners(1, 0x55555555);
    swap_corners(2, 0x33333333);
    swap_corners(4, 0x0f0f0f0f);
  }

  /// The bytes that equal `value` in the bits that matter.
  [[nodiscard]] __device__ __forceinline__ unsigned equal(unsigned value,
                                                          unsigned matter = 0xff) const {
    // By halves, which the tests for different characters then share.
    unsigned halves[2] = {kAllLanes, kAllLanes};
#pragma unroll
    for (int k = 7; k >= 0; --k) {
      if (has_bit(matter, k)) halves[k / 4] &= has_bit(value, k) ? bit[k] : ~bit[k];
    }
    return halves[0] & halves[1];
  }

  unsigned bit[8];

 private:
  __device__ __forceinline__ void swap_corners(int size, unsigned low) {
#pragma unroll
    for (int row = 0; row < 8; ++row) {
      if ((row & size) != 0) continue;
      const unsigned upper = bit[row];
      const unsigned lower = bit[row | size];
      bit[row] = (upper & low) | (lower << size & ~low);
      bit[row | size] = (upper >> size & low) | (lower & ~low);
    }
  }
};

/// Whether a number or a literal ends before this byte.
__device__ inline bool is_delimiter(unsigned byte) {
  constexpr std::uint64_t kLow = 1ULL << '\t' | 1ULL << '\n' | 1ULL << '\r' | 1ULL << ' ' |
                                 1ULL << '"' | 1ULL << ',' | 1ULL << ':';
  return byte < 64 ? (kLow >> byte & 1) != 0 : (byte | 0x20) == '{' || (byte | 0x20) == '}';
}

}  // namespace anywarp::json::detail
