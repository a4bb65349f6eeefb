// The C++ overloads for graphs and memory pools, and their signatures from before CUDA 13.
#pragma once

#include "runtime_templates.h"

#ifdef __cplusplus

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)pointer, bytes, stream);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const T& symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, __anywarp_address(symbol),
                                          from, bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const T& symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to,
                                            __anywarp_address(symbol), bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T& symbol,
                                                 const void* from, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, __anywarp_address(symbol), from, bytes,
                                                offset, kind);
}

template <class T>
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const T& symbol,
                                                   size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, __anywarp_address(symbol), bytes,
                                                  offset, kind);
}

template <class T>
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                     const T& symbol, const void* from,
                                                     size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, node, __anywarp_address(symbol), from,
                                                    bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                       void* to, const T& symbol, size_t bytes,
                                                       size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, node, to, __anywarp_address(symbol),
                                                      bytes, offset, kind);
}

template <class T>
void __anywarp_delete(void* object) {
  delete static_cast<T*>(object);
}

template <class T>
cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, T* owned, unsigned references,
                                 unsigned flags) {
  return ::cudaUserObjectCreate(object, owned, __anywarp_delete<T>, references, flags);
}

// Before CUDA 12

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                        cudaGraphNode_t* error_node, char* log, size_t log_bytes) {
  if (error_node) *error_node = 0;
  if (log && log_bytes > 0) *log = '\0';
  return ::cudaGraphInstantiateWithFlags(exec, graph, 0);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphNode_t* error_node,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t error = ::cudaGraphExecUpdate(exec, graph, &info);
  if (error_node) *error_node = info.errorNode;
  if (result) *result = info.result;
  return error;
}

// Before CUDA 13 these took no edge data.

inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count,
                                    cudaGraphNodeParams* parameters) {
  return ::cudaGraphAddNode(node, graph, after, 0, count, parameters);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     size_t* count) {
  return ::cudaGraphGetEdges(graph, from, to, 0, count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                size_t* count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, 0, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                  size_t* count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, 0, count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, 0, count);
}

// Templates, so that the CUDA 13 form wins where a null argument would fit both.
template <class = void>
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** after, size_t* count) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, after, 0, count);
}

template <class = void>
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                size_t count, unsigned flags = 0) {
  return ::cudaStreamUpdateCaptureDependencies(stream, after, 0, count, flags);
}

inline cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                               unsigned long long* id = 0, cudaGraph_t* graph = 0,
                                               const cudaGraphNode_t** after = 0,
                                               size_t* count = 0) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, after, 0, count);
}

#endif
