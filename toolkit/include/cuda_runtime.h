/* The runtime API and, in CUDA source, the device language. anywarp-cc includes it implicitly. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define __CUDA_RUNTIME_H__

#include "host_defines.h"

#ifdef __CUDA__
#pragma clang system_header

/* Libraries expect Clang's CUDA mode to define this macro of cuda.h. */
#define CUDA_VERSION 13000

/* These come before any standard header, in this order: Clang would take the standard library's
   constexpr functions for device functions too, and then refuse ours. */
#include "anywarp/device_libc.h"
#include "anywarp/math.h"

/* CUB's NVTX ranges would do nothing but slow the compiler down. */
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

/* Programs count on these, as nvcc includes them. Those for NVRTC have none, and so declare types
   such as uint64_t in their own way. */
#ifdef __CUDACC_RTC__
#include <assert.h>
typedef long clock_t;
#else
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#endif
#include <new>
#include <utility>

#include "anywarp/atomics.h"
#include "anywarp/builtin_variables.h"
#include "anywarp/dpx_intrinsics.h"
#include "anywarp/integer_intrinsics.h"
#include "anywarp/memory.h"
#include "anywarp/min_max.h"
#include "anywarp/simd_intrinsics.h"
#include "anywarp/surfaces.h"
#include "anywarp/synchronization.h"
#include "anywarp/textures.h"
#include "anywarp/warp.h"
#if defined(__CUDACC_RDC__) && !defined(__CUDA_ARCH__)
#include "anywarp/relocatable.h"
#endif
#endif

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"
#include "vector_types.h"

#ifdef __cplusplus
#include "anywarp/graph_templates.h"
#include "anywarp/runtime_templates.h"
#endif
