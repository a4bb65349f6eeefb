/* Part of cuda_runtime_api.h: graphs and stream capture. */
#ifndef ANYWARP_GRAPH_API_H
#define ANYWARP_GRAPH_API_H

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cudaStreamBeginCapture cudaStreamBeginCapture_ptsz
#define cudaStreamBeginCaptureToGraph cudaStreamBeginCaptureToGraph_ptsz
#define cudaStreamEndCapture cudaStreamEndCapture_ptsz
#define cudaStreamIsCapturing cudaStreamIsCapturing_ptsz
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_ptsz
#define cudaStreamUpdateCaptureDependencies cudaStreamUpdateCaptureDependencies_ptsz
#define cudaGraphInstantiateWithParams cudaGraphInstantiateWithParams_ptsz
#define cudaGraphLaunch cudaGraphLaunch_ptsz
#define cudaGraphUpload cudaGraphUpload_ptsz
#endif

/* Capture */
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode);
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          enum cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus* status);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus* status,
                                     unsigned long long* id ANYWARP_OR(0),
                                     cudaGraph_t* graph ANYWARP_OR(0),
                                     const cudaGraphNode_t** after ANYWARP_OR(0),
                                     const cudaGraphEdgeData** edges ANYWARP_OR(0),
                                     size_t* count ANYWARP_OR(0));
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                const cudaGraphEdgeData* edges, size_t count,
                                                unsigned flags ANYWARP_OR(0));
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode* mode);

/* Graphs and their edges */
cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original,
                                     cudaGraph_t clone);
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edges, size_t* count);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* edges, size_t* count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* edges, size_t* count);
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                     size_t count);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                        size_t count);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node);
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType* type);
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags);
cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value ANYWARP_OR(0),
                                             unsigned flags ANYWARP_OR(0));

/* Adding nodes */
#define ANYWARP_NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count,
                             struct cudaGraphNodeParams* parameters);
cudaError_t cudaGraphAddEmptyNode(ANYWARP_NEW_NODE);
cudaError_t cudaGraphAddKernelNode(ANYWARP_NEW_NODE, const struct cudaKernelNodeParams* kernel);
cudaError_t cudaGraphAddMemcpyNode(ANYWARP_NEW_NODE, const struct cudaMemcpy3DParms* copy);
cudaError_t cudaGraphAddMemcpyNode1D(ANYWARP_NEW_NODE, void* to, const void* from, size_t bytes,
                                     enum cudaMemcpyKind kind);
cudaError_t cudaGraphAddMemcpyNodeToSymbol(ANYWARP_NEW_NODE, const void* symbol, const void* from,
                                           size_t bytes, size_t offset, enum cudaMemcpyKind kind);
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(ANYWARP_NEW_NODE, void* to, const void* symbol,
                                             size_t bytes, size_t offset, enum cudaMemcpyKind kind);
cudaError_t cudaGraphAddMemsetNode(ANYWARP_NEW_NODE, const struct cudaMemsetParams* fill);
cudaError_t cudaGraphAddHostNode(ANYWARP_NEW_NODE, const struct cudaHostNodeParams* call);
cudaError_t cudaGraphAddChildGraphNode(ANYWARP_NEW_NODE, cudaGraph_t child);
cudaError_t cudaGraphAddEventRecordNode(ANYWARP_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphAddEventWaitNode(ANYWARP_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphAddMemAllocNode(ANYWARP_NEW_NODE, struct cudaMemAllocNodeParams* allocation);
cudaError_t cudaGraphAddMemFreeNode(ANYWARP_NEW_NODE, void* pointer);
#undef ANYWARP_NEW_NODE

/* Reading nodes */
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams* kernel);
cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            cudaLaunchAttributeValue* value);
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms* copy);
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams* fill);
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams* call);
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child);
cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event);
cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event);
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           struct cudaMemAllocNodeParams* allocation);
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* address_of_pointer);

/* Changing a node, in its graph or in an executable graph */
#define ANYWARP_NODE_SETTERS(name, ...)                           \
  cudaError_t cudaGraph##name(cudaGraphNode_t node, __VA_ARGS__); \
  cudaError_t cudaGraphExec##name(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__)
ANYWARP_NODE_SETTERS(NodeSetParams, struct cudaGraphNodeParams* parameters);
ANYWARP_NODE_SETTERS(KernelNodeSetParams, const struct cudaKernelNodeParams* kernel);
ANYWARP_NODE_SETTERS(MemcpyNodeSetParams, const struct cudaMemcpy3DParms* copy);
ANYWARP_NODE_SETTERS(MemcpyNodeSetParams1D, void* to, const void* from, size_t bytes,
                     enum cudaMemcpyKind kind);
ANYWARP_NODE_SETTERS(MemcpyNodeSetParamsToSymbol, const void* symbol, const void* from,
                     size_t bytes, size_t offset, enum cudaMemcpyKind kind);
ANYWARP_NODE_SETTERS(MemcpyNodeSetParamsFromSymbol, void* to, const void* symbol, size_t bytes,
                     size_t offset, enum cudaMemcpyKind kind);
ANYWARP_NODE_SETTERS(MemsetNodeSetParams, const struct cudaMemsetParams* fill);
ANYWARP_NODE_SETTERS(HostNodeSetParams, const struct cudaHostNodeParams* call);
ANYWARP_NODE_SETTERS(EventRecordNodeSetEvent, cudaEvent_t event);
ANYWARP_NODE_SETTERS(EventWaitNodeSetEvent, cudaEvent_t event);
#undef ANYWARP_NODE_SETTERS
cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                 cudaGraph_t child);
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            const cudaLaunchAttributeValue* value);
cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from);

/* Executable graphs */
cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph,
                                 unsigned long long flags ANYWARP_OR(0));
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph,
                                          unsigned long long flags ANYWARP_OR(0));
cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* exec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters);
cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long* flags);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result);
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled);
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* enabled);
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec);

/* What graphs own */
cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void* value);
cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void* value);
cudaError_t cudaDeviceGraphMemTrim(int device);
cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy,
                                 unsigned references, unsigned flags);
cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count ANYWARP_OR(1));
cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count ANYWARP_OR(1));
cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                      unsigned count ANYWARP_OR(1), unsigned flags ANYWARP_OR(0));
cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                       unsigned count ANYWARP_OR(1));

#ifdef __CUDA__
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);
#endif

#endif
