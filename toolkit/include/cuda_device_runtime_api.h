/* The runtime API that kernels may call in a program built with -rdc=true. */
#ifndef ANYWARP_CUDA_DEVICE_RUNTIME_API_H
#define ANYWARP_CUDA_DEVICE_RUNTIME_API_H

#include "cuda_runtime_api.h"

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

#if defined(__CUDA__) && defined(__CUDACC_RDC__)
extern "C" {

/* The compiler turns <<<...>>> in a kernel into these two. */
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block,
                                        unsigned shared_bytes, cudaStream_t stream);

__device__ cudaError_t cudaGetLastError(void);
__device__ cudaError_t cudaPeekAtLastError(void);
__device__ const char* cudaGetErrorName(cudaError_t error);
__device__ const char* cudaGetErrorString(cudaError_t error);

__device__ cudaError_t cudaRuntimeGetVersion(int* version);
__device__ cudaError_t cudaGetDevice(int* device);
__device__ cudaError_t cudaGetDeviceCount(int* count);
__device__ cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
__device__ cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);

__device__ cudaError_t cudaMalloc(void** pointer, size_t bytes);
__device__ cudaError_t cudaFree(void* pointer);

__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event);

/* The labels undo the renaming that `--default-stream per-thread` does for the host. */
__device__ cudaError_t cudaEventRecord(cudaEvent_t event,
                                       cudaStream_t stream = 0) __asm__("cudaEventRecord");
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                           unsigned flags = 0) __asm__("cudaStreamWaitEvent");
__device__ cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind,
                                       cudaStream_t stream = 0) __asm__("cudaMemcpyAsync");
__device__ cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes,
                                       cudaStream_t stream = 0) __asm__("cudaMemsetAsync");
}

template <class T>
__device__ cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}
#endif

#endif
