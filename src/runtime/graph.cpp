// Capture, the structure of graphs, and executable graphs. The handles are the driver's.
#include "runtime/same_layout.h"

namespace anywarp::runtime {

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return pass_on(&Driver::cuStreamBeginCapture, stream, mode);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  return pass_on(&Driver::cuStreamBeginCaptureToGraph, stream, graph, after, edges, count, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return pass_on(&Driver::cuStreamEndCapture, stream, graph);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return pass_on(&Driver::cuStreamIsCapturing, stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** after, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return pass_on(&Driver::cuStreamGetCaptureInfo, stream, status, id, graph, after, edges, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                const cudaGraphEdgeData* edges, size_t count,
                                                unsigned flags) {
  return pass_on(&Driver::cuStreamUpdateCaptureDependencies, stream, after, edges, count, flags);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return pass_on(&Driver::cuThreadExchangeStreamCaptureMode, mode);
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return pass_on(&Driver::cuGraphCreate, graph, flags);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return pass_on(&Driver::cuGraphDestroy, graph); }

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return pass_on(&Driver::cuGraphClone, clone, graph);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return pass_on(&Driver::cuGraphNodeFindInClone, node, original, clone);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return pass_on(&Driver::cuGraphGetNodes, graph, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return pass_on(&Driver::cuGraphGetRootNodes, graph, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edges, size_t* count) {
  return pass_on(&Driver::cuGraphGetEdges, graph, from, to, edges, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* edges, size_t* count) {
  return pass_on(&Driver::cuGraphNodeGetDependencies, node, nodes, edges, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* edges, size_t* count) {
  return pass_on(&Driver::cuGraphNodeGetDependentNodes, node, nodes, edges, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                     size_t count) {
  return pass_on(&Driver::cuGraphAddDependencies, graph, from, to, edges, count);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                        size_t count) {
  return pass_on(&Driver::cuGraphRemoveDependencies, graph, from, to, edges, count);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return pass_on(&Driver::cuGraphDestroyNode, node);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return pass_on(&Driver::cuGraphNodeGetType, node, type);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return pass_on(&Driver::cuGraphDebugDotPrint, graph, path, flags);
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  return with_context([&](const Driver& cu) {
    return cu.cuGraphConditionalHandleCreate(as<CUgraphConditionalHandle*>(handle), graph,
                                             bound_context(), value, flags);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                 unsigned long long flags) {
  return pass_on(&Driver::cuGraphInstantiateWithFlags, exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          unsigned long long flags) {
  return pass_on(&Driver::cuGraphInstantiateWithFlags, exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return pass_on(&Driver::cuGraphInstantiateWithParams, exec, graph, parameters);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long* flags) {
  return pass_on(&Driver::cuGraphExecGetFlags, exec, flags);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return pass_on(&Driver::cuGraphExecUpdate, exec, graph, result);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
  return pass_on(&Driver::cuGraphNodeSetEnabled, exec, node, enabled);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* enabled) {
  return pass_on(&Driver::cuGraphNodeGetEnabled, exec, node, enabled);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return pass_on(&Driver::cuGraphUpload, exec, stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return pass_on(&Driver::cuGraphLaunch, exec, stream);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return pass_on(&Driver::cuGraphExecDestroy, exec);
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return pass_on(&Driver::cuDeviceGetGraphMemAttribute, device, attribute, value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return pass_on(&Driver::cuDeviceSetGraphMemAttribute, device, attribute, value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return pass_on(&Driver::cuDeviceGraphMemTrim, device);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy,
                                 unsigned references, unsigned flags) {
  return pass_on(&Driver::cuUserObjectCreate, object, data, destroy, references, flags);
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return pass_on(&Driver::cuUserObjectRetain, object, count);
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return pass_on(&Driver::cuUserObjectRelease, object, count);
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return pass_on(&Driver::cuGraphRetainUserObject, graph, object, count, flags);
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return pass_on(&Driver::cuGraphReleaseUserObject, graph, object, count);
}

}  // extern "C"
}  // namespace anywarp::runtime
