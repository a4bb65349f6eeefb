// What every workload's host program uses: device arrays, timing and verification.
// It is CUDA unless PEER_OPENCL or PEER_ISPC is defined. A program prints lines of NAME VALUE.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "inputs.h"

#if defined(PEER_OPENCL)
#include "opencl_device.h"
#elif defined(PEER_ISPC)
#include "ispc_device.h"
#else
#include "cuda_device.h"
#endif

namespace bench {

// An array on the device.
template <class T>
struct Buffer {
  const size_t count;
  const Handle<T> data;

  // Starts as all-ones bytes (NaN, -1), so that an element never written fails verification.
  explicit Buffer(size_t size) : count(size), data(allocate<T>(bytes())) {
    fill(data, 0xff, bytes());
  }
  explicit Buffer(const std::vector<T>& host) : count(host.size()), data(allocate<T>(bytes())) {
    write(host);
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { release(data); }

  size_t bytes() const { return count * sizeof(T); }
  void zero() { fill(data, 0, bytes()); }
  void write(const std::vector<T>& host) { upload(data, host.data(), bytes()); }
  std::vector<T> read() const {
    std::vector<T> host(count);
    download(host.data(), data, bytes());
    return host;
  }
};

constexpr unsigned blocks(unsigned count, unsigned block) { return (count + block - 1) / block; }

template <class Launch>
double launch_ms(Launch launch) {
#ifdef BENCH_GPU
  return event_ms(launch);
#else
  return elapsed_ms([&] {
    launch();
    synchronize();
  });
#endif
}

// The best time of a launch in 0.3 s of runs, at least two, that follow a first run. What the first
// takes beyond the best is the time to compile.
// `reset` restores, untimed, whatever the kernels update in place.
template <class Launch, class Reset>
double best_ms(Launch launch, Reset reset) {
  const auto run = [&] {
    reset();
    synchronize();
    return launch_ms(launch);
  };
  const double first = run();
  double best = INFINITY, total = 0;
  for (int runs = 0; runs < 2 || total < 300; ++runs)
    total += elapsed_ms([&] { best = std::min(best, run()); });
  std::printf("compile_ms %.3f\n", first - best);
  return best;
}

template <class Launch>
double best_ms(Launch launch) {
  return best_ms(launch, [] {});
}

// An element is right when |got - want| <= absolute + relative * |want|.
struct Tolerance {
  double absolute = 0, relative = 0;
  double outliers = 0;  // the fraction of elements that may be wrong
};

// Verifies `got` against the problem's scalar reference, prints the time, gives the exit status.
template <class Problem, class T>
int report(const Problem& problem, const std::vector<T>& got, double ms) {
  std::vector<T> want(got.size());
  std::printf("reference_ms %.3f\n", elapsed_ms([&] { problem.reference(want.data()); }));
  const Tolerance& tolerance = problem.tolerance;
  size_t wrong = 0, first = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double expected = want[i], error = std::fabs(got[i] - expected);
    const bool right = error <= tolerance.absolute + tolerance.relative * std::fabs(expected);
    if (!right && wrong++ == 0) first = i;
  }
  if (wrong > tolerance.outliers * got.size()) {
    std::fprintf(stderr, "%s: %zu of %zu wrong, first at %zu: got %.10g, want %.10g\n",
                 problem.name, wrong, got.size(), first, double(got[first]), double(want[first]));
    return 1;
  }
  std::printf("ms %.5f\n", ms);
  return 0;
}

}  // namespace bench
