// A breadth-first search with a launch per level, which claims and queues vertices with atomics.
#include "../kernels.h"

constexpr int unseen = -1;

__global__ void start(int source, int* level, int* frontier) {
  level[source] = 0;
  frontier[0] = source;
}

__global__ void expand(const int* __restrict__ first_edge, const int* __restrict__ target,
                       const int* __restrict__ frontier, int frontier_size, int* level, int* next,
                       int* next_size, int depth) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= frontier_size) return;
  const int vertex = frontier[i];
  for (int edge = first_edge[vertex]; edge < first_edge[vertex + 1]; ++edge) {
    const int other = target[edge];
    if (atomicCAS(&level[other], unseen, depth) == unseen) next[atomicAdd(next_size, 1)] = other;
  }
}

LOOP void search_loop(const int* __restrict__ first_edge, const int* __restrict__ target,
                      int* __restrict__ level, int* __restrict__ queue, int vertices, int source) {
  std::fill_n(level, vertices, unseen);
  level[source] = 0;
  queue[0] = source;
  for (int head = 0, tail = 1; head < tail; ++head) {
    const int vertex = queue[head], depth = level[vertex] + 1;
    for (int edge = first_edge[vertex]; edge < first_edge[vertex + 1]; ++edge) {
      const int other = target[edge];
      if (level[other] != unseen) continue;
      level[other] = depth;
      queue[tail++] = other;
    }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("bfs_frontier", argc, argv);
  const int vertices = benchmark.size(100000, 900), source = 0;
  std::vector<int> first_edge(vertices + 1), want(vertices), queue(vertices);
  for (int v = 0; v < vertices; ++v) first_edge[v + 1] = first_edge[v] + random_int(2, 12);
  std::vector<int> target = random_values<int>(first_edge.back(), 0, vertices - 1);
  Buffer<int> d_first_edge(first_edge), d_target(target), d_level(vertices);
  Buffer<int> d_frontier(vertices), d_next(vertices), d_next_size(1);
  benchmark.time(
      3,
      [&] {
        int *frontier = d_frontier.data(), *next = d_next.data();
        require(cudaMemset(d_level.data(), 0xff, vertices * sizeof(int)));
        start<<<1, 1>>>(source, d_level.data(), frontier);
        for (int depth = 1, size = 1; size > 0; ++depth) {
          require(cudaMemset(d_next_size.data(), 0, sizeof size));
          expand<<<(size + 255) / 256, 256>>>(d_first_edge.data(), d_target.data(), frontier, size,
                                              d_level.data(), next, d_next_size.data(), depth);
          require(cudaMemcpy(&size, d_next_size.data(), sizeof size, cudaMemcpyDeviceToHost));
          std::swap(frontier, next);
        }
      },
      [&] {
        search_loop(first_edge.data(), target.data(), want.data(), queue.data(), vertices, source);
      });
  return benchmark.report(d_level.read() == want);
}
