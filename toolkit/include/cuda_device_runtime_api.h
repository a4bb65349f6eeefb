/* The runtime API that kernels may call in a program built with -rdc=true. */
#ifndef ANYWARP_CUDA_DEVICE_RUNTIME_API_H
#define ANYWARP_CUDA_DEVICE_RUNTIME_API_H

#include "cuda_runtime_api.h"

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

#if defined(__CUDA__) && defined(__CUDACC_RDC__)
/* The link names of the device runtime's second version, the one that has tail launches. */
#define ANYWARP_DEVICE_RUNTIME(name) __asm__("__cudaCDP2" #name)

extern "C" {

/* The compiler turns <<<...>>> in a kernel into these two. */
__device__ void* cudaGetParameterBuffer(size_t alignment, size_t bytes)
    ANYWARP_DEVICE_RUNTIME(GetParameterBuffer);
__device__ cudaError_t cudaLaunchDevice(void* kernel, void* parameters, dim3 grid, dim3 block,
                                        unsigned shared_bytes, cudaStream_t stream)
    ANYWARP_DEVICE_RUNTIME(LaunchDevice);

__device__ cudaError_t cudaGetLastError(void) ANYWARP_DEVICE_RUNTIME(GetLastError);
__device__ cudaError_t cudaPeekAtLastError(void) ANYWARP_DEVICE_RUNTIME(PeekAtLastError);
__device__ const char* cudaGetErrorName(cudaError_t error) ANYWARP_DEVICE_RUNTIME(GetErrorName);
__device__ const char* cudaGetErrorString(cudaError_t error) ANYWARP_DEVICE_RUNTIME(GetErrorString);

__device__ cudaError_t cudaRuntimeGetVersion(int* version)
    ANYWARP_DEVICE_RUNTIME(RuntimeGetVersion);
__device__ cudaError_t cudaGetDevice(int* device) ANYWARP_DEVICE_RUNTIME(GetDevice);
__device__ cudaError_t cudaGetDeviceCount(int* count) ANYWARP_DEVICE_RUNTIME(GetDeviceCount);
__device__ cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device)
    ANYWARP_DEVICE_RUNTIME(DeviceGetAttribute);
__device__ cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit)
    ANYWARP_DEVICE_RUNTIME(DeviceGetLimit);

__device__ cudaError_t cudaMalloc(void** pointer, size_t bytes) ANYWARP_DEVICE_RUNTIME(Malloc);
__device__ cudaError_t cudaFree(void* pointer) ANYWARP_DEVICE_RUNTIME(Free);

__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags)
    ANYWARP_DEVICE_RUNTIME(StreamCreateWithFlags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream) ANYWARP_DEVICE_RUNTIME(StreamDestroy);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags)
    ANYWARP_DEVICE_RUNTIME(EventCreateWithFlags);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event) ANYWARP_DEVICE_RUNTIME(EventDestroy);

__device__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0)
    ANYWARP_DEVICE_RUNTIME(EventRecord);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                           unsigned flags = 0)
    ANYWARP_DEVICE_RUNTIME(StreamWaitEvent);
__device__ cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                       cudaMemcpyKind kind, cudaStream_t stream = 0)
    ANYWARP_DEVICE_RUNTIME(MemcpyAsync);
__device__ cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream = 0)
    ANYWARP_DEVICE_RUNTIME(MemsetAsync);
}

#undef ANYWARP_DEVICE_RUNTIME

template <class T>
__device__ cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}
#endif

#endif
