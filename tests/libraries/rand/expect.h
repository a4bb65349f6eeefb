// Counting mismatches, and judging samples of a distribution.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

inline int failures = 0;
inline std::string context;

inline bool expect(bool holds, const char* what, double got = 0, double wanted = 0) {
  if (holds) return true;
  std::printf("%s: %s: %.17g, not %.17g\n", context.c_str(), what, got, wanted);
  ++failures;
  return false;
}

inline bool expect_near(const char* what, double got, double wanted, double tolerance) {
  return expect(std::fabs(got - wanted) <= tolerance, what, got, wanted);
}
#define EXPECT_STATUS(call, status) expect_near(#call, call, status, 0)
#define EXPECT_OK(call) EXPECT_STATUS(call, 0)

/// Device memory that is not written until the test does.
template <class T>
class Buffer {
 public:
  explicit Buffer(std::size_t count) : count_(count) {
    EXPECT_OK(cudaMalloc(&data_, std::max<std::size_t>(count, 1) * sizeof(T)));
  }
  Buffer(const T* values, std::size_t count) : Buffer(count) {
    EXPECT_OK(cudaMemcpy(data_, values, count * sizeof(T), cudaMemcpyHostToDevice));
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  operator T*() const { return data_; }
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(count_);
    EXPECT_OK(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

/// Kolmogorov's test, which a true sample fails once in 10^7 times. The slack is for the rounded
/// normal numbers that stand in at large means.
inline void expect_poisson(const std::vector<unsigned>& counts, double mean) {
  if (!expect(!counts.empty(), "there is a sample")) return;
  std::map<unsigned, double> shares;
  for (const unsigned count : counts) shares[count] += 1.0 / counts.size();
  const double reach = 8 * std::sqrt(mean) + 12;
  if (!expect_near("the largest count", shares.rbegin()->first, mean, reach)) return;
  double gap = 0;
  double worst = 0;
  for (unsigned k = 0; k < mean + reach; ++k) {
    if (shares.count(k) != 0) gap += shares[k];
    gap -= std::exp(k * std::log(mean) - mean - std::lgamma(k + 1));
    worst = std::max(worst, std::fabs(gap));
  }
  const double slack = mean >= 1000 ? 0.003 : 0;
  expect_near("the distance from Poisson", worst, 0, 2.9 / std::sqrt(counts.size()) + slack);
}

inline int verdict() {
  std::puts(failures == 0 ? "PASS" : "FAIL");
  return failures == 0 ? 0 : 1;
}
