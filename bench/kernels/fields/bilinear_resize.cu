// A bilinear resize of a uchar4 image, with a thread to each new pixel and clamps at the edges.
#include "../kernels.h"

struct Image {
  uchar4* pixels;
  int width, height;
};

// The two source positions around a new one, and the share of the second.
struct Span {
  int low, high;
  float share;
};

__host__ __device__ inline Span span_at(int position, float scale, int size) {
  const float source = fmaxf((position + 0.5f) * scale - 0.5f, 0.0f);
  const int low = int(source);
  return {low, low + 1 < size ? low + 1 : size - 1, source - low};
}

__device__ inline void accumulate(float4& sum, uchar4 pixel, float weight) {
  sum.x += pixel.x * weight;
  sum.y += pixel.y * weight;
  sum.z += pixel.z * weight;
  sum.w += pixel.w * weight;
}

__device__ inline unsigned char to_byte(float value) {
  return min(max(__float2int_rn(value), 0), 255);
}

__global__ void resize(Image in, Image out, float scale_x, float scale_y) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= out.width || y >= out.height) return;
  const Span across = span_at(x, scale_x, in.width), down = span_at(y, scale_y, in.height);
  const uchar4 *upper = in.pixels + down.low * in.width, *lower = in.pixels + down.high * in.width;
  float4 sum = make_float4(0, 0, 0, 0);
  accumulate(sum, upper[across.low], (1 - across.share) * (1 - down.share));
  accumulate(sum, upper[across.high], across.share * (1 - down.share));
  accumulate(sum, lower[across.low], (1 - across.share) * down.share);
  accumulate(sum, lower[across.high], across.share * down.share);
  out.pixels[y * out.width + x] =
      make_uchar4(to_byte(sum.x), to_byte(sum.y), to_byte(sum.z), to_byte(sum.w));
}

// Blends two source rows, then samples along the blend.
LOOP void resize_loop(const uint8_t* __restrict__ in, int in_width, int in_height,
                      uint8_t* __restrict__ out, int width, int height, float scale_x,
                      float scale_y) {
  std::vector<Span> columns(width);
  std::vector<float> blend(4 * in_width), row(4 * width);
  for (int x = 0; x < width; ++x) columns[x] = span_at(x, scale_x, in_width);
  for (int y = 0; y < height; ++y, out += 4 * width) {
    const Span down = span_at(y, scale_y, in_height);
    const uint8_t *upper = in + 4 * down.low * in_width, *lower = in + 4 * down.high * in_width;
    for (int i = 0; i < 4 * in_width; ++i) blend[i] = upper[i] + (lower[i] - upper[i]) * down.share;
    for (int x = 0; x < width; ++x) {
      const Span across = columns[x];
      const float *left = &blend[4 * across.low], *right = &blend[4 * across.high];
      float pixel[4];
      for (int c = 0; c < 4; ++c) pixel[c] = left[c] + (right[c] - left[c]) * across.share;
      std::copy_n(pixel, 4, &row[4 * x]);
    }
    for (int i = 0; i < 4 * width; ++i) out[i] = uint8_t(row[i] + 0.5f);
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("bilinear_resize", argc, argv);
  const int in_width = benchmark.size(1920, 90), in_height = benchmark.size(1080, 50);
  const int width = benchmark.size(1366, 67), height = benchmark.size(766, 35);
  const float scale_x = float(in_width) / width, scale_y = float(in_height) / height;
  std::vector<uint8_t> in = random_values<uint8_t>(4 * in_width * in_height, 0, 255);
  std::vector<uint8_t> want(4 * width * height);
  Buffer<uint8_t> d_in(in), d_out(want.size());
  const Image from{reinterpret_cast<uchar4*>(d_in.data()), in_width, in_height};
  const Image to{reinterpret_cast<uchar4*>(d_out.data()), width, height};
  const dim3 grid((width + 31) / 32, (height + 7) / 8), block(32, 8);
  benchmark.time(
      4, [&] { resize<<<grid, block>>>(from, to, scale_x, scale_y); },
      [&] {
        resize_loop(in.data(), in_width, in_height, want.data(), width, height, scale_x, scale_y);
      });
  const std::vector<uint8_t> got = d_out.read();
  const auto within_one = [](int a, int b) { return std::abs(a - b) <= 1; };
  return benchmark.report(std::equal(got.begin(), got.end(), want.begin(), within_one));
}
