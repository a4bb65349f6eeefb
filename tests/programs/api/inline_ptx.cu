// Inline PTX: special registers, bit fields, carry chains, predicates, oversized shifts, vector
// loads, shared-memory addressing and a warp shuffle.
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 64, kSlots = 12;

__global__ void assembly(const uint4* in, unsigned* out) {
  __shared__ unsigned board[kBlock];
  int i = blockIdx.x * kBlock + threadIdx.x;
  unsigned a, b, c, d, r[kSlots];
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
               : "l"(__cvta_generic_to_global(in + i)));
  asm("mov.u32 %0, %%laneid;" : "=r"(r[0]));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r[1]));
  asm("bfe.u32 %0, %1, %2, 9;" : "=r"(r[2]) : "r"(a), "r"(b % 20));
  asm("bfi.b32 %0, %1, %2, 8, 12;" : "=r"(r[3]) : "r"(a), "r"(b));
  asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(r[4]) : "r"(a), "r"(b), "r"(c));
  asm("{ .reg .u32 low;\n"
      "  add.cc.u32 low, %2, %4;\n"
      "  addc.u32 %1, %3, %5;\n"
      "  mov.u32 %0, low; }"
      : "=r"(r[5]), "=r"(r[6])
      : "r"(a), "r"(b), "r"(c), "r"(d));
  r[7] = c;
  asm("{ .reg .pred p;\n"
      "  setp.lt.s32 p, %1, %2;\n"
      "  @p add.u32 %0, %0, 99; }"
      : "+r"(r[7])
      : "r"(a), "r"(b));
  asm("shl.b32 %0, %1, %2;" : "=r"(r[8]) : "r"(a), "r"(d % 64));
  asm("cvt.rmi.u32.f32 %0, %1;" : "=r"(r[9]) : "f"(c % 1000 * 0.125f));
  asm volatile("shfl.sync.bfly.b32 %0, %1, 5, 31, 0xffffffff;" : "=r"(r[10]) : "r"(a));
  unsigned base = unsigned(__cvta_generic_to_shared(board));
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(base + 4 * threadIdx.x), "r"(d) : "memory");
  asm volatile("bar.sync 0;" ::: "memory");
  r[11] = board[kBlock - 1 - threadIdx.x];
  for (int s = 0; s < kSlots; s++) out[i * kSlots + s] = r[s];
}

int main() {
  const unsigned n = 4 * kBlock;
  std::mt19937 rng(38);
  auto next = [&] { return unsigned(rng()); };
  std::vector<uint4> in(n);
  for (uint4& v : in) v = uint4{next(), next(), next(), next()};
  std::vector<unsigned> want;
  for (unsigned i = 0; i < n; i++) {
    auto [a, b, c, d] = in[i];
    uint64_t sum = (uint64_t(b) << 32 | a) + (uint64_t(d) << 32 | c);
    want.insert(want.end(), {i % 32, (1u << i % 32) - 1, a >> b % 20 & 511});
    want.insert(want.end(), {(b & ~0xfff00u) | (a & 0xfff) << 8, (a & b) | (a & c) | (b & c)});
    want.insert(want.end(), {unsigned(sum), unsigned(sum >> 32), int(a) < int(b) ? c + 99 : c});
    want.insert(want.end(), {d % 64 < 32 ? a << d % 64 : 0, c % 1000 / 8});
    want.insert(want.end(), {in[i ^ 5].x, in[i ^ (kBlock - 1)].w});
  }
  uint4* dIn = upload(in);
  unsigned* dOut = upload(std::vector<unsigned>(want.size()));
  assembly<<<n / kBlock, kBlock>>>(dIn, dOut);
  same("out", download(dOut, want.size()), want);
  release(dIn, dOut);
  puts("PASS");
}
