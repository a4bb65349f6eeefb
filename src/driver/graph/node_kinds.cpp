// The functions for one kind of graph node each, in terms of the general ones.
#include "driver/core/context.h"

namespace anywarp::driver {
namespace {

using Parameters = CUgraphNodeParams;

Parameters of_kind(const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = out(kernel)};
}
Parameters of_kind(const CUDA_MEMCPY3D* copy, CUcontext context = nullptr) {
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY,
          .memcpy = {.copyCtx = context, .copyParams = out(copy)}};
}
Parameters of_kind(const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context = nullptr) {
  const auto [address, pitch, value, element_bytes, width, height] = out(fill);
  return {.type = CU_GRAPH_NODE_TYPE_MEMSET,
          .memset = {address, pitch, value, element_bytes, width, height, context}};
}
Parameters of_kind(const CUDA_HOST_NODE_PARAMS* call) {
  return {.type = CU_GRAPH_NODE_TYPE_HOST, .host = out(call)};
}
Parameters of_kind(CUgraph child) {
  return {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {.graph = child}};
}
Parameters of_kind(CUgraphNodeType type, CUevent event = nullptr) {
  return {.type = type, .eventWait = {event}};
}

template <class... Kind>
CUresult add_of_kind(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, std::size_t count,
                     Kind... kind) {
  return guarded([&] {
    Parameters parameters = of_kind(kind...);
    return cuGraphAddNode(node, graph, after, nullptr, count, &parameters);
  });
}

template <class... Kind>
CUresult set_of_kind(CUgraphNode node, Kind... kind) {
  return guarded([&] {
    Parameters parameters = of_kind(kind...);
    return cuGraphNodeSetParams(node, &parameters);
  });
}

template <class... Kind>
CUresult update_of_kind(CUgraphExec exec, CUgraphNode node, Kind... kind) {
  return guarded([&] {
    Parameters parameters = of_kind(kind...);
    return cuGraphExecNodeSetParams(exec, node, &parameters);
  });
}

}  // namespace

extern "C" {

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return guarded([&] {
    Parameters parameters{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc = out(allocation)};
    const CUresult result = cuGraphAddNode(node, graph, after, nullptr, count, &parameters);
    allocation->dptr = parameters.alloc.dptr;
    return result;
  });
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                               size_t count, CUdeviceptr address) {
  Parameters parameters{.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}};
  return cuGraphAddNode(node, graph, after, nullptr, count, &parameters);
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                             size_t count) {
  return add_of_kind(node, graph, after, count, CU_GRAPH_NODE_TYPE_EMPTY);
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return add_of_kind(node, graph, after, count, kernel);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return set_of_kind(node, kernel);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return update_of_kind(exec, node, kernel);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMCPY3D* copy, CUcontext context) {
  return add_of_kind(node, graph, after, count, copy, context);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return set_of_kind(node, copy);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_MEMCPY3D* copy, CUcontext context) {
  return update_of_kind(exec, node, copy, context);
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS* fill,
                              CUcontext context) {
  return add_of_kind(node, graph, after, count, fill, context);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return set_of_kind(node, fill);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context) {
  return update_of_kind(exec, node, fill, context);
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                            size_t count, const CUDA_HOST_NODE_PARAMS* call) {
  return add_of_kind(node, graph, after, count, call);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return set_of_kind(node, call);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* call) {
  return update_of_kind(exec, node, call);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                  size_t count, CUgraph child) {
  return add_of_kind(node, graph, after, count, child);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec exec, CUgraphNode node, CUgraph child) {
  return update_of_kind(exec, node, child);
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                   size_t count, CUevent event) {
  return add_of_kind(node, graph, after, count, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return set_of_kind(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
  return update_of_kind(exec, node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                 size_t count, CUevent event) {
  return add_of_kind(node, graph, after, count, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return set_of_kind(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec exec, CUgraphNode node, CUevent event) {
  return update_of_kind(exec, node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
}

}  // extern "C"
}  // namespace anywarp::driver
