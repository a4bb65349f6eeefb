// Memory pools, and sharing between processes.
#include "runtime/same_layout.h"

namespace anywarp::runtime {

extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return pass_on(&Driver::cuMemAllocAsync, pointer, bytes, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return pass_on(&Driver::cuMemAllocFromPoolAsync, pointer, bytes, pool, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return pass_on(&Driver::cuMemFreeAsync, pointer, stream);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return pass_on(&Driver::cuDeviceGetDefaultMemPool, pool, device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return pass_on(&Driver::cuDeviceGetMemPool, pool, device);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return pass_on(&Driver::cuDeviceSetMemPool, device, pool);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return pass_on(&Driver::cuMemPoolCreate, pool, properties);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return pass_on(&Driver::cuMemPoolDestroy, pool);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return pass_on(&Driver::cuMemPoolTrimTo, pool, bytes);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return pass_on(&Driver::cuMemPoolSetAttribute, pool, attribute, value);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return pass_on(&Driver::cuMemPoolGetAttribute, pool, attribute, value);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access,
                                 size_t count) {
  return pass_on(&Driver::cuMemPoolSetAccess, pool, access, count);
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* location) {
  return pass_on(&Driver::cuMemPoolGetAccess, flags, pool, location);
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return pass_on(&Driver::cuIpcGetMemHandle, handle, pointer);
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return pass_on(&Driver::cuIpcOpenMemHandle, pointer, handle, flags);
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return pass_on(&Driver::cuIpcCloseMemHandle, pointer);
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return pass_on(&Driver::cuIpcGetEventHandle, handle, event);
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return pass_on(&Driver::cuIpcOpenEventHandle, event, handle);
}

}  // extern "C"
}  // namespace anywarp::runtime
