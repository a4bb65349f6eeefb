/* CUDA's qualifiers. Outside CUDA source those that name a place expand to nothing. */
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
/* Editors and linters read this without anywarp's plugin. */
#if __has_attribute(anywarp_shared)
#define __shared__ __attribute__((anywarp_shared))
#else
#define __shared__ __attribute__((shared))
#endif
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(registers) __attribute__((annotate("anywarp.maxnreg", (int)(registers))))
/* Clang's CUDA mode lacks it, so anywarp's plugin looks for this section. */
#define __managed__ __attribute__((device, section("anywarp.managed")))
/* nvcc wraps a __device__ lambda in a class of its own, with limits that these detect. Clang does
 * not. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_pure__ __attribute__((pure))
/* __noinline__ is one of Clang's keywords. */
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __maxnreg__(registers)
#define __managed__
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

#define CUDARTAPI
#define CUDART_CB

/* The headers here read __CUDA_ARCH__ through this. The compiler knows that what they choose by it
 * is also right for later GPUs, and needs no pass of its own for each. */
#ifdef __CUDA_ARCH__
#define ANYWARP_ARCH __CUDA_ARCH__
#else
#define ANYWARP_ARCH 0
#endif

/* How the headers here define small functions. `nodebug` gives their code the caller's line. */
#ifdef __CUDA__
#define ANYWARP_DEVICE_INLINE __device__ __inline__ __attribute__((always_inline, nodebug))
#define ANYWARP_INLINE __host__ ANYWARP_DEVICE_INLINE
#elif defined(__cplusplus)
#define ANYWARP_INLINE inline
#else
#define ANYWARP_INLINE static __inline__
#endif
