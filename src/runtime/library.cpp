// Device code that a program loads as it runs. The handles are the driver's.
#include "runtime/same_layout.h"

namespace anywarp::runtime {

extern "C" {

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image,
                                cudaJitOption* jit_options, void** jit_values, unsigned jit_count,
                                cudaLibraryOption* options, void** values, unsigned count) {
  return pass_on(&Driver::cuLibraryLoadData, library, image, jit_options, jit_values, jit_count,
                 options, values, count);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path,
                                    cudaJitOption* jit_options, void** jit_values,
                                    unsigned jit_count, cudaLibraryOption* options, void** values,
                                    unsigned count) {
  return pass_on(&Driver::cuLibraryLoadFromFile, library, path, jit_options, jit_values, jit_count,
                 options, values, count);
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return pass_on(&Driver::cuLibraryUnload, library);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return pass_on(&Driver::cuLibraryGetKernel, kernel, library, name);
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return pass_on(&Driver::cuLibraryGetKernelCount, count, library);
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count,
                                        cudaLibrary_t library) {
  return pass_on(&Driver::cuLibraryEnumerateKernels, kernels, count, library);
}

cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return pass_on(&Driver::cuLibraryGetGlobal, pointer, bytes, library, name);
}

cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return pass_on(&Driver::cuLibraryGetManaged, pointer, bytes, library, name);
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device) {
  return pass_on(&Driver::cuKernelSetAttribute, attribute, value, kernel, device);
}

}  // extern "C"
}  // namespace anywarp::runtime
