// The linker keeps one copy of each inline function, and a CPU without AVX2 must never get one from
// here. So the standard headers come before the pragma, and pocketfft's namespace has another name.
#ifdef __x86_64__

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "libraries/fft/lines.h"

#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#define pocketfft pocketfft_avx2
#include "libraries/fft/vector_lines.h"

namespace anywarp::fft {

std::unique_ptr<LineTransform> plan_avx2_lines(const LineKind& kind) {
  return plan_vector_lines<32>(kind);
}

}  // namespace anywarp::fft
#pragma clang attribute pop

#endif
