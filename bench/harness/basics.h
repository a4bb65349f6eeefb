// Status checks and the wall clock.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace bench {

inline void check(int status, const char* what) {
  if (status == 0) return;
  std::fprintf(stderr, "%s: error %d\n", what, status);
  std::exit(1);
}
#define CHECK(call) bench::check(static_cast<int>(call), #call)

template <class Work>
double elapsed_ms(Work work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

}  // namespace bench
