// Every shuffle, vote, match and warp reduction: on full warps, with widths below 32, and with
// data-dependent partial masks inside divergent branches.
#include <cuda_runtime.h>
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr unsigned kAll = 0xffffffffu;
constexpr int kSlots = 28;

__device__ __forceinline__ void overGroup(unsigned mask, unsigned v, unsigned key, unsigned* r) {
  int allEqual;
  r[0] = __shfl_sync(mask, v, __ffs(mask) - 1);
  r[1] = __ballot_sync(mask, v & 2);
  r[2] = __any_sync(mask, key == 0) != 0;
  r[3] = __all_sync(mask, key != 1) != 0;
  r[4] = __uni_sync(mask, key == 2) != 0;
  r[5] = __match_any_sync(mask, key);
  r[6] = __match_any_sync(mask, (unsigned long long)key << 40);
  r[7] = __match_all_sync(mask, key, &allEqual);
  r[8] = allEqual != 0;
  r[9] = __reduce_add_sync(mask, v);
  r[10] = __reduce_min_sync(mask, v);
  r[11] = __reduce_max_sync(mask, v);
  r[12] = __reduce_min_sync(mask, int(v));
  r[13] = __reduce_max_sync(mask, int(v));
  r[14] = __reduce_and_sync(mask, v | 0x0ff0);
  r[15] = __reduce_or_sync(mask, v & (v >> 3) & (v >> 7));
  r[16] = __reduce_xor_sync(mask, v);
}

__global__ void collect(const unsigned* values, const unsigned* keys, unsigned* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
  unsigned v = values[i], *r = out + i * kSlots;
  r[0] = __shfl_sync(kAll, v, (lane * 7 + 3) % 32);
  r[1] = __shfl_up_sync(kAll, v, 3);
  r[2] = __shfl_down_sync(kAll, v, 5);
  r[3] = __shfl_xor_sync(kAll, v, 21);
  r[4] = __shfl_sync(kAll, v, 11, 8);
  r[5] = __shfl_up_sync(kAll, v, 2, 4);
  r[6] = __shfl_down_sync(kAll, v, 6, 16);
  r[7] = __shfl_xor_sync(kAll, v, 3, 8);
  r[8] = unsigned(__shfl_xor_sync(kAll, double(v), 1));
  r[9] = unsigned(__shfl_sync(kAll, (unsigned long long)v << 20, 31) >> 20);
  unsigned odd = r[10] = __ballot_sync(kAll, v & 1);
  if (v & 1)
    overGroup(odd, v, keys[i], r + 11);
  else
    overGroup(~odd, ~v, keys[i], r + 11);
}

std::vector<unsigned> reference(const unsigned* w, const unsigned* keys, int l) {
  unsigned odd = 0, group = 0, ballot = 0, match = 0, first = 0, count[3] = {}, members = 0;
  unsigned sum = 0, lo = UINT_MAX, hi = 0, all = ~0u, any = 0, parity = 0;
  int signedLo = INT_MAX, signedHi = INT_MIN;
  for (int j = 0; j < 32; j++) {
    odd |= (w[j] & 1) << j;
    if ((w[j] ^ w[l]) & 1) continue;
    unsigned v = w[j] & 1 ? w[j] : ~w[j];
    if (members++ == 0) first = v;
    if (keys[j] < 3) count[keys[j]]++;
    group |= 1u << j, ballot |= (v >> 1 & 1) << j, match |= unsigned(keys[j] == keys[l]) << j;
    sum += v, lo = std::min(lo, v), hi = std::max(hi, v);
    signedLo = std::min(signedLo, int(v)), signedHi = std::max(signedHi, int(v));
    all &= v | 0x0ff0, any |= v & (v >> 3) & (v >> 7), parity ^= v;
  }
  std::vector<unsigned> r;
  for (int from : {(l * 7 + 3) % 32, l < 3 ? l : l - 3, l > 26 ? l : l + 5, l ^ 21, l / 8 * 8 + 3,
                   l % 4 < 2 ? l : l - 2, l % 16 > 9 ? l : l + 6, l ^ 3, l ^ 1, 31})
    r.push_back(w[from]);
  r.insert(r.end(), {odd, first, ballot, count[0] > 0, count[1] == 0, count[2] % members == 0});
  r.insert(r.end(), {match, match, match == group ? group : 0, match == group, sum, lo, hi});
  r.insert(r.end(), {unsigned(signedLo), unsigned(signedHi), all, any, parity});
  return r;
}

int main() {
  const int n = 4 * 96;
  std::mt19937 rng(7);
  std::vector<unsigned> values(n), keys(n);
  for (int i = 0; i < n; i++) {
    values[i] = rng();
    if (i < 64) values[i] = (values[i] & ~1u) | (i != 45);  // a full mask, then a lone lane
    keys[i] = i / 32 % 3 == 2 ? i / 96 : rng() % 12;
  }
  unsigned *dValues = upload(values), *dKeys = upload(keys);
  unsigned* dOut = upload(std::vector<unsigned>(n * kSlots));
  collect<<<4, 96>>>(dValues, dKeys, dOut);
  auto out = download(dOut, n * kSlots);
  for (int i = 0; i < n; i++) {
    auto want = reference(&values[i & ~31], &keys[i & ~31], i % 32);
    for (int s = 0; s < kSlots; s++) {
      unsigned got = out[i * kSlots + s];
      EXPECT_OR_SAY(got == want[s], "thread %d slot %d: %#x, want %#x", i, s, got, want[s]);
    }
  }
  release(dValues, dKeys, dOut);
  puts("PASS");
}
