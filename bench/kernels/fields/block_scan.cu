// An exclusive prefix sum: blocks sweep up and down a shared tree, then add the totals before them.
#include "../kernels.h"

constexpr int threads = 256, tile = 2 * threads;

// Skips a word in every 32, against bank conflicts.
__host__ __device__ constexpr int padded(int i) { return i + (i >> 5); }

__global__ void scan_tiles(const int* in, int* out, int* totals, int count) {
  __shared__ int tree[padded(tile)];
  const int thread = threadIdx.x, first = blockIdx.x * tile + thread, second = first + threads;
  tree[padded(thread)] = first < count ? in[first] : 0;
  tree[padded(thread + threads)] = second < count ? in[second] : 0;
  int gap = 1;
  for (int active = threads; active > 0; active >>= 1, gap <<= 1) {
    __syncthreads();
    if (thread < active) {
      const int right = gap * (2 * thread + 2) - 1;
      tree[padded(right)] += tree[padded(right - gap)];
    }
  }
  if (thread == 0) {
    if (totals) totals[blockIdx.x] = tree[padded(tile - 1)];
    tree[padded(tile - 1)] = 0;
  }
  for (int active = 1; active <= threads; active <<= 1) {
    gap >>= 1;
    __syncthreads();
    if (thread < active) {
      const int right = gap * (2 * thread + 2) - 1, left_sum = tree[padded(right - gap)];
      tree[padded(right - gap)] = tree[padded(right)];
      tree[padded(right)] += left_sum;
    }
  }
  __syncthreads();
  if (first < count) out[first] = tree[padded(thread)];
  if (second < count) out[second] = tree[padded(thread + threads)];
}

__global__ void add_offsets(int* out, const int* offsets, int count) {
  const int i = blockIdx.x * tile + threadIdx.x;
  if (i < count) out[i] += offsets[blockIdx.x];
}

LOOP void scan_loop(const int* __restrict__ in, int* __restrict__ out, int count) {
  for (int i = 0, sum = 0; i < count; ++i) {
    out[i] = sum;
    sum += in[i];
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("block_scan", argc, argv);
  // Few enough tiles for one block to scan their totals.
  const int count = benchmark.size(250000, 1700), tiles = (count + tile - 1) / tile;
  std::vector<int> in = random_values<int>(count, 0, 100), want(count);
  Buffer<int> d_in(in), d_out(count), d_totals(tiles), d_offsets(tiles);
  benchmark.time(
      70,
      [&] {
        scan_tiles<<<tiles, threads>>>(d_in.data(), d_out.data(), d_totals.data(), count);
        scan_tiles<<<1, threads>>>(d_totals.data(), d_offsets.data(), nullptr, tiles);
        add_offsets<<<tiles, tile>>>(d_out.data(), d_offsets.data(), count);
      },
      [&] { scan_loop(in.data(), want.data(), count); });
  return benchmark.report(d_out.read() == want);
}
