/* anywarp has no cuRAND. PyCUDA does not build without this header, and then asks for the version
 * before it offers any of cuRAND's generators. So it gets version 0, and keeps its own `rand`. */
#pragma once

#ifndef PYGPU_PYCUDA
#error "anywarp does not provide <curand.h>"
#include <absent/curand.h>
#endif

typedef enum curandStatus {
  CURAND_STATUS_SUCCESS = 0,
  CURAND_STATUS_VERSION_MISMATCH = 100
} curandStatus_t;

typedef enum curandDirectionVectorSet {
  CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101,
  CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6 = 102,
  CURAND_DIRECTION_VECTORS_64_JOEKUO6 = 103,
  CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6 = 104
} curandDirectionVectorSet_t;

typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

inline curandStatus_t curandGetVersion(int* version) {
  *version = 0;
  return CURAND_STATUS_SUCCESS;
}

inline curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t**,
                                                  curandDirectionVectorSet_t) {
  return CURAND_STATUS_VERSION_MISMATCH;
}
inline curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t**,
                                                  curandDirectionVectorSet_t) {
  return CURAND_STATUS_VERSION_MISMATCH;
}
inline curandStatus_t curandGetScrambleConstants32(unsigned**) {
  return CURAND_STATUS_VERSION_MISMATCH;
}
inline curandStatus_t curandGetScrambleConstants64(unsigned long long**) {
  return CURAND_STATUS_VERSION_MISMATCH;
}
