// An AdamW optimiser step in a grid-stride loop, with its settings passed in a struct.
#include "../kernels.h"

struct Settings {
  float rate, beta1, beta2, correction1, correction2, epsilon, decay;
};

Settings settings_at(int step) {
  const float beta1 = 0.9f, beta2 = 0.999f;
  return {1e-3f, beta1, beta2, 1 - powf(beta1, step), 1 - powf(beta2, step), 1e-8f, 0.01f};
}

__global__ void update(float* weight, const float* gradient, float* mean, float* variance,
                       size_t count, Settings s) {
  const size_t stride = size_t(gridDim.x) * blockDim.x;
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += stride) {
    const float g = gradient[i];
    const float m = s.beta1 * mean[i] + (1 - s.beta1) * g;
    const float v = s.beta2 * variance[i] + (1 - s.beta2) * g * g;
    mean[i] = m;
    variance[i] = v;
    const float direction = m / s.correction1 / (sqrtf(v / s.correction2) + s.epsilon);
    weight[i] -= s.rate * (direction + s.decay * weight[i]);
  }
}

// The roots have a loop of their own, since sqrt may set errno and would keep the rest scalar.
LOOP void update_loop(float* __restrict__ weight, const float* __restrict__ gradient,
                      float* __restrict__ mean, float* __restrict__ variance, size_t count,
                      Settings s) {
  constexpr size_t chunk = 512;
  float root[chunk];
  for (size_t first = 0; first < count; first += chunk) {
    const size_t end = std::min(first + chunk, count);
    for (size_t i = first; i < end; ++i) {
      const float g = gradient[i];
      mean[i] = s.beta1 * mean[i] + (1 - s.beta1) * g;
      variance[i] = s.beta2 * variance[i] + (1 - s.beta2) * g * g;
      root[i - first] = variance[i] / s.correction2;
    }
    for (size_t i = 0; i < end - first; ++i) root[i] = std::sqrt(root[i]);
    for (size_t i = first; i < end; ++i) {
      const float direction = mean[i] / s.correction1 / (root[i - first] + s.epsilon);
      weight[i] -= s.rate * (direction + s.decay * weight[i]);
    }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("adamw_update", argc, argv);
  const int count = benchmark.size(500009, 3001), blocks = benchmark.size(264, 4);
  std::vector<float> weight = random_values<float>(count, -1000, 1000, 1e-3);
  std::vector<float> gradient = random_values<float>(count, -1000, 1000, 1e-4);
  std::vector<float> mean(count), variance(count);
  Buffer<float> d_weight(weight), d_gradient(gradient), d_mean(mean), d_variance(variance);
  int kernel_step = 0, loop_step = 0;
  benchmark.time(
      8,
      [&] {
        update<<<blocks, 256>>>(d_weight.data(), d_gradient.data(), d_mean.data(),
                                d_variance.data(), count, settings_at(++kernel_step));
      },
      [&] {
        update_loop(weight.data(), gradient.data(), mean.data(), variance.data(), count,
                    settings_at(++loop_step));
      });
  return benchmark.report(agree(d_weight.read(), weight, 1e-5));
}
