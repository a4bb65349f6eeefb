// What the math tests share: running an expression on the device, and seeded arguments for it.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "../harness/expect.h"

template <class In, class Out, class Function>
__global__ void apply(const In* in, Out* out, int count, Function function) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = function(in[i]);
}

template <class Out, class In, class Function>
std::vector<Out> on_device(const std::vector<In>& in, Function function) {
  const int count = static_cast<int>(in.size());
  std::vector<Out> out(count);
  In* device_in;
  Out* device_out;
  OK(cudaMalloc(&device_in, count * sizeof(In)));
  OK(cudaMalloc(&device_out, count * sizeof(Out)));
  OK(cudaMemcpy(device_in, in.data(), count * sizeof(In), cudaMemcpyHostToDevice));
  apply<<<(count + 127) / 128, 128>>>(device_in, device_out, count, function);
  OK(cudaGetLastError());
  OK(cudaMemcpy(out.data(), device_out, count * sizeof(Out), cudaMemcpyDeviceToHost));
  OK(cudaFree(device_in));
  OK(cudaFree(device_out));
  return out;
}

template <class To, class From>
__host__ __device__ To reinterpret(From from) {
  return __builtin_bit_cast(To, from);
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Equal bits, or both NaN.
template <class T>
bool identical(T a, T b) {
  return (a != a && b != b) || reinterpret<BitsOf<T>>(a) == reinterpret<BitsOf<T>>(b);
}

template <class T>
struct Arguments {
  T x{}, y{}, z{}, w{};
  int n = 0;
};

/// Where a function does most of its work: the ranges of x, of the other reals, and of n.
struct Focus {
  double low = -10, high = 10;
  double other = 10;
  int least_n = 0, most_n = 0;
};

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  const T infinity = Limits::infinity();
  std::vector<T> values = {Limits::quiet_NaN()};
  for (const T value :
       {T(0), Limits::min(), T(0.5), T(1), T(1.5), T(2), T(3), T(M_PI / 2), T(10), T(0x1p23),
        T(0x1p31), T(0x1p32), T(0x1p52), T(0x1p63), T(0x1p64),
        // The doubles that lie nearest to a multiple of pi/2, small and large.
        T(0x1.6c6cbc45dc8dep5), T(0x1.b951f1572eba5p23), T(0x1.6ac5b262ca1ffp849), Limits::max()}) {
    for (const T near : {std::nextafter(value, T(0)), value, std::nextafter(value, infinity)}) {
      values.insert(values.end(), {near, -near});
    }
  }
  return values;
}

/// Every pair of edge values as x and y, then `count` seeded ones.
template <class T>
std::vector<Arguments<T>> make_arguments(const Focus& focus, int count, unsigned seed) {
  std::mt19937_64 random(seed);
  const std::vector<T> edges = edge_values<T>();
  const auto between = [&](double low, double high) {
    return low + (high - low) * (static_cast<double>(random() >> 11) * 0x1p-53);
  };
  const auto signed_power = [&](int low, int high) {
    return std::exp2(between(low, high)) * (random() % 2 ? 1 : -1);
  };
  const auto draw = [&](int kind, double low, double high) -> T {
    constexpr int kDigits = std::numeric_limits<T>::digits;
    switch (kind) {
      case 0: {
        // The host's functions treat signalling NaNs apart, and a GPU's do not.
        const T any = reinterpret<T>(static_cast<BitsOf<T>>(random()));
        return any == any ? any : std::numeric_limits<T>::quiet_NaN();
      }
      case 1:
        return signed_power(-kDigits, kDigits);
      case 2:
        return signed_power(-4, 4);
      case 3:
        return static_cast<int>(random() % 17 - 8) / 2.0 + signed_power(-kDigits, 0);
      case 4:
        return std::rint(signed_power(0, 20)) * (random() % 2 ? M_PI / 2 : 0.5);
      default:
        return between(low, high);
    }
  };
  const auto integer = [&] {
    return focus.least_n + static_cast<int>(random() % (focus.most_n - focus.least_n + 1));
  };

  std::vector<Arguments<T>> all;
  const auto edge = [&] { return edges[random() % edges.size()]; };
  for (const T x : edges) {
    for (const T y : edges) all.push_back({x, y, edge(), edge(), integer()});
  }
  for (int i = 0; i < count; ++i) {
    const int kind = i % 8;
    const auto other = [&] {
      return draw(i % 16 < 8 ? kind : static_cast<int>(random() % 8), -focus.other, focus.other);
    };
    all.push_back({draw(kind, focus.low, focus.high), other(), other(), other(), integer()});
  }
  return all;
}
