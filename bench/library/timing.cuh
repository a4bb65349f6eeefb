// What the library's benchmarks share: timing, sizes and table rows.
#pragma once

#include <algorithm>
#include <anywarp/buffer.cuh>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using anywarp::buffer;
using std::int64_t;

/// The median time in seconds between two events round the work, after one run to warm up.
template <class Work>
double median_seconds(Work work, int runs = 11) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  work();
  std::vector<float> times(runs);
  for (float& milliseconds : times) {
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    anywarp::detail::check(cudaEventSynchronize(stop), "run the benchmark");
    cudaEventElapsedTime(&milliseconds, start, stop);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  std::sort(times.begin(), times.end());
  return times[runs / 2] / 1e3;
}

/// Prints the device's name. A CPU gets smaller inputs.
inline bool announce_is_gpu() {
  cudaDeviceProp device{};
  anywarp::detail::check(cudaGetDeviceProperties(&device, 0), "find a device");
  std::printf("On %s:\n", device.name);
  return std::strstr(device.name, "anywarp") == nullptr;
}

inline void demand(bool right, const char* what) {
  if (right) return;
  std::fprintf(stderr, "wrong result: %s\n", what);
  std::exit(1);
}
