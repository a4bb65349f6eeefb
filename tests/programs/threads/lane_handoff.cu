// Lanes of one warp that wait for each other: a ticket lock, and producer/consumer pairs that
// talk through one-slot mailboxes.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 64, kBlocks = 3, kMessages = 20;

__global__ void ticketLock(int* order) {
  __shared__ int next, serving, position;
  if (threadIdx.x == 0) next = serving = position = 0;
  __syncthreads();
  int ticket = atomicAdd(&next, 1);
  while (atomicAdd(&serving, 0) != ticket) {
  }
  __threadfence_block();
  order[blockIdx.x * kBlock + position++] = ticket;
  __threadfence_block();
  atomicAdd(&serving, 1);
}

__global__ void mailboxes(const unsigned* messages, unsigned* digests) {
  __shared__ unsigned slot[kBlock / 2];
  __shared__ int full[kBlock / 2];
  int box = threadIdx.x / 2, pair = blockIdx.x * kBlock / 2 + box;
  if (threadIdx.x % 2 == 0) full[box] = 0;
  __syncthreads();
  if ((threadIdx.x + box) % 2) {  // the producer is the lower lane in every other pair
    for (int m = 0; m < kMessages; m++) {
      while (atomicAdd(&full[box], 0) == 1) {
      }
      __threadfence_block();
      slot[box] = messages[pair * kMessages + m];
      __threadfence_block();
      atomicExch(&full[box], 1);
    }
  } else {
    unsigned digest = 0;
    for (int m = 0; m < kMessages; m++) {
      while (atomicAdd(&full[box], 0) == 0) {
      }
      __threadfence_block();
      digest = digest * 31 + slot[box];
      __threadfence_block();
      atomicExch(&full[box], 0);
    }
    digests[pair] = digest;
  }
}

int main() {
  std::vector<int> order(kBlocks * kBlock, -1);
  int* dOrder = upload(order);
  ticketLock<<<kBlocks, kBlock>>>(dOrder);
  for (size_t i = 0; i < order.size(); i++) order[i] = i % kBlock;
  same("service order", download(dOrder, order.size()), order);

  std::mt19937 rng(21);
  std::vector<unsigned> digests(kBlocks * kBlock / 2), messages(digests.size() * kMessages);
  for (unsigned& m : messages) m = rng();
  unsigned *dMessages = upload(messages), *dDigests = upload(digests);
  mailboxes<<<kBlocks, kBlock>>>(dMessages, dDigests);
  for (size_t i = 0; i < messages.size(); i++)
    digests[i / kMessages] = digests[i / kMessages] * 31 + messages[i];
  same("digests", download(dDigests, digests.size()), digests);
  release(dOrder, dMessages, dDigests);
  puts("PASS");
}
