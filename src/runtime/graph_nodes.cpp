// The parameters of graph nodes. Every kind goes through the driver's general functions.
#include <cstring>

#include "runtime/registry.h"
#include "runtime/same_layout.h"
#include "runtime/transfer.h"

namespace anywarp::runtime {
namespace {

CUgraphNodeParams blank(CUgraphNodeType type) {
  CUgraphNodeParams node{};
  node.type = type;
  return node;
}

CUgraphNodeParams node_for(const cudaKernelNodeParams& p) {
  CUgraphNodeParams node = blank(CU_GRAPH_NODE_TYPE_KERNEL);
  node.kernel = {registry().kernel(p.func).function,
                 p.gridDim.x,
                 p.gridDim.y,
                 p.gridDim.z,
                 p.blockDim.x,
                 p.blockDim.y,
                 p.blockDim.z,
                 p.sharedMemBytes,
                 p.kernelParams,
                 p.extra,
                 nullptr,
                 nullptr};
  return node;
}

CUgraphNodeParams node_for(const cudaMemcpy3DParms& p) {
  CUgraphNodeParams node = blank(CU_GRAPH_NODE_TYPE_MEMCPY);
  node.memcpy = {.copyCtx = bound_context(), .copyParams = describe(p)};
  return node;
}

CUgraphNodeParams node_for(const cudaMemsetParams& p) {
  CUgraphNodeParams node = blank(CU_GRAPH_NODE_TYPE_MEMSET);
  node.memset = {address_of(p.dst), p.pitch,  p.value,        p.elementSize,
                 p.width,           p.height, bound_context()};
  return node;
}

CUgraphNodeParams node_for(const cudaHostNodeParams& p) {
  CUgraphNodeParams node = blank(CU_GRAPH_NODE_TYPE_HOST);
  node.host = {p.fn, p.userData};
  return node;
}

CUgraphNodeParams node_for(const cudaGraphNodeParams& p) {
  const cudaKernelNodeParamsV2& k = p.kernel;
  switch (p.type) {
    case cudaGraphNodeTypeKernel:
      return node_for(cudaKernelNodeParams{k.func, k.gridDim, k.blockDim, k.sharedMemBytes,
                                           k.kernelParams, k.extra});
    case cudaGraphNodeTypeMemcpy:
      return node_for(p.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return node_for(p.memset);
    default:  // laid out alike
      CUgraphNodeParams node = blank(static_cast<CUgraphNodeType>(p.type));
      std::memcpy(node.reserved1, p.reserved1, sizeof node.reserved1);
      if (p.type == cudaGraphNodeTypeConditional) node.conditional.ctx = bound_context();
      return node;
  }
}

CUgraphNodeParams copy_node(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return node_for(cudaMemcpy3DParms{.srcPtr = {.ptr = const_cast<void*>(from)},
                                    .dstPtr = {.ptr = to},
                                    .extent = {bytes, 1, 1},
                                    .kind = kind});
}

CUgraphNodeParams event_node(CUgraphNodeType type, cudaEvent_t event) {
  CUgraphNodeParams node = blank(type);
  node.eventWait.event = event;
  return node;
}

CUgraphNodeParams child_node(cudaGraph_t child) {
  CUgraphNodeParams node = blank(CU_GRAPH_NODE_TYPE_GRAPH);
  node.graph.graph = child;
  return node;
}

/// Calls a function of the driver with the arguments, and then what `make` gives.
template <class Function, class Make, class... Arguments>
cudaError_t with_node(Function function, Make make, Arguments... arguments) {
  return with_context([&](const Driver& cu) {
    CUgraphNodeParams node = make();
    return (cu.*function)(arguments..., &node);
  });
}

template <class Make>
cudaError_t add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                size_t count, Make make) {
  return with_node(&Driver::cuGraphAddNode, make, node, graph, after, nullptr, count);
}

}  // namespace

extern "C" {

/// The functions that add a kind of node, change it, and change it in an executable graph.
#define ANYWARP_NODE_FUNCTIONS(adder, setter, parameters, ...)                                   \
  cudaError_t cudaGraph##adder(cudaGraphNode_t* node, cudaGraph_t graph,                         \
                               const cudaGraphNode_t* after, size_t count, __VA_ARGS__) {        \
    return add(node, graph, after, count, [&] { return parameters; });                           \
  }                                                                                              \
  cudaError_t cudaGraph##setter(cudaGraphNode_t node, __VA_ARGS__) {                             \
    return with_node(&Driver::cuGraphNodeSetParams, [&] { return parameters; }, node);           \
  }                                                                                              \
  cudaError_t cudaGraphExec##setter(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__) {   \
    return with_node(&Driver::cuGraphExecNodeSetParams, [&] { return parameters; }, exec, node); \
  }

ANYWARP_NODE_FUNCTIONS(AddKernelNode, KernelNodeSetParams, node_for(out(kernel)),
                       const cudaKernelNodeParams* kernel)
ANYWARP_NODE_FUNCTIONS(AddMemcpyNode, MemcpyNodeSetParams, node_for(out(copy)),
                       const cudaMemcpy3DParms* copy)
ANYWARP_NODE_FUNCTIONS(AddMemcpyNode1D, MemcpyNodeSetParams1D, copy_node(to, from, bytes, kind),
                       void* to, const void* from, size_t bytes, cudaMemcpyKind kind)
