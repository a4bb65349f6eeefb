// The functions that code built with `--default-stream per-thread` calls. In them, stream 0 is the
// calling thread's own stream.
#include <utility>

#include "runtime/call.h"

namespace anywarp::runtime {
namespace {

cudaStream_t own(cudaStream_t stream) { return stream != nullptr ? stream : cudaStreamPerThread; }

cudaError_t then_wait(cudaError_t error) {
  return error != cudaSuccess ? error : cudaStreamSynchronize(cudaStreamPerThread);
}

unsigned long long own_forms(unsigned long long flags) {
  return flags == cudaEnableDefault ? cudaEnablePerThreadDefaultStream : flags;
}

}  // namespace

extern "C" {

ANYWARP_EXPORT cudaError_t cudaGetDriverEntryPoint_ptsz(const char* name, void** function,
                                                        unsigned long long flags,
                                                        cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPoint(name, function, own_forms(flags), result);
}

ANYWARP_EXPORT cudaError_t cudaGetDriverEntryPointByVersion_ptsz(
    const char* name, void** function, unsigned version, unsigned long long flags,
    cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPointByVersion(name, function, version, own_forms(flags), result);
}

ANYWARP_EXPORT cudaError_t cudaMemcpy_ptds(void* to, const void* from, size_t bytes,
                                           cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy2D_ptds(void* to, size_t to_pitch, const void* from,
                                             size_t from_pitch, size_t width, size_t height,
                                             cudaMemcpyKind kind) {
  return then_wait(
      cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy3D_ptds(const cudaMemcpy3DParms* copy) {
  return then_wait(cudaMemcpy3DAsync(copy, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyToSymbol_ptds(const void* symbol, const void* from,
                                                   size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyFromSymbol_ptds(void* to, const void* symbol, size_t bytes,
                                                     size_t offset, cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemset_ptds(void* to, int value, size_t bytes) {
  return then_wait(cudaMemsetAsync(to, value, bytes, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemset2D_ptds(void* to, size_t pitch, int value, size_t width,
                                             size_t height) {
  return then_wait(cudaMemset2DAsync(to, pitch, value, width, height, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemset3D_ptds(cudaPitchedPtr to, int value, cudaExtent extent) {
  return then_wait(cudaMemset3DAsync(to, value, extent, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyAsync_ptsz(void* to, const void* from, size_t bytes,
                                                cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy2DAsync_ptsz(void* to, size_t to_pitch, const void* from,
                                                  size_t from_pitch, size_t width, size_t height,
                                                  cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyToArray_ptds(cudaArray_t to, size_t x, size_t y,
                                                  const void* from, size_t bytes,
                                                  cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyToArrayAsync(to, x, y, from, bytes, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyToArrayAsync_ptsz(cudaArray_t to, size_t x, size_t y,
                                                       const void* from, size_t bytes,
                                                       cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpyToArrayAsync(to, x, y, from, bytes, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyFromArray_ptds(void* to, cudaArray_const_t from, size_t x,
                                                    size_t y, size_t bytes, cudaMemcpyKind kind) {
  return then_wait(cudaMemcpyFromArrayAsync(to, from, x, y, bytes, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyFromArrayAsync_ptsz(void* to, cudaArray_const_t from, size_t x,
                                                         size_t y, size_t bytes,
                                                         cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpyFromArrayAsync(to, from, x, y, bytes, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy2DToArray_ptds(cudaArray_t to, size_t x, size_t y,
                                                    const void* from, size_t pitch, size_t width,
                                                    size_t height, cudaMemcpyKind kind) {
  return then_wait(
      cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy2DToArrayAsync_ptsz(cudaArray_t to, size_t x, size_t y,
                                                         const void* from, size_t pitch,
                                                         size_t width, size_t height,
                                                         cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy2DFromArray_ptds(void* to, size_t pitch,
                                                      cudaArray_const_t from, size_t x, size_t y,
                                                      size_t width, size_t height,
                                                      cudaMemcpyKind kind) {
  return then_wait(
      cudaMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, cudaStreamPerThread));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy2DFromArrayAsync_ptsz(void* to, size_t pitch,
                                                           cudaArray_const_t from, size_t x,
                                                           size_t y, size_t width, size_t height,
                                                           cudaMemcpyKind kind,
                                                           cudaStream_t stream) {
  return cudaMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpy3DAsync_ptsz(const cudaMemcpy3DParms* copy,
                                                  cudaStream_t stream) {
  return cudaMemcpy3DAsync(copy, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyPeerAsync_ptsz(void* to, int to_device, const void* from,
                                                    int from_device, size_t bytes,
                                                    cudaStream_t stream) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyToSymbolAsync_ptsz(const void* symbol, const void* from,
                                                        size_t bytes, size_t offset,
                                                        cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyFromSymbolAsync_ptsz(void* to, const void* symbol,
                                                          size_t bytes, size_t offset,
                                                          cudaMemcpyKind kind,
                                                          cudaStream_t stream) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemsetAsync_ptsz(void* to, int value, size_t bytes,
                                                cudaStream_t stream) {
  return cudaMemsetAsync(to, value, bytes, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemset2DAsync_ptsz(void* to, size_t pitch, int value, size_t width,
                                                  size_t height, cudaStream_t stream) {
  return cudaMemset2DAsync(to, pitch, value, width, height, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemset3DAsync_ptsz(cudaPitchedPtr to, int value, cudaExtent extent,
                                                  cudaStream_t stream) {
  return cudaMemset3DAsync(to, value, extent, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemPrefetchAsync_ptsz(const void* pointer, size_t bytes,
                                                     cudaMemLocation location, unsigned flags,
                                                     cudaStream_t stream) {
  return cudaMemPrefetchAsync(pointer, bytes, location, flags, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaStreamAttachMemAsync_ptsz(cudaStream_t stream, void* pointer,
                                                         size_t bytes, unsigned flags) {
  return cudaStreamAttachMemAsync(own(stream), pointer, bytes, flags);
}

ANYWARP_EXPORT cudaError_t cudaStreamGetId_ptsz(cudaStream_t stream, unsigned long long* id) {
  return cudaStreamGetId(own(stream), id);
}

ANYWARP_EXPORT cudaError_t cudaStreamQuery_ptsz(cudaStream_t stream) {
  return cudaStreamQuery(own(stream));
}

ANYWARP_EXPORT cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t stream) {
  return cudaStreamSynchronize(own(stream));
}

ANYWARP_EXPORT cudaError_t cudaStreamWaitEvent_ptsz(cudaStream_t stream, cudaEvent_t event,
                                                    unsigned flags) {
  return cudaStreamWaitEvent(own(stream), event, flags);
}

ANYWARP_EXPORT cudaError_t cudaStreamAddCallback_ptsz(cudaStream_t stream,
                                                      cudaStreamCallback_t callback, void* data,
                                                      unsigned flags) {
  return cudaStreamAddCallback(own(stream), callback, data, flags);
}

ANYWARP_EXPORT cudaError_t cudaLaunchHostFunc_ptsz(cudaStream_t stream, cudaHostFn_t function,
                                                   void* data) {
  return cudaLaunchHostFunc(own(stream), function, data);
}

ANYWARP_EXPORT cudaError_t cudaEventRecord_ptsz(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecord(event, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaEventRecordWithFlags_ptsz(cudaEvent_t event, cudaStream_t stream,
                                                         unsigned flags) {
  return cudaEventRecordWithFlags(event, own(stream), flags);
}

ANYWARP_EXPORT cudaError_t cudaLaunchCooperativeKernel_ptsz(const void* kernel, dim3 grid,
                                                            dim3 block, void** arguments,
                                                            size_t shared_bytes,
                                                            cudaStream_t stream) {
  return cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaLaunchKernel_ptsz(const void* kernel, dim3 grid, dim3 block,
                                                 void** arguments, size_t shared_bytes,
                                                 cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t* config,
                                                    const void* kernel, void** arguments) {
  if (config == nullptr) return remember(cudaErrorInvalidValue);
  cudaLaunchConfig_t changed = *config;
  changed.stream = own(config->stream);
  return cudaLaunchKernelExC(&changed, kernel, arguments);
}

ANYWARP_EXPORT cudaError_t cudaMallocAsync_ptsz(void** pointer, size_t bytes, cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMallocFromPoolAsync_ptsz(void** pointer, size_t bytes,
                                                        cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(pointer, bytes, pool, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaFreeAsync_ptsz(void* pointer, cudaStream_t stream) {
  return cudaFreeAsync(pointer, own(stream));
}

// It comes after the earlier work of both devices, and so after that of the thread's own stream.
ANYWARP_EXPORT cudaError_t cudaMemcpy3DPeer_ptds(const cudaMemcpy3DPeerParms* copy) {
  return cudaMemcpy3DPeer(copy);
}

ANYWARP_EXPORT cudaError_t cudaMemcpy3DPeerAsync_ptsz(const cudaMemcpy3DPeerParms* copy,
                                                      cudaStream_t stream) {
  return cudaMemcpy3DPeerAsync(copy, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaMemcpyBatchAsync_ptsz(void* const* to, const void* const* from,
                                                     const size_t* bytes, size_t count,
                                                     cudaMemcpyAttributes* attributes,
                                                     size_t* first_copies, size_t attribute_count,
                                                     cudaStream_t stream) {
  return cudaMemcpyBatchAsync(to, from, bytes, count, attributes, first_copies, attribute_count,
                              own(stream));
}

ANYWARP_EXPORT cudaError_t cudaStreamGetDevice_ptsz(cudaStream_t stream, int* device) {
  return cudaStreamGetDevice(own(stream), device);
}

ANYWARP_EXPORT cudaError_t cudaStreamGetFlags_ptsz(cudaStream_t stream, unsigned* flags) {
  return cudaStreamGetFlags(own(stream), flags);
}

ANYWARP_EXPORT cudaError_t cudaStreamGetPriority_ptsz(cudaStream_t stream, int* priority) {
  return cudaStreamGetPriority(own(stream), priority);
}

ANYWARP_EXPORT cudaError_t cudaStreamGetAttribute_ptsz(cudaStream_t stream,
                                                       cudaLaunchAttributeID attribute,
                                                       cudaLaunchAttributeValue* value) {
  return cudaStreamGetAttribute(own(stream), attribute, value);
}

ANYWARP_EXPORT cudaError_t cudaStreamSetAttribute_ptsz(cudaStream_t stream,
                                                       cudaLaunchAttributeID attribute,
                                                       const cudaLaunchAttributeValue* value) {
  return cudaStreamSetAttribute(own(stream), attribute, value);
}

ANYWARP_EXPORT cudaError_t cudaStreamCopyAttributes_ptsz(cudaStream_t to, cudaStream_t from) {
  return cudaStreamCopyAttributes(own(to), own(from));
}

ANYWARP_EXPORT cudaError_t cudaStreamBeginCapture_ptsz(cudaStream_t stream,
                                                       cudaStreamCaptureMode mode) {
  return cudaStreamBeginCapture(own(stream), mode);
}

ANYWARP_EXPORT cudaError_t cudaStreamBeginCaptureToGraph_ptsz(
    cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after,
    const cudaGraphEdgeData* edges, size_t count, cudaStreamCaptureMode mode) {
  return cudaStreamBeginCaptureToGraph(own(stream), graph, after, edges, count, mode);
}

ANYWARP_EXPORT cudaError_t cudaStreamEndCapture_ptsz(cudaStream_t stream, cudaGraph_t* graph) {
  return cudaStreamEndCapture(own(stream), graph);
}

ANYWARP_EXPORT cudaError_t cudaStreamIsCapturing_ptsz(cudaStream_t stream,
                                                      cudaStreamCaptureStatus* status) {
  return cudaStreamIsCapturing(own(stream), status);
}

ANYWARP_EXPORT cudaError_t cudaStreamGetCaptureInfo_ptsz(cudaStream_t stream,
                                                         cudaStreamCaptureStatus* status,
                                                         unsigned long long* id, cudaGraph_t* graph,
                                                         const cudaGraphNode_t** after,
                                                         const cudaGraphEdgeData** edges,
                                                         size_t* count) {
  return cudaStreamGetCaptureInfo(own(stream), status, id, graph, after, edges, count);
}

ANYWARP_EXPORT cudaError_t cudaStreamUpdateCaptureDependencies_ptsz(cudaStream_t stream,
                                                                    cudaGraphNode_t* after,
                                                                    const cudaGraphEdgeData* edges,
                                                                    size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(own(stream), after, edges, count, flags);
}

ANYWARP_EXPORT cudaError_t cudaGraphInstantiateWithParams_ptsz(
    cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphInstantiateParams* parameters) {
  if (parameters == nullptr) return remember(cudaErrorInvalidValue);
  cudaStream_t given = std::exchange(parameters->uploadStream, own(parameters->uploadStream));
  const cudaError_t error = cudaGraphInstantiateWithParams(exec, graph, parameters);
  parameters->uploadStream = given;
  return error;
}

ANYWARP_EXPORT cudaError_t cudaGraphLaunch_ptsz(cudaGraphExec_t exec, cudaStream_t stream) {
  return cudaGraphLaunch(exec, own(stream));
}

ANYWARP_EXPORT cudaError_t cudaGraphUpload_ptsz(cudaGraphExec_t exec, cudaStream_t stream) {
  return cudaGraphUpload(exec, own(stream));
}

ANYWARP_EXPORT unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes,
                                                         cudaStream_t stream) {
  return __cudaPushCallConfiguration(grid, block, shared_bytes, own(stream));
}

}  // extern "C"
}  // namespace anywarp::runtime
