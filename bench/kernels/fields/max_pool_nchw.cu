// Padded max pooling of a 4-D tensor, with a flat index split by / and % in a grid-stride loop.
#include <cfloat>

#include "../kernels.h"

struct Pool {
  int batch, channels, height, width, out_height, out_width, window, stride, padding;
};

__global__ void max_pool(const float* in, float* out, int count, Pool p) {
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count;
       index += blockDim.x * gridDim.x) {
    const int out_x = index % p.out_width, out_y = index / p.out_width % p.out_height;
    const int channel = index / p.out_width / p.out_height % p.channels;
    const int image = index / p.out_width / p.out_height / p.channels;
    const int top = out_y * p.stride - p.padding, left = out_x * p.stride - p.padding;
    const int bottom = min(top + p.window, p.height), right = min(left + p.window, p.width);
    const float* plane = in + (image * p.channels + channel) * p.height * p.width;
    float best = -FLT_MAX;
    for (int y = max(top, 0); y < bottom; ++y)
      for (int x = max(left, 0); x < right; ++x) best = fmaxf(best, plane[y * p.width + x]);
    out[index] = best;
  }
}

// Takes maxima down the window's rows into a padded row, then along that.
LOOP void max_pool_loop(const float* __restrict__ in, float* __restrict__ out, Pool p) {
  std::vector<float> padded(p.width + 2 * p.padding, -FLT_MAX);
  float* row = padded.data() + p.padding;
  for (int plane = 0; plane < p.batch * p.channels; ++plane, in += p.height * p.width)
    for (int out_y = 0; out_y < p.out_height; ++out_y, out += p.out_width) {
      const int start = out_y * p.stride - p.padding;
      const int top = std::max(start, 0), bottom = std::min(start + p.window, p.height);
      std::copy_n(in + top * p.width, p.width, row);
      for (int y = top + 1; y < bottom; ++y)
        for (int x = 0; x < p.width; ++x) row[x] = std::max(row[x], in[y * p.width + x]);
      for (int x = 0; x < p.out_width; ++x) out[x] = padded[x * p.stride];
      for (int k = 1; k < p.window; ++k)
        for (int x = 0; x < p.out_width; ++x) out[x] = std::max(out[x], padded[x * p.stride + k]);
    }
}

int main(int argc, char** argv) {
  Benchmark benchmark("max_pool_nchw", argc, argv);
  const int side = benchmark.size(112, 17), window = benchmark.size(3, 3);
  const int stride = benchmark.size(2, 2), padding = window / 2;
  const int batch = benchmark.size(2, 2), channels = benchmark.size(64, 3);
  const int out_side = (side + 2 * padding - window) / stride + 1;
  const Pool pool{batch, channels, side, side, out_side, out_side, window, stride, padding};
  const int count = batch * channels * out_side * out_side;
  std::vector<float> in = random_values<float>(batch * channels * side * side, -999, 999, 0.01),
                     want(count);
  Buffer<float> d_in(in), d_out(count);
  benchmark.time(
      8, [&] { max_pool<<<(count + 255) / 256, 256>>>(d_in.data(), d_out.data(), count, pool); },
      [&] { max_pool_loop(in.data(), want.data(), pool); });
  return benchmark.report(d_out.read() == want);
}
