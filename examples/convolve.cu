// A 1-D convolution through shared memory, against a scalar loop.
#include <cmath>

#include "common.h"

constexpr int kCount = 1 << 22;
constexpr int kRadius = 16;
constexpr int kTaps = 2 * kRadius + 1;
constexpr int kBlock = 256;

__constant__ float weights[kTaps];

__global__ void convolve(const float* in, float* out, int count) {
  // The block's inputs, and a halo on each side.
  __shared__ float tile[kBlock + 2 * kRadius];
  const int t = threadIdx.x;
  const int i = blockIdx.x * kBlock + t;
  tile[kRadius + t] = i < count ? in[i] : 0;
  if (t < kRadius) {
    tile[t] = i >= kRadius ? in[i - kRadius] : 0;
    tile[kRadius + kBlock + t] = i + kBlock < count ? in[i + kBlock] : 0;
  }
  __syncthreads();

  float sum = 0;
  for (int k = 0; k < kTaps; ++k) sum += weights[k] * tile[t + k];
  if (i < count) out[i] = sum;
}

void convolve_scalar(const std::vector<float>& in, const std::vector<float>& taps,
                     std::vector<float>& out) {
  for (int i = 0; i < kCount; ++i) {
    const int end = std::min(kTaps, kCount + kRadius - i);
    float sum = 0;
    for (int k = std::max(0, kRadius - i); k < end; ++k) sum += taps[k] * in[i + k - kRadius];
    out[i] = sum;
  }
}

int main() {
  show_device();
  std::vector<float> in(kCount);
  std::vector<float> taps(kTaps);
  for (int i = 0; i < kCount; ++i) in[i] = static_cast<float>(i * 37 % 101) / 101;
  for (int k = 0; k < kTaps; ++k) taps[k] = 1 / static_cast<float>(k + 2);

  check(cudaMemcpyToSymbol(weights, taps.data(), kTaps * sizeof(float)));
  const DeviceArray<float> device_in(in);
  const DeviceArray<float> device_out(kCount);
  const double kernel_time = best_time([&] {
    convolve<<<(kCount + kBlock - 1) / kBlock, kBlock>>>(device_in.data(), device_out.data(),
                                                         kCount);
  });
  std::vector<float> expected(kCount);
  const double scalar_time = best_time([&] { convolve_scalar(in, taps, expected); });

  std::printf("Scalar loop %8.2f ms\nCUDA kernel %8.2f ms, %.1f times as fast\n", scalar_time,
              kernel_time, scalar_time / kernel_time);
  const std::vector<float> out = device_out.to_host();
  const bool right = std::equal(out.begin(), out.end(), expected.begin(),
                                [](float a, float b) { return std::fabs(a - b) < 1e-5F; });
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
