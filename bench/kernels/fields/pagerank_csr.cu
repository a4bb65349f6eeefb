// PageRank iterations with a thread to each row of a sparse graph whose degrees have a long tail.
#include "../kernels.h"

constexpr float damping = 0.85f;

__global__ void share_out(const float* rank, const int* out_degree, float* share, int vertices) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v < vertices) share[v] = rank[v] / max(out_degree[v], 1);
}

__global__ void collect(const int* __restrict__ first_edge, const int* __restrict__ source,
                        const float* __restrict__ share, float* __restrict__ rank, int vertices) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= vertices) return;
  float sum = 0;
  for (int edge = first_edge[v]; edge < first_edge[v + 1]; ++edge) sum += share[source[edge]];
  rank[v] = 1 - damping + damping * sum;
}

LOOP void iterate_loop(const int* __restrict__ first_edge, const int* __restrict__ source,
                       const int* __restrict__ out_degree, float* __restrict__ share,
                       float* __restrict__ rank, int vertices) {
  for (int v = 0; v < vertices; ++v) share[v] = rank[v] / std::max(out_degree[v], 1);
  for (int v = 0; v < vertices; ++v) {
    float sum = 0;
    for (int edge = first_edge[v]; edge < first_edge[v + 1]; ++edge) sum += share[source[edge]];
    rank[v] = 1 - damping + damping * sum;
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("pagerank_csr", argc, argv);
  const int vertices = benchmark.size(60000, 500), blocks = (vertices + 255) / 256;
  std::vector<int> first_edge(vertices + 1), out_degree(vertices);
  for (int v = 0; v < vertices; ++v)
    first_edge[v + 1] = first_edge[v] + int(500 / std::sqrt(random_int(4, 10000)));
  std::vector<int> source = random_values<int>(first_edge.back(), 0, vertices - 1);
  for (int v : source) ++out_degree[v];
  std::vector<float> rank(vertices, 1), share(vertices);
  Buffer<int> d_first_edge(first_edge), d_source(source), d_out_degree(out_degree);
  Buffer<float> d_rank(rank), d_share(vertices);
  benchmark.time(
      10,
      [&] {
        share_out<<<blocks, 256>>>(d_rank.data(), d_out_degree.data(), d_share.data(), vertices);
        collect<<<blocks, 256>>>(d_first_edge.data(), d_source.data(), d_share.data(),
                                 d_rank.data(), vertices);
      },
      [&] {
        iterate_loop(first_edge.data(), source.data(), out_degree.data(), share.data(), rank.data(),
                     vertices);
      });
  return benchmark.report(agree(d_rank.read(), rank, 1e-4));
}
