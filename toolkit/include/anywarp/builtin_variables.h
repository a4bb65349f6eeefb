// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include "../vector_types.h"

#define ANYWARP_AXIS(special_register, axis)                   \
  __declspec(property(get = read_##axis)) unsigned int axis;   \
  static ANYWARP_DEVICE_INLINE unsigned int read_##axis() {    \
    return __nvvm_read_ptx_sreg_##special_register##_##axis(); \
  }

// Each of the object's members is a property that reads a special register. It has storage only to
// have the size of a uint3.
#define ANYWARP_BUILTIN_VARIABLE(name, special_register)                    \
  namespace __anywarp {                                                     \
  struct name##_type {                                                      \
    ANYWARP_AXIS(special_register, x)                                       \
    ANYWARP_AXIS(special_register, y)                                       \
    ANYWARP_AXIS(special_register, z)                                       \
    unsigned int __unused_storage[3];                                       \
    ANYWARP_DEVICE_INLINE operator uint3() const { return uint3{x, y, z}; } \
    ANYWARP_DEVICE_INLINE operator dim3() const { return dim3(x, y, z); }   \
  };                                                                        \
  }                                                                         \
  static constexpr __anywarp::name##_type name{};

ANYWARP_BUILTIN_VARIABLE(threadIdx, tid)
ANYWARP_BUILTIN_VARIABLE(blockIdx, ctaid)
ANYWARP_BUILTIN_VARIABLE(blockDim, ntid)
ANYWARP_BUILTIN_VARIABLE(gridDim, nctaid)

#undef ANYWARP_BUILTIN_VARIABLE
#undef ANYWARP_AXIS

static constexpr int warpSize = 32;
