/* Part of cuda_runtime_api.h: device code that a program loads as it runs. The handles are the
 * driver API's CUlibrary and CUkernel. */
#ifndef ANYWARP_LIBRARY_API_H
#define ANYWARP_LIBRARY_API_H

typedef struct CUlib_st* cudaLibrary_t;

enum cudaJitOption {
  cudaJitMaxRegisters = 0,
  cudaJitThreadsPerBlock = 1,
  cudaJitWallTime = 2,
  cudaJitInfoLogBuffer = 3,
  cudaJitInfoLogBufferSizeBytes = 4,
  cudaJitErrorLogBuffer = 5,
  cudaJitErrorLogBufferSizeBytes = 6,
  cudaJitOptimizationLevel = 7,
  cudaJitFallbackStrategy = 10,
  cudaJitGenerateDebugInfo = 11,
  cudaJitLogVerbose = 12,
  cudaJitGenerateLineInfo = 13,
  cudaJitCacheMode = 14
};

enum cudaLibraryOption {
  cudaLibraryHostUniversalFunctionAndDataTable = 0,
  cudaLibraryBinaryIsPreserved = 1
};

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image,
                                enum cudaJitOption* jit_options, void** jit_values,
                                unsigned jit_count, enum cudaLibraryOption* options, void** values,
                                unsigned count);
cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path,
                                    enum cudaJitOption* jit_options, void** jit_values,
                                    unsigned jit_count, enum cudaLibraryOption* options,
                                    void** values, unsigned count);
cudaError_t cudaLibraryUnload(cudaLibrary_t library);
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name);
cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library);
cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count,
                                        cudaLibrary_t library);
cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name);
cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library,
                                  const char* name);
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
                                            int value, int device);

#endif
