// 2-D texture objects with point and linear filtering under all four address modes.
#include <cuda_runtime.h>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kW = 16, kH = 8, kSamples = 1024;

__global__ void sample(cudaTextureObject_t texture, const float2* at, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = tex2D<float>(texture, at[i].x, at[i].y);
}

// The texel that index i refers to, or -1 for the border.
int resolve(int i, int size, cudaTextureAddressMode mode) {
  int folded = (i % (2 * size) + 2 * size) % (2 * size);
  switch (mode) {
    case cudaAddressModeWrap:
      return folded % size;
    case cudaAddressModeMirror:
      return folded < size ? folded : 2 * size - 1 - folded;
    case cudaAddressModeClamp:
      return std::clamp(i, 0, size - 1);
    default:
      return i >= 0 && i < size ? i : -1;
  }
}

double reference(const std::vector<float>& image, float2 at, cudaTextureAddressMode mode,
                 bool linear) {
  auto texel = [&](int x, int y) -> double {
    x = resolve(x, kW, mode), y = resolve(y, kH, mode);
    return x < 0 || y < 0 ? 0 : image[y * kW + x];
  };
  double x = at.x * kW - 0.5 * linear, y = at.y * kH - 0.5 * linear;
  int i = int(std::floor(x)), j = int(std::floor(y));
  double a = linear ? x - i : 0, b = linear ? y - j : 0;
  return (1 - b) * ((1 - a) * texel(i, j) + a * texel(i + 1, j)) +
         b * ((1 - a) * texel(i, j + 1) + a * texel(i + 1, j + 1));
}

int main() {
  std::mt19937 rng(35);
  std::vector<float> image(kW * kH);
  for (float& v : image) v = rng() % 1000 / 1000.0f;
  // Normalized coordinates in (-1, 2) at odd eighths of a texel, so never on a texel's edge.
  std::vector<float2> at(kSamples);
  for (float2& p : at) {
    p.x = (2 * (rng() % (12 * kW)) + 1) / (8.0f * kW) - 1;
    p.y = (2 * (rng() % (12 * kH)) + 1) / (8.0f * kH) - 1;
  }
  float2* dAt = upload(at);
  float* dOut = upload(std::vector<float>(kSamples));

  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  const size_t row = kW * sizeof(float);
  OK(cudaMallocArray(&array, &format, kW, kH));
  OK(cudaMemcpy2DToArray(array, 0, 0, image.data(), row, row, kH, cudaMemcpyHostToDevice));
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;

  for (auto mode :
       {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder})
    for (bool linear : {false, true}) {
      cudaTextureDesc desc = {};
      desc.addressMode[0] = desc.addressMode[1] = mode;
      desc.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
      desc.readMode = cudaReadModeElementType;
      desc.normalizedCoords = 1;
      cudaTextureObject_t texture;
      OK(cudaCreateTextureObject(&texture, &resource, &desc, nullptr));
      sample<<<kSamples / 64, 64>>>(texture, dAt, dOut);
      auto got = download(dOut, kSamples);
      for (int i = 0; i < kSamples; i++) {
        double want = reference(image, at[i], mode, linear);
        EXPECT_OR_SAY(std::fabs(got[i] - want) <= (linear ? 1.0 / 128 : 0),
                      "mode %d linear %d at (%g, %g): %g, want %g", int(mode), linear, at[i].x,
                      at[i].y, got[i], want);
      }
      OK(cudaDestroyTextureObject(texture));
    }
  OK(cudaFreeArray(array));
  release(dAt, dOut);
  puts("PASS");
}
