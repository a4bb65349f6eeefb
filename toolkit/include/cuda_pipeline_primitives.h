// Asynchronous copies from global to shared memory. Before sm_80 they are done at once.
#pragma once

#include "cuda_awbarrier_primitives.h"

#ifdef __CUDA__
#if defined(__CUDA_ARCH__) && ANYWARP_ARCH >= 800
#define ANYWARP_ASYNCHRONOUS(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define ANYWARP_ASYNCHRONOUS(...) static_cast<void>(0)
#endif

namespace __anywarp {

template <size_t kBytes>
ANYWARP_DEVICE_INLINE void copy_async(void* to, const void* from, size_t zeros) {
#if defined(__CUDA_ARCH__) && ANYWARP_ARCH >= 800
#define ANYWARP_COPY(cache)                                                                      \
  ANYWARP_ASYNCHRONOUS("cp.async." cache                                                         \
                       ".shared.global [%0], [%1], %2, %3;" ::"l"(__cvta_generic_to_shared(to)), \
                       "l"(__cvta_generic_to_global(from)), "n"(kBytes),                         \
                       "r"(static_cast<unsigned int>(kBytes - zeros)))
  if (kBytes == 16) {
    ANYWARP_COPY("cg");
  } else {
    ANYWARP_COPY("ca");
  }
#undef ANYWARP_COPY
#else
  to = __builtin_assume_aligned(to, kBytes);
  if (zeros != 0) __builtin_memset(to, 0, kBytes);
  __builtin_memcpy(to, __builtin_assume_aligned(from, kBytes), kBytes - zeros);
#endif
}

}  // namespace __anywarp

/// `bytes` is also the alignment. The last `zeros` of them are cleared instead of copied.
ANYWARP_DEVICE_INLINE void __pipeline_memcpy_async(void* to_shared, const void* from_global,
                                                   size_t bytes, size_t zeros = 0) {
  if (bytes == 4) return __anywarp::copy_async<4>(to_shared, from_global, zeros);
  if (bytes == 8) return __anywarp::copy_async<8>(to_shared, from_global, zeros);
  if (bytes == 16) return __anywarp::copy_async<16>(to_shared, from_global, zeros);
  __assert_fail("the size is 4, 8 or 16", __FILE__, __LINE__, "__pipeline_memcpy_async");
}

ANYWARP_DEVICE_INLINE void __pipeline_commit() {
  ANYWARP_ASYNCHRONOUS("cp.async.commit_group;" ::);
}

/// Waits for all but the last `batches`; past 8, for more than was asked.
ANYWARP_DEVICE_INLINE void __pipeline_wait_prior(size_t batches) {
#define ANYWARP_WAIT(count)                                     \
  case count:                                                   \
    ANYWARP_ASYNCHRONOUS("cp.async.wait_group " #count ";" ::); \
    break;
  switch (batches < 8 ? batches : 8) {
    // clang-format off
    ANYWARP_WAIT(0) ANYWARP_WAIT(1) ANYWARP_WAIT(2) ANYWARP_WAIT(3) ANYWARP_WAIT(4)
    ANYWARP_WAIT(5) ANYWARP_WAIT(6) ANYWARP_WAIT(7) ANYWARP_WAIT(8)
    // clang-format on
  }
#undef ANYWARP_WAIT
}

/// Keeps the barrier's phase from ending before this thread's copies have.
ANYWARP_DEVICE_INLINE void __pipeline_arrive_on(__mbarrier_t* barrier __attribute__((unused))) {
  ANYWARP_ASYNCHRONOUS(
      "cp.async.mbarrier.arrive.shared.b64 [%0];" ::"l"(__cvta_generic_to_shared(barrier)));
}

#undef ANYWARP_ASYNCHRONOUS
#endif
