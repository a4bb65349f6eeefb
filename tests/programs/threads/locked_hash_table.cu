// Counts keys in a chained hash table whose buckets are guarded by per-bucket spin locks.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBuckets = 61;

struct Node {
  int key, count, next;
};
struct Bucket {
  int lock = 0, head = -1;
};

__global__ void insert(const int* keys, int n, Bucket* buckets, Node* pool, int* used) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int key = keys[i];
    Bucket& b = buckets[key % kBuckets];
    while (atomicCAS(&b.lock, 0, 1) != 0) {
    }
    __threadfence();
    int at = b.head;
    while (at >= 0 && pool[at].key != key) at = pool[at].next;
    if (at >= 0) {
      pool[at].count++;
    } else {
      at = atomicAdd(used, 1);
      pool[at] = Node{key, 1, b.head};
      b.head = at;
    }
    __threadfence();
    atomicExch(&b.lock, 0);
  }
}

int main() {
  const int n = 3000;
  std::mt19937 rng(22);
  std::vector<int> keys(n);
  std::map<int, int> want;
  for (int& k : keys) want[k = rng() % 500]++;
  int *dKeys = upload(keys), *dUsed = upload(std::vector<int>(1));
  Bucket* dBuckets = upload(std::vector<Bucket>(kBuckets));
  Node* dPool = upload(std::vector<Node>(n));
  insert<<<4, 96>>>(dKeys, n, dBuckets, dPool, dUsed);
  int used = download(dUsed, 1)[0];
  EXPECT_OR_SAY(used == int(want.size()), "%d nodes, want %zu", used, want.size());
  auto buckets = download(dBuckets, kBuckets);
  auto pool = download(dPool, n);
  for (int b = 0; b < kBuckets; b++) {
    EXPECT_OR_SAY(buckets[b].lock == 0, "bucket %d is still locked", b);
    for (int at = buckets[b].head; at >= 0; at = pool[at].next) {
      auto [key, count, next] = pool[at];
      EXPECT_OR_SAY(key % kBuckets == b && want.count(key), "stray key %d in bucket %d", key, b);
      EXPECT_OR_SAY(count == want[key], "key %d: count %d, want %d", key, count, want[key]);
      want.erase(key);
    }
  }
  EXPECT_OR_SAY(want.empty(), "%zu keys are missing", want.size());
  release(dKeys, dUsed, dBuckets, dPool);
  puts("PASS");
}
