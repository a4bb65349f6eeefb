/* What each object file tells the linker and the runtime, since any compiler may do the link. */
#ifndef ANYWARP_LINKAGE_H
#define ANYWARP_LINKAGE_H

#if !defined(__CUDA_ARCH__) && !defined(ANYWARP_BUILDING_RUNTIME)
#ifdef __cplusplus
extern "C" {
#endif

/* A program that has no run path finds the CPU device beside the headers it was built with. */
extern const char* __anywarp_linkage_header __attribute__((weak, visibility("hidden")));
const char* __anywarp_linkage_header = __FILE__; /* NOLINT(misc-definitions-in-headers) */

#ifdef __CUDACC__
/* NVIDIA's runtime cannot load our device code. This brings ours in, or stops the link. */
extern const char __cuda_source_needs_anywarp_runtime;
static const char* const __anywarp_runtime __attribute__((used)) =
    &__cuda_source_needs_anywarp_runtime;
#endif

#ifdef __cplusplus
}
#endif
#endif

#endif
