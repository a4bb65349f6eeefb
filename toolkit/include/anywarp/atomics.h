// The atomic functions. All are relaxed; the suffixes _block and _system change only the scope.
//
// At device scope they are Clang's builtins, because the compiler then finds the state space and
// writes atom.shared, which the CPU runs without a lock. Those builtins lose any other scope, so
// the suffixed forms are inline PTX.
#pragma once

#include "../host_defines.h"

// Like nvcc, keep the compiler from moving ordinary accesses across an atomic.
#define ANYWARP_IN_PROGRAM_ORDER(T, expression) \
  asm volatile("" ::: "memory");                \
  const T old = expression;                     \
  asm volatile("" ::: "memory");                \
  return old;

#if defined(__CUDA_ARCH__) && ANYWARP_ARCH < 700
#define ANYWARP_ATOM "atom."
#else
#define ANYWARP_ATOM "atom.relaxed."
#endif

#define ANYWARP_SCOPED_ATOMIC(name, T, instruction, constraint, operand) \
  static ANYWARP_DEVICE_INLINE T name(T* address, T value) {             \
    T old;                                                               \
    asm volatile(ANYWARP_ATOM instruction " %0, [%1], %2;"               \
                 : "=" constraint(old)                                   \
                 : "l"(address), constraint(operand)                     \
                 : "memory");                                            \
    return old;                                                          \
  }

#define ANYWARP_ATOMIC_WITH(name, T, builtin, instruction, constraint, operand)            \
  static ANYWARP_DEVICE_INLINE T name(T* address, T value){ANYWARP_IN_PROGRAM_ORDER(       \
      T, __anywarp::builtin(address, operand))} ANYWARP_SCOPED_ATOMIC(name##_block, T,     \
                                                                      "cta." instruction,  \
                                                                      constraint, operand) \
      ANYWARP_SCOPED_ATOMIC(name##_system, T, "sys." instruction, constraint, operand)

#define ANYWARP_ATOMIC(name, T, builtin, instruction, constraint) \
  ANYWARP_ATOMIC_WITH(name, T, builtin, instruction, constraint, value)

#define ANYWARP_SCOPED_CAS(name, T, instruction, constraint)               \
  static ANYWARP_DEVICE_INLINE T name(T* address, T expected, T desired) { \
    T old;                                                                 \
    asm volatile(ANYWARP_ATOM instruction " %0, [%1], %2, %3;"             \
                 : "=" constraint(old)                                     \
                 : "l"(address), constraint(expected), constraint(desired) \
                 : "memory");                                              \
    return old;                                                            \
  }

#define ANYWARP_CAS(T, instruction, constraint)                                                    \
  static ANYWARP_DEVICE_INLINE T atomicCAS(T* address, T expected,                                 \
                                           T desired){ANYWARP_IN_PROGRAM_ORDER(                    \
      T, __anywarp::compare_exchange(address, expected,                                            \
                                     desired))} ANYWARP_SCOPED_CAS(atomicCAS_block, T,             \
                                                                   "cta." instruction, constraint) \
      ANYWARP_SCOPED_CAS(atomicCAS_system, T, "sys." instruction, constraint)

#define ANYWARP_INTEGER_ATOMICS(T, sign, bits, constraint)                \
  ANYWARP_ATOMIC(atomicMin, T, fetch_min, "min." #sign #bits, constraint) \
  ANYWARP_ATOMIC(atomicMax, T, fetch_max, "max." #sign #bits, constraint) \
  ANYWARP_ATOMIC(atomicAnd, T, fetch_and, "and.b" #bits, constraint)      \
  ANYWARP_ATOMIC(atomicOr, T, fetch_or, "or.b" #bits, constraint)         \
  ANYWARP_ATOMIC(atomicXor, T, fetch_xor, "xor.b" #bits, constraint)

#define ANYWARP_FETCH(operation)                                                                 \
  template <class Value>                                                                         \
  ANYWARP_DEVICE_INLINE Value operation(Value* address, Value value) {                           \
    return __scoped_atomic_##operation(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); \
  }

namespace __anywarp {

ANYWARP_FETCH(fetch_add)
ANYWARP_FETCH(fetch_min)
ANYWARP_FETCH(fetch_max)
ANYWARP_FETCH(fetch_and)
ANYWARP_FETCH(fetch_or)
ANYWARP_FETCH(fetch_xor)
ANYWARP_FETCH(fetch_uinc)
ANYWARP_FETCH(fetch_udec)

template <class Value>
ANYWARP_DEVICE_INLINE Value exchange(Value* address, Value value) {
  Value old;
  __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  return old;
}

template <class Value>
ANYWARP_DEVICE_INLINE Value compare_exchange(Value* address, Value expected, Value desired) {
  __scoped_atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  return expected;
}

}  // namespace __anywarp

ANYWARP_ATOMIC(atomicAdd, int, fetch_add, "add.s32", "r")
ANYWARP_ATOMIC(atomicAdd, unsigned int, fetch_add, "add.u32", "r")
ANYWARP_ATOMIC(atomicAdd, unsigned long long, fetch_add, "add.u64", "l")
ANYWARP_ATOMIC(atomicAdd, float, fetch_add, "add.f32", "f")
// Programs define this one themselves for older architectures.
#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 600
ANYWARP_ATOMIC(atomicAdd, double, fetch_add, "add.f64", "d")
#endif

ANYWARP_ATOMIC_WITH(atomicSub, int, fetch_add, "add.s32", "r", static_cast<int>(0U - value))
ANYWARP_ATOMIC_WITH(atomicSub, unsigned int, fetch_add, "add.u32", "r", 0U - value)
ANYWARP_ATOMIC(atomicInc, unsigned int, fetch_uinc, "inc.u32", "r")
ANYWARP_ATOMIC(atomicDec, unsigned int, fetch_udec, "dec.u32", "r")

ANYWARP_ATOMIC(atomicExch, int, exchange, "exch.b32", "r")
ANYWARP_ATOMIC(atomicExch, unsigned int, exchange, "exch.b32", "r")
ANYWARP_ATOMIC(atomicExch, unsigned long long, exchange, "exch.b64", "l")
ANYWARP_ATOMIC(atomicExch, float, exchange, "exch.b32", "f")

ANYWARP_INTEGER_ATOMICS(int, s, 32, "r")
ANYWARP_INTEGER_ATOMICS(unsigned int, u, 32, "r")
ANYWARP_INTEGER_ATOMICS(long long, s, 64, "l")
ANYWARP_INTEGER_ATOMICS(unsigned long long, u, 64, "l")

ANYWARP_CAS(int, "cas.b32", "r")
ANYWARP_CAS(unsigned int, "cas.b32", "r")
ANYWARP_CAS(unsigned long long, "cas.b64", "l")

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 700
// Clang would widen this to the enclosing word, which may lie outside the allocation.
ANYWARP_SCOPED_CAS(atomicCAS, unsigned short, "gpu.cas.b16", "h")
ANYWARP_SCOPED_CAS(atomicCAS_block, unsigned short, "cta.cas.b16", "h")
ANYWARP_SCOPED_CAS(atomicCAS_system, unsigned short, "sys.cas.b16", "h")
#endif

#undef ANYWARP_FETCH
#undef ANYWARP_INTEGER_ATOMICS
#undef ANYWARP_CAS
#undef ANYWARP_SCOPED_CAS
#undef ANYWARP_ATOMIC
#undef ANYWARP_ATOMIC_WITH
#undef ANYWARP_SCOPED_ATOMIC
#undef ANYWARP_ATOM
#undef ANYWARP_IN_PROGRAM_ORDER
