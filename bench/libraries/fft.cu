// flags: -O2 -Xcompiler=-march=native -I{build}/src/libraries/fft/include -lcufft
// cuFFT against pocketfft called directly, with its own threads and its cache of plans.
#include <cufft.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <vector>

#ifndef __CUDA_ARCH__
#define POCKETFFT_CACHE_SIZE 16
#include <pocketfft_hdronly.h>

using Complex = std::complex<float>;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what);
  std::exit(1);
}

size_t threads() {
  if (const char* chosen = std::getenv("ANYWARP_THREADS")) return std::atoi(chosen);
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

template <class Body>
double best_ms(Body body) {
  double best = 1e30;
  for (int round = 0; round < 20; ++round) {
    const auto start = std::chrono::steady_clock::now();
    body();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count());
  }
  return best;
}

pocketfft::stride_t strides_of(const pocketfft::shape_t& shape, ptrdiff_t bytes) {
  pocketfft::stride_t strides(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; bytes *= shape[axis]) strides[axis] = bytes;
  return strides;
}

void measure(const char* name, cufftType type, int batch, std::vector<int> n) {
  const bool is_real = type == CUFFT_R2C;
  pocketfft::shape_t shape{size_t(batch)}, axes;
  for (const int size : n) {
    axes.push_back(shape.size());
    shape.push_back(size);
  }
  pocketfft::shape_t bins = shape;
  if (is_real) bins.back() = bins.back() / 2 + 1;
  const pocketfft::stride_t from = strides_of(shape, is_real ? sizeof(float) : sizeof(Complex));
  const pocketfft::stride_t to = strides_of(bins, sizeof(Complex));

  // Both work on the same memory.
  const size_t numbers = batch * from[0] / sizeof(float), results = batch * to[0] / sizeof(Complex);
  float* input;
  Complex* output;
  require(cudaMallocManaged(&input, numbers * sizeof(float)) == cudaSuccess &&
              cudaMallocManaged(&output, results * sizeof(Complex)) == cudaSuccess,
          "no memory");
  std::generate_n(input, numbers, [] { return std::rand() / float(RAND_MAX) - 0.5f; });

  cufftHandle plan;
  require(cufftPlanMany(&plan, n.size(), n.data(), nullptr, 1, 0, nullptr, 1, 0, type, batch) ==
              CUFFT_SUCCESS,
          "no plan");
  const double ours = best_ms([&] {
    auto* const result = reinterpret_cast<cufftComplex*>(output);
    const cufftResult status =
        is_real ? cufftExecR2C(plan, input, result)
                : cufftExecC2C(plan, reinterpret_cast<cufftComplex*>(input), result, CUFFT_FORWARD);
    require(status == CUFFT_SUCCESS && cudaDeviceSynchronize() == cudaSuccess, "cuFFT failed");
  });
  const std::vector<Complex> answer(output, output + results);

  const double peer = best_ms([&, count = threads()] {
    if (is_real) {
      pocketfft::r2c(shape, from, to, axes, true, input, output, 1.0f, count);
    } else {
      pocketfft::c2c(shape, from, to, axes, true, reinterpret_cast<Complex*>(input), output, 1.0f,
                     count);
    }
  });
  double error = 0, size = 0;
  for (size_t index = 0; index < results; ++index) {
    error += std::norm(answer[index] - output[index]);
    size += std::norm(output[index]);
  }
  require(error <= 1e-11 * size, "the results differ");
  std::printf("%s_ms %.3f\n%s_peer_ms %.3f\n", name, ours, name, peer);
  cufftDestroy(plan);
  cudaFree(input);
  cudaFree(output);
}

int main() {
  measure("fft_batch_1d", CUFFT_C2C, 4096, {1024});
  measure("fft_long_1d", CUFFT_C2C, 1, {1 << 20});
  measure("fft_real_2d", CUFFT_R2C, 1, {2048, 2048});
  measure("fft_3d", CUFFT_C2C, 1, {128, 128, 128});
}
#endif
