// The assignment step of k-means, in which each thread finds the centre nearest to its own row.
#include <cfloat>

#include "../kernels.h"

__global__ void assign(const float* __restrict__ points, const float* __restrict__ centres,
                       int* __restrict__ label, int count, int clusters, int features) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float least = FLT_MAX;
  int nearest = 0;
  for (int c = 0; c < clusters; ++c) {
    float distance = 0;
    for (int f = 0; f < features; ++f) {
      const float gap = points[i * features + f] - centres[c * features + f];
      distance += gap * gap;
    }
    if (distance < least) {
      least = distance;
      nearest = c;
    }
  }
  label[i] = nearest;
}

// With the centres transposed, the inner loop runs over clusters and vectorises.
LOOP void assign_loop(const float* __restrict__ points, const float* __restrict__ centres,
                      int* __restrict__ label, int count, int clusters, int features) {
  std::vector<float> by_feature(features * clusters), distance(clusters);
  for (int c = 0; c < clusters; ++c)
    for (int f = 0; f < features; ++f) by_feature[f * clusters + c] = centres[c * features + f];
  for (int i = 0; i < count; ++i) {
    std::fill(distance.begin(), distance.end(), 0.0f);
    for (int f = 0; f < features; ++f)
      for (int c = 0; c < clusters; ++c) {
        const float gap = points[i * features + f] - by_feature[f * clusters + c];
        distance[c] += gap * gap;
      }
    label[i] = std::min_element(distance.begin(), distance.end()) - distance.begin();
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("kmeans_assign", argc, argv);
  const int count = benchmark.size(25000, 400), clusters = benchmark.size(64, 5);
  const int features = benchmark.size(34, 7);
  // Small whole numbers keep every distance exact.
  std::vector<float> points = random_values<float>(count * features, 0, 100);
  std::vector<float> centres = random_values<float>(clusters * features, 0, 100);
  std::vector<int> want(count);
  Buffer<float> d_points(points), d_centres(centres);
  Buffer<int> d_label(count);
  benchmark.time(
      2,
      [&] {
        assign<<<(count + 255) / 256, 256>>>(d_points.data(), d_centres.data(), d_label.data(),
                                             count, clusters, features);
      },
      [&] { assign_loop(points.data(), centres.data(), want.data(), count, clusters, features); });
  return benchmark.report(d_label.read() == want);
}
