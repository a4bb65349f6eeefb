// A depth-first search in each thread, with a private byte stack and searches of uneven length.
#include "../kernels.h"

// Counts the ways to write `target` as a sum of up to 12 parts, each larger than the one before.
__host__ __device__ inline int count_sums(int target) {
  signed char part[12];
  int depth = 0, sum = 0, ways = 0;
  part[0] = 0;
  while (depth >= 0) {
    int next = ++part[depth];
    if (sum + next >= target || depth == 11) {
      ways += sum + next == target;
      if (--depth >= 0) sum -= part[depth];
    } else {
      sum += next;
      part[++depth] = next;
    }
  }
  return ways;
}

__global__ void search(const int* target, int* ways) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  ways[i] = count_sums(target[i]);
}

LOOP void search_loop(const int* __restrict__ target, int* __restrict__ ways, int count) {
  for (int i = 0; i < count; ++i) ways[i] = count_sums(target[i]);
}

int main(int argc, char** argv) {
  Benchmark benchmark("backtracking_stack", argc, argv);
  const int count = benchmark.size(8192, 256);
  std::vector<int> target = random_values<int>(count, 10, 25), want(count);
  Buffer<int> d_target(target), d_ways(count);
  benchmark.time(
      1, [&] { search<<<count / 128, 128>>>(d_target.data(), d_ways.data()); },
      [&] { search_loop(target.data(), want.data(), count); });
  return benchmark.report(d_ways.read() == want);
}
