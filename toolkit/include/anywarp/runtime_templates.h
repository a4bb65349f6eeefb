// The C++ overloads of the runtime API: typed pointers, symbols by reference, kernels by name.
#pragma once

#include "../cuda_runtime_api.h"

#ifdef __cplusplus

// Memory

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return ::cudaMalloc((void**)pointer, bytes);
}

template <class T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)pointer, pitch, width, height);
}

template <class T>
cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)pointer, bytes, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = cudaHostAllocDefault) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return ::cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}

template <class T>
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, T* pointer, size_t bytes = 0,
                                     unsigned flags = cudaMemAttachSingle) {
  return ::cudaStreamAttachMemAsync(stream, (void*)pointer, bytes, flags);
}

inline cudaMemLocation __anywarp_location(int device) {
  cudaMemLocation location = {cudaMemLocationTypeDevice, device};
  if (device == cudaCpuDeviceId) location.type = cudaMemLocationTypeHost;
  return location;
}

// Before CUDA 13 these two took a device number.
inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                        cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(pointer, bytes, __anywarp_location(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return ::cudaMemAdvise(pointer, bytes, advice, __anywarp_location(device));
}

// In CUDA 12 the present forms had these names.
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise

template <class T, class U>
cudaError_t cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* bytes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* first_copies,
                                 size_t attribute_count, cudaStream_t stream) {
  return ::cudaMemcpyBatchAsync((void* const*)to, (const void* const*)from, bytes, count,
                                attributes, first_copies, attribute_count, stream);
}

template <class T, class U>
cudaError_t cudaMemcpyBatchAsync(T* const* to, U* const* from, const size_t* bytes, size_t count,
                                 cudaMemcpyAttributes attributes, cudaStream_t stream) {
  size_t first = 0;
  return ::cudaMemcpyBatchAsync(to, from, bytes, count, &attributes, &first, 1, stream);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

// Symbols

template <class T>
const void* __anywarp_address(const T& symbol) {
  return (const void*)__builtin_addressof(symbol);
}

template <class T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return ::cudaGetSymbolAddress(pointer, __anywarp_address(symbol));
}

template <class T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return ::cudaGetSymbolSize(bytes, __anywarp_address(symbol));
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__anywarp_address(symbol), from, bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(to, __anywarp_address(symbol), bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__anywarp_address(symbol), from, bytes, offset, kind, stream);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(to, __anywarp_address(symbol), bytes, offset, kind, stream);
}

// Kernels

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes,
                                       stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return [&](Parameters... converted) {
    void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
    return ::cudaLaunchKernelExC(config, (const void*)kernel, addresses);
  }(static_cast<Arguments&&>(arguments)...);
}

// A handle does not know its parameters' types, so the arguments must have them already.
template <class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, cudaKernel_t kernel,
                               Arguments... arguments) {
  void* addresses[] = {(void*)__builtin_addressof(arguments)..., nullptr};
  return ::cudaLaunchKernelExC(config, (const void*)kernel, addresses);
}

template <class T>
cudaError_t cudaGetKernel(cudaKernel_t* handle, T* kernel) {
  return ::cudaGetKernel(handle, (const void*)kernel);
}

template <class T>
cudaError_t cudaFuncGetName(const char** name, T* kernel) {
  return ::cudaFuncGetName(name, (const void*)kernel);
}

// Static, or the linker could give it to an object of anywarp 0.1, whose structure is smaller.
template <class T>
static cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <class T>
cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class T>
cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache config) {
  return ::cudaFuncSetCacheConfig((const void*)kernel, config);
}

template <class T>
cudaError_t cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig config) {
  return ::cudaFuncSetSharedMemConfig((const void*)kernel, config);
}

// Occupancy

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int block_size,
                                                          size_t shared_bytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size,
                                                         shared_bytes);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                  block_size, shared_bytes, flags);
}

template <class T>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, T* kernel, int blocks,
                                                      int block_size) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void*)kernel, blocks,
                                                     block_size);
}

/// The largest block size among those that keep the most threads resident.
template <class SharedBytesOf, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* min_grid_size,
                                                                    int* block_size, T kernel,
                                                                    SharedBytesOf shared_bytes_of,
                                                                    int block_size_limit = 0,
                                                                    unsigned flags = 0) {
  if (!min_grid_size || !block_size || block_size_limit < 0) return cudaErrorInvalidValue;
  int device = 0, multiprocessors = 0;
  cudaFuncAttributes attributes;
  cudaError_t error = ::cudaGetDevice(&device);
  if (!error) {
    error = ::cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  }
  if (!error) error = ::cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (error) return error;

  int size = attributes.maxThreadsPerBlock;
  if (block_size_limit != 0 && block_size_limit < size) size = block_size_limit;
  int best_size = 0, best_blocks = 0;
  for (; size > 0; size = (size - 1) / 32 * 32) {
    int blocks = 0;
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        &blocks, (const void*)kernel, size, (size_t)shared_bytes_of(size), flags);
    if (error) return error;
    if (blocks * size > best_blocks * best_size) {
      best_size = size;
      best_blocks = blocks;
    }
  }
  *min_grid_size = best_blocks * multiprocessors;
  *block_size = best_size;
  return cudaSuccess;
}

template <class SharedBytesOf, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* min_grid_size, int* block_size,
                                                           T kernel, SharedBytesOf shared_bytes_of,
                                                           int block_size_limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(min_grid_size, block_size, kernel,
                                                                 shared_bytes_of, block_size_limit);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* min_grid_size, int* block_size,
                                                        T kernel, size_t shared_bytes = 0,
                                                        int block_size_limit = 0,
                                                        unsigned flags = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
      min_grid_size, block_size, kernel, [=](int) { return shared_bytes; }, block_size_limit,
      flags);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* min_grid_size, int* block_size, T kernel,
                                               size_t shared_bytes = 0, int block_size_limit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(min_grid_size, block_size, kernel,
                                                     shared_bytes, block_size_limit);
}

#endif
