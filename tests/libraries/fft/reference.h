// What the tests of cuFFT share: reports, arrays on the device, and the transform by its
// definition.
#pragma once

#include <cuda_runtime.h>
#include <cufftXt.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using Complex = std::complex<double>;
using Values = std::vector<Complex>;
using Sizes = std::vector<long long>;

inline int failures = 0;
inline char current_case[300] = "";

inline bool expect_equal(long long got, long long wanted, const char* text, int line) {
  if (got == wanted) return true;
  std::printf("line %d: %s gives %lld, not %lld. %s\n", line, text, got, wanted, current_case);
  ++failures;
  return false;
}
#define GIVES(wanted, ...) expect_equal(__VA_ARGS__, wanted, #__VA_ARGS__, __LINE__)
#define OK(...) GIVES(0, __VA_ARGS__)
#define EXPECT(...) GIVES(true, __VA_ARGS__)

inline int finish() {
  std::puts(failures == 0 ? "PASS" : "FAIL");
  return failures != 0;
}

inline bool is_on_cpu() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  return std::strstr(properties.name, "anywarp") != nullptr;
}

inline unsigned long long random_state = 1;
inline int below(int limit) {
  random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (random_state >> 33) % limit;
}

/// From -1 to 1, and exact in every precision.
inline Values random_values(long long count, bool is_real = false) {
  Values values(count);
  for (Complex& value : values) {
    value.real(below(257) / 128.0 - 1);
    if (!is_real) value.imag(below(257) / 128.0 - 1);
  }
  return values;
}

inline long long product(const Sizes& sizes) {
  long long all = 1;
  for (const long long size : sizes) all *= size;
  return all;
}

/// Of each array in a packed batch. The direction is the sign of the exponent.
inline Values transformed(Values values, const Sizes& sizes, int direction) {
  long long step = product(sizes);
  for (const long long n : sizes) {
    step /= n;
    Values roots(n), next(values.size());
    for (long long k = 0; k < n; ++k) roots[k] = std::polar(1.0, direction * 2 * M_PI * k / n);
    for (size_t index = 0; index < values.size(); ++index) {
      const long long k = index / step % n;
      const Complex* from = &values[index - k * step];
      double real = 0, imaginary = 0;
      for (long long t = 0, turn = 0; t < n; ++t, turn += k - (turn + k >= n ? n : 0)) {
        const Complex a = from[t * step], b = roots[turn];
        real += a.real() * b.real() - a.imag() * b.imag();
        imaginary += a.real() * b.imag() + a.imag() * b.real();
      }
      next[index] = {real, imaginary};
    }
    values.swap(next);
  }
  return values;
}

/// The part of each row of n that a real transform keeps.
inline Values halved(const Values& spectrum, long long n) {
  Values half;
  for (size_t index = 0; index < spectrum.size(); ++index) {
    if (index % n <= size_t(n / 2)) half.push_back(spectrum[index]);
  }
  return half;
}

/// The error's Euclidean norm may be `tolerance` times that of the result.
inline void expect_near(const Values& got, const Values& wanted, double tolerance) {
  double error = 0, size = 0;
  for (size_t index = 0; index < wanted.size(); ++index) {
    error += std::norm(got.at(index) - wanted[index]);
    size += std::norm(wanted[index]);
  }
  if (error <= tolerance * tolerance * size) return;
  std::printf("the error is %g, over %g. %s\n", std::sqrt(error / size), tolerance, current_case);
  ++failures;
}

constexpr double kSingleTolerance = 2e-6;
constexpr double kDoubleTolerance = 1e-14;

template <class T>
class OnDevice {
 public:
  explicit OnDevice(size_t count) : count_(count) { OK(cudaMalloc(&data_, count * sizeof(T))); }
  explicit OnDevice(const std::vector<T>& values) : OnDevice(values.size()) {
    OK(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
    OK(cudaDeviceSynchronize());
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { OK(cudaFree(data_)); }

  template <class As = T>
  As* data() const {
    return reinterpret_cast<As*>(data_);
  }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};
