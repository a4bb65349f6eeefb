// Counts the 21-mers of DNA reads in a hash table with 64-bit keys, atomicCAS and linear probing.
#include <utility>

#include "../kernels.h"

using Key = unsigned long long;
constexpr int kmer_length = 21;
constexpr Key vacant = ~Key(0), kmer_mask = (Key(1) << 2 * kmer_length) - 1;

__host__ __device__ inline Key scramble(Key key) {
  key = (key ^ key >> 33) * 0xff51afd7ed558ccdull;
  key = (key ^ key >> 33) * 0xc4ceb9fe1a85ec53ull;
  return key ^ key >> 33;
}

// The latest bases on both strands. The lesser of the two stands for the k-mer.
struct Window {
  Key forward = 0, reverse = 0;

  __host__ __device__ Key push(char letter) {
    const Key base = letter >> 1 & 3;  // A, C, T, G
    forward = (forward << 2 | base) & kmer_mask;
    reverse = reverse >> 2 | (base ^ 2) << 2 * (kmer_length - 1);
    return forward < reverse ? forward : reverse;
  }
};

__global__ void count_kmers(const char* __restrict__ letters, int reads, int length, Key* keys,
                            unsigned* counts, size_t slots) {
  const size_t read = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (read >= reads) return;
  Window window;
  for (int i = 0; i < length; ++i) {
    const Key kmer = window.push(letters[read * length + i]);
    if (i < kmer_length - 1) continue;
    size_t slot = scramble(kmer) & (slots - 1);
    while (true) {
      const Key found = atomicCAS(&keys[slot], vacant, kmer);
      if (found == vacant || found == kmer) break;
      slot = (slot + 1) & (slots - 1);
    }
    atomicAdd(&counts[slot], 1u);
  }
}

LOOP void count_loop(const char* __restrict__ letters, int reads, int length,
                     Key* __restrict__ keys, unsigned* __restrict__ counts, size_t slots) {
  std::fill_n(keys, slots, vacant);
  std::fill_n(counts, slots, 0u);
  for (int read = 0; read < reads; ++read, letters += length) {
    Window window;
    for (int i = 0; i < length; ++i) {
      const Key kmer = window.push(letters[i]);
      if (i < kmer_length - 1) continue;
      size_t slot = scramble(kmer) & (slots - 1);
      while (keys[slot] != kmer && keys[slot] != vacant) slot = (slot + 1) & (slots - 1);
      keys[slot] = kmer;
      ++counts[slot];
    }
  }
}

// A key's slot depends on the order of insertion, so tables are compared sorted.
std::vector<std::pair<Key, unsigned>> sorted(const std::vector<Key>& keys,
                                             const std::vector<unsigned>& counts) {
  std::vector<std::pair<Key, unsigned>> entries;
  for (size_t slot = 0; slot < keys.size(); ++slot) entries.emplace_back(keys[slot], counts[slot]);
  std::sort(entries.begin(), entries.end());
  return entries;
}

int main(int argc, char** argv) {
  Benchmark benchmark("kmer_hash_count", argc, argv);
  const int reads = benchmark.size(7000, 150), length = benchmark.size(150, 40);
  const size_t slots = benchmark.size(1 << 18, 1 << 11);
  std::vector<char> genome(slots * 2 / 5), letters(reads * length);
  for (char& letter : genome) letter = "ACGT"[random_int(0, 3)];
  for (int read = 0; read < reads; ++read)
    std::copy_n(&genome[random_int(0, genome.size() - length)], length, &letters[read * length]);
  std::vector<Key> keys(slots);
  std::vector<unsigned> counts(slots);
  Buffer<char> d_letters(letters);
  Buffer<Key> d_keys(slots);
  Buffer<unsigned> d_counts(slots);
  benchmark.time(
      1,
      [&] {
        cudaMemsetAsync(d_keys.data(), 0xff, slots * sizeof(Key));
        cudaMemsetAsync(d_counts.data(), 0, slots * sizeof(unsigned));
        count_kmers<<<(reads + 127) / 128, 128>>>(d_letters.data(), reads, length, d_keys.data(),
                                                  d_counts.data(), slots);
      },
      [&] { count_loop(letters.data(), reads, length, keys.data(), counts.data(), slots); });
  return benchmark.report(sorted(d_keys.read(), d_counts.read()) == sorted(keys, counts));
}
