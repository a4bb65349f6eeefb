// The C-like interface to a barrier in shared memory, at which arriving and waiting are separate.
#pragma once

#include <stdint.h>

#include "cuda_runtime.h"

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

ANYWARP_INLINE uint32_t __mbarrier_maximum_count() { return (1U << 20) - 1; }

#ifdef __CUDA__
#if defined(__CUDA_ARCH__) && ANYWARP_ARCH >= 800

namespace __anywarp {
ANYWARP_DEVICE_INLINE __attribute__((address_space(3))) long* in_shared(__mbarrier_t* barrier) {
  return (__attribute__((address_space(3))) long*)barrier;
}
}  // namespace __anywarp

ANYWARP_DEVICE_INLINE void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  __nvvm_mbarrier_init_shared(__anywarp::in_shared(barrier), count);
}
ANYWARP_DEVICE_INLINE void __mbarrier_inval(__mbarrier_t* barrier) {
  __nvvm_mbarrier_inval_shared(__anywarp::in_shared(barrier));
}
ANYWARP_DEVICE_INLINE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  return __nvvm_mbarrier_arrive_shared(__anywarp::in_shared(barrier));
}
ANYWARP_DEVICE_INLINE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __nvvm_mbarrier_arrive_drop_shared(__anywarp::in_shared(barrier));
}
ANYWARP_DEVICE_INLINE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __nvvm_mbarrier_test_wait_shared(__anywarp::in_shared(barrier), token);
}
ANYWARP_DEVICE_INLINE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  unsigned int passed;
  asm volatile(
      "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
      : "=r"(passed)
      : "l"(__cvta_generic_to_shared(barrier)), "r"(parity ? 1 : 0)
      : "memory");
  return passed != 0;
}
ANYWARP_DEVICE_INLINE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  return __nvvm_mbarrier_pending_count(token);
}

#else

namespace __anywarp {
/// The word holds the pending arrivals, the expected ones from bit 32, and the phase in bit 63.
ANYWARP_DEVICE_INLINE __mbarrier_token_t arrive(__mbarrier_t* barrier, unsigned long long change) {
  auto* const word = reinterpret_cast<unsigned long long*>(barrier);
  __threadfence_block();
  const unsigned long long before = atomicAdd(word, -change);
  if (static_cast<uint32_t>(before) == 1)
    atomicAdd(word, (before - change) << 1 >> 33 | 1ULL << 63);
  return before;
}
}  // namespace __anywarp

ANYWARP_DEVICE_INLINE void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  *barrier = count * 0x100000001ULL;
}
ANYWARP_DEVICE_INLINE void __mbarrier_inval(__mbarrier_t*) {}
ANYWARP_DEVICE_INLINE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  return __anywarp::arrive(barrier, 1);
}
ANYWARP_DEVICE_INLINE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __anywarp::arrive(barrier, 0x100000001);
}
ANYWARP_DEVICE_INLINE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  const bool passed = (*static_cast<volatile __mbarrier_t*>(barrier) >> 63 != 0) != parity;
  __threadfence_block();
  return passed;
}
ANYWARP_DEVICE_INLINE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __mbarrier_test_wait_parity(barrier, token >> 63 != 0);
}
ANYWARP_DEVICE_INLINE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token) {
  return static_cast<uint32_t>(token);
}

#endif

// These may sleep for up to the time given, and never do.
ANYWARP_DEVICE_INLINE bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token,
                                               uint32_t) {
  return __mbarrier_test_wait(barrier, token);
}
ANYWARP_DEVICE_INLINE bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity,
                                                      uint32_t) {
  return __mbarrier_test_wait_parity(barrier, parity);
}
#endif