ANYWARP_NODE_FUNCTIONS(AddMemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
                       copy_node(part_of(symbol, offset, bytes, kind, cudaMemcpyHostToDevice), from,
                                 bytes, kind),
                       const void* symbol, const void* from, size_t bytes, size_t offset,
                       cudaMemcpyKind kind)
ANYWARP_NODE_FUNCTIONS(AddMemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
                       copy_node(to, part_of(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost),
                                 bytes, kind),
                       void* to, const void* symbol, size_t bytes, size_t offset,
                       cudaMemcpyKind kind)
ANYWARP_NODE_FUNCTIONS(AddMemsetNode, MemsetNodeSetParams, node_for(out(fill)),
                       const cudaMemsetParams* fill)
ANYWARP_NODE_FUNCTIONS(AddHostNode, HostNodeSetParams, node_for(out(call)),
                       const cudaHostNodeParams* call)
ANYWARP_NODE_FUNCTIONS(AddEventRecordNode, EventRecordNodeSetEvent,
                       event_node(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event), cudaEvent_t event)
ANYWARP_NODE_FUNCTIONS(AddEventWaitNode, EventWaitNodeSetEvent,
                       event_node(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event), cudaEvent_t event)
#undef ANYWARP_NODE_FUNCTIONS

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* edges, size_t count,
                             cudaGraphNodeParams* parameters) {
  return with_context([&](const Driver& cu) {
    CUgraphNodeParams p = node_for(out(parameters));
    check(cu.cuGraphAddNode(node, graph, after, as<const CUgraphEdgeData*>(edges), count, &p));
    if (p.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) parameters->alloc.dptr = to_pointer(p.alloc.dptr);
    if (p.type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
      parameters->conditional.phGraph_out = p.conditional.phGraph_out;
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return with_node(&Driver::cuGraphNodeSetParams, [&] { return node_for(out(parameters)); }, node);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return with_node(
      &Driver::cuGraphExecNodeSetParams, [&] { return node_for(out(parameters)); }, exec, node);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add(node, graph, after, count, [] { return blank(CU_GRAPH_NODE_TYPE_EMPTY); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return add(node, graph, after, count, [&] { return child_node(child); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return with_node(
      &Driver::cuGraphExecNodeSetParams, [&] { return child_node(child); }, exec, node);
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* allocation) {
  if (allocation == nullptr) return remember(cudaErrorInvalidValue);
  cudaGraphNodeParams parameters{.type = cudaGraphNodeTypeMemAlloc};
  parameters.alloc = *allocation;
  const cudaError_t error = cudaGraphAddNode(node, graph, after, nullptr, count, &parameters);
  allocation->dptr = parameters.alloc.dptr;
  return error;
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  cudaGraphNodeParams parameters{.type = cudaGraphNodeTypeMemFree};
  parameters.free.dptr = pointer;
  return cudaGraphAddNode(node, graph, after, nullptr, count, &parameters);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* kernel) {
  return with_context([&](const Driver& cu) {
    CUDA_KERNEL_NODE_PARAMS p{};
    const CUresult result = cu.cuGraphKernelNodeGetParams(node, &p);
    // A library's call has no kernel. Programs that walk a graph expect this error for those.
    require(result != CUDA_ERROR_NOT_SUPPORTED, cudaErrorInvalidDeviceFunction);
    check(result);
    const void* named = registry().host_address(p.func);
    if (named == nullptr) named = p.kern != nullptr ? static_cast<void*>(p.kern) : p.func;
    out(kernel) = {const_cast<void*>(named),
                   {p.gridDimX, p.gridDimY, p.gridDimZ},
                   {p.blockDimX, p.blockDimY, p.blockDimZ},
                   p.sharedMemBytes,
                   p.kernelParams,
                   p.extra};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return with_context([&](const Driver& cu) {
    CUDA_MEMCPY3D description{.srcMemoryType = CU_MEMORYTYPE_HOST,
                              .dstMemoryType = CU_MEMORYTYPE_HOST};
    check(cu.cuGraphMemcpyNodeGetParams(node, &description));
    out(copy) = parameters_of(description);
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return pass_on(&Driver::cuGraphMemsetNodeGetParams, node, fill);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* call) {
  return pass_on(&Driver::cuGraphHostNodeGetParams, node, call);
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return pass_on(&Driver::cuGraphChildGraphNodeGetGraph, node, child);
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return pass_on(&Driver::cuGraphEventRecordNodeGetEvent, node, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return pass_on(&Driver::cuGraphEventWaitNodeGetEvent, node, event);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           cudaMemAllocNodeParams* allocation) {
  return pass_on(&Driver::cuGraphMemAllocNodeGetParams, node, allocation);
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            cudaLaunchAttributeValue* value) {
  return pass_on(&Driver::cuGraphKernelNodeGetAttribute, node, attribute, value);
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaLaunchAttributeID attribute,
                                            const cudaLaunchAttributeValue* value) {
  return pass_on(&Driver::cuGraphKernelNodeSetAttribute, node, attribute, value);
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return pass_on(&Driver::cuGraphKernelNodeCopyAttributes, to, from);
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* address_of_pointer) {
  return pass_on(&Driver::cuGraphMemFreeNodeGetParams, node,
                 static_cast<CUdeviceptr*>(address_of_pointer));
}

}  // extern "C"
}  // namespace anywarp::runtime
