// Per-thread spin locks, in global and in shared memory, contended by the lanes of one warp.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kRounds = 3;

struct Account {
  int lock, visits;
  long long total;
};

__device__ void deposit(Account* a, int amount) {
  while (atomicCAS(&a->lock, 0, 1) != 0) {
  }
  __threadfence();
  a->visits++;
  a->total += amount;
  __threadfence();
  atomicExch(&a->lock, 0);
}

// accounts[0] is common to the grid; accounts[1 + b] is block b's shared-memory account.
__global__ void contend(const int* amounts, Account* accounts) {
  __shared__ Account local;
  if (threadIdx.x == 0) local = Account{};
  __syncthreads();
  int amount = amounts[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < kRounds; round++) {
    deposit(&accounts[0], amount);
    deposit(&local, amount + round);
  }
  __syncthreads();
  if (threadIdx.x == 0) accounts[1 + blockIdx.x] = local;
}

void run(int blocks, int threads) {
  std::mt19937 rng(threads);
  std::vector<int> amounts(blocks * threads);
  for (int& v : amounts) v = rng() % 100000;
  std::vector<Account> want(blocks + 1);
  int* dAmounts = upload(amounts);
  Account* dAccounts = upload(want);
  contend<<<blocks, threads>>>(dAmounts, dAccounts);
  for (int i = 0; i < blocks * threads; i++)
    for (int round = 0; round < kRounds; round++) {
      want[0].visits++, want[0].total += amounts[i];
      want[1 + i / threads].visits++, want[1 + i / threads].total += amounts[i] + round;
    }
  auto got = download(dAccounts, want.size());
  for (int a = 0; a <= blocks; a++)
    EXPECT_OR_SAY(!got[a].lock && got[a].visits == want[a].visits && got[a].total == want[a].total,
                  "account %d: lock %d, %d visits, total %lld; want 0, %d, %lld", a, got[a].lock,
                  got[a].visits, got[a].total, want[a].visits, want[a].total);
  release(dAmounts, dAccounts);
}

int main() {
  run(1, 32);
  run(3, 48);
  puts("PASS");
}
