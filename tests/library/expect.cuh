// What the library's tests share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <anywarp/buffer.cuh>
#include <cstring>
#include <random>
#include <string>
#include <vector>

using anywarp::buffer;
using std::int64_t;

/// x -> scale * x + shift. Composition is associative, does not commute, and never rounds.
struct Affine {
  unsigned scale;
  unsigned shift;
  __host__ __device__ bool operator==(const Affine& other) const {
    return scale == other.scale && shift == other.shift;
  }
};

struct Then {
  __host__ __device__ Affine operator()(Affine first, Affine second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

inline std::vector<Affine> random_affines(int64_t count, std::mt19937& random) {
  std::vector<Affine> values(count);
  for (Affine& value : values) {
    value = {static_cast<unsigned>(random() | 1), static_cast<unsigned>(random())};
  }
  return values;
}

/// Names the first difference, where GoogleTest would print both arrays.
template <class T>
testing::AssertionResult same(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got == wanted) return testing::AssertionSuccess();
  const auto [one, other] = std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end());
  auto failure = testing::AssertionFailure() << "sizes " << got.size() << " and " << wanted.size()
                                             << " differ at " << one - got.begin();
  if (one != got.end() && other != wanted.end()) {
    failure << ": " << testing::PrintToString(*one) << " is not " << testing::PrintToString(*other);
  }
  return failure;
}

template <class Error, class Action>
testing::AssertionResult throws(const std::string& part, Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (std::string(error.what()).find(part) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

inline bool on_cpu() {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  return std::strstr(properties.name, "anywarp") != nullptr;
}

/// A test whose body is no private member, which nvcc demands for device lambdas.
#define DEVICE_TEST(suite, name)          \
  void suite##_##name();                  \
  TEST(suite, name) { suite##_##name(); } \
  void suite##_##name()
