// Every atomic function on global and on shared memory, for 32-bit, 64-bit, float and double.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

using u64 = unsigned long long;
constexpr int kBlocks = 9, kThreads = 150;

struct Cells {
  int add, sub, lo, hi, tickets, ticketSum;
  unsigned ulo, uhi, inc, dec, all, any, parity, swap, cas, winners;
  long long lo64, hi64;
  u64 add64, ulo64, uhi64, all64, any64, parity64, swap64, cas64;
  float addF, swapF;
  double addD;
};

__device__ __forceinline__ void update(Cells& c, u64 w) {
  unsigned v = unsigned(w >> 16);
  atomicAdd(&c.add, int(v % 100)), atomicSub(&c.sub, int(v % 7));
  atomicMin(&c.lo, int(v)), atomicMax(&c.hi, int(v));
  atomicMin(&c.ulo, v), atomicMax(&c.uhi, v);
  atomicInc(&c.inc, 36), atomicDec(&c.dec, 22);
  atomicAnd(&c.all, ~(1u << v % 13 * 2)), atomicOr(&c.any, 1u << v % 11 * 3);
  atomicXor(&c.parity, v), atomicXor(&c.parity64, w);
  atomicMin(&c.lo64, (long long)w), atomicMax(&c.hi64, (long long)w);
  atomicAdd(&c.add64, w), atomicMin(&c.ulo64, w), atomicMax(&c.uhi64, w);
  atomicAnd(&c.all64, ~(1ull << v % 21 * 3)), atomicOr(&c.any64, 1ull << v % 13 * 5);
  atomicAdd(&c.addF, v % 64 * 0.25f), atomicAdd(&c.addD, v * 0.5);  // exact in any order
  atomicAdd(&c.ticketSum, atomicAdd(&c.tickets, 1));
  // Exchanges conserve the total, and each compare-and-swap has exactly one winner.
  atomicAdd(&c.add64, atomicExch(&c.swap64, w));
  atomicXor(&c.parity, atomicExch(&c.swap, v * 3));
  atomicAdd(&c.addF, atomicExch(&c.swapF, float(v % 8)));
  if (atomicCAS(&c.cas, 0u, 5u) == 0) atomicAdd(&c.winners, 1u);
  if (atomicCAS(&c.cas64, 0ull, 1ull << 40) == 0) atomicAdd(&c.winners, 1u);
}

// cells[0] receives the whole grid; cells[1 + b] receives block b by way of shared memory.
__global__ void hammer(const u64* in, Cells* cells) {
  __shared__ Cells local;
  if (threadIdx.x == 0) local = cells[1 + blockIdx.x];
  __syncthreads();
  u64 w = in[blockIdx.x * blockDim.x + threadIdx.x];
  update(cells[0], w);
  update(local, w);
  __syncthreads();
  if (threadIdx.x == 0) cells[1 + blockIdx.x] = local;
}

void verify(const char* space, Cells got, Cells c, const u64* in, int n) {
  for (int i = 0; i < n; i++) {
    u64 w = in[i];
    unsigned v = unsigned(w >> 16);
    c.add += v % 100, c.sub -= int(v % 7), c.ticketSum += c.tickets++;
    c.lo = std::min(c.lo, int(v)), c.hi = std::max(c.hi, int(v));
    c.ulo = std::min(c.ulo, v), c.uhi = std::max(c.uhi, v);
    c.inc = (c.inc + 1) % 37, c.dec = (c.dec + 22) % 23;
    c.all &= ~(1u << v % 13 * 2), c.any |= 1u << v % 11 * 3, c.parity ^= v ^ v * 3;
    c.lo64 = std::min<long long>(c.lo64, w), c.hi64 = std::max<long long>(c.hi64, w);
    c.add64 += 2 * w, c.ulo64 = std::min(c.ulo64, w), c.uhi64 = std::max(c.uhi64, w);
    c.all64 &= ~(1ull << v % 21 * 3), c.any64 |= 1ull << v % 13 * 5, c.parity64 ^= w;
    c.addF += v % 64 * 0.25f + v % 8, c.addD += v * 0.5;
  }
  c.cas = 5, c.cas64 = 1ull << 40, c.winners = 2;
  got.add64 += got.swap64, got.parity ^= got.swap, got.addF += got.swapF;
#define FIELD(f) \
  EXPECT_OR_SAY(got.f == c.f, "%s " #f ": %.17g, want %.17g", space, 1. * got.f, 1. * c.f);
  // clang-format off
  FIELD(add) FIELD(sub) FIELD(lo) FIELD(hi) FIELD(tickets) FIELD(ticketSum) FIELD(ulo) FIELD(uhi)
  FIELD(inc) FIELD(dec) FIELD(all) FIELD(any) FIELD(parity) FIELD(cas) FIELD(winners) FIELD(lo64)
  FIELD(hi64) FIELD(add64) FIELD(ulo64) FIELD(uhi64) FIELD(all64) FIELD(any64) FIELD(parity64)
  FIELD(cas64) FIELD(addF) FIELD(addD)
  // clang-format on
}

int main() {
  std::mt19937_64 rng(8);
  std::vector<u64> in(kBlocks * kThreads);
  for (u64& w : in) w = rng();
  Cells start{};
  start.ulo = start.all = ~0u;
  start.ulo64 = start.all64 = ~0ull;
  u64* dIn = upload(in);
  Cells* dCells = upload(std::vector<Cells>(kBlocks + 1, start));
  hammer<<<kBlocks, kThreads>>>(dIn, dCells);
  auto cells = download(dCells, kBlocks + 1);
  verify("global", cells[0], start, in.data(), kBlocks * kThreads);
  for (int b = 0; b < kBlocks; b++)
    verify("shared", cells[1 + b], start, &in[b * kThreads], kThreads);
  release(dIn, dCells);
  puts("PASS");
}
