// Memory and launches for ISPC functions, spread over the cores by OpenMP.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "basics.h"

namespace bench {

template <class T>
using Handle = T*;

template <class T>
T* allocate(size_t bytes) {
  void* memory = std::aligned_alloc(256, (bytes + 255) / 256 * 256);  // as cudaMalloc aligns
  check(memory == nullptr, "aligned_alloc");
  return static_cast<T*>(memory);
}
inline void release(void* memory) { std::free(memory); }
inline void upload(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
inline void download(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
inline void fill(void* to, uint8_t byte, size_t bytes) { std::memset(to, byte, bytes); }
inline void synchronize() {}

// A launch that calls body(begin, end, args...) for each chunk of [0, count), on all cores.
template <class Body, class... Args>
auto parallel(Body body, int count, int chunk, Args... args) {
  return [=] {
#pragma omp parallel for schedule(dynamic)
    for (int begin = 0; begin < count; begin += chunk)
      body(begin, std::min(begin + chunk, count), args...);
  };
}

}  // namespace bench
