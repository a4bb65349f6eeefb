// What the parts of <curand_kernel.h> share. Like them, it needs no standard header under NVRTC.
#pragma once

#include <curand.h>

// In device code a `const` table would use up the program's constant memory, and a `__device__` one
// would stay in programs that do not read it.
#if ANYWARP_ARCH
#define ANYWARP_RAND_TABLE static unsigned
#else
#define ANYWARP_RAND_TABLE static const unsigned
#endif

#ifdef __clang__
#define ANYWARP_RAND_NO_UNROLL _Pragma("nounroll")
#define ANYWARP_RAND_UNPREDICTABLE(condition) __builtin_unpredictable(condition)
#else
#define ANYWARP_RAND_UNPREDICTABLE(condition) (condition)
#define ANYWARP_RAND_NO_UNROLL
#endif

// Programs that make floats of words themselves use these.
#define CURAND_2POW32 (4294967296.0f)
#define CURAND_2POW32_DOUBLE (4294967296.0)
#define CURAND_2POW32_INV (2.3283064365386963e-10f)
#define CURAND_2POW32_INV_DOUBLE (2.3283064365386963e-10)
#define CURAND_2POW53_INV_DOUBLE (1.1102230246251565e-16)
#define CURAND_2PI (6.283185307179586f)
#define CURAND_2PI_DOUBLE (6.283185307179586)
#define CURAND_2POW32_INV_2PI (CURAND_2POW32_INV * CURAND_2PI)

#include <anywarp/rand/jump_tables.inc>

namespace __anywarp_rand {

/// The Box-Muller transform makes two numbers, and a state keeps the second for the next call.
template <class State>
ANYWARP_INLINE void forget_spares(State* state) {
  state->boxmuller_flag = 0;
  state->boxmuller_flag_double = 0;
  state->boxmuller_extra = 0;
  state->boxmuller_extra_double = 0;
}

}  // namespace __anywarp_rand
