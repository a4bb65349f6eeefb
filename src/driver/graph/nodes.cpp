// What a graph's nodes do: their parameters, checked, kept and read back.
#include <algorithm>

#include "driver/graph/graph.h"

namespace anywarp::driver {

namespace {

constexpr unsigned kMaxSwitchBodies = 1U << 16;

KernelOperation make_kernel(const CUDA_KERNEL_NODE_PARAMS& p) {
  Context& context = context_or_current(p.ctx);
  const std::shared_ptr<cpu::Function> function =
      context.function(p.func != nullptr ? p.func : reinterpret_cast<CUfunction>(p.kern));
  KernelOperation kernel{.context = &context,
                         .function = function,
                         .shape = {{p.gridDimX, p.gridDimY, p.gridDimZ},
                                   {p.blockDimX, p.blockDimY, p.blockDimZ},
                                   p.sharedMemBytes},
                         .arguments = std::make_shared<KernelOperation::Arguments>()};
  check_launch(context, *function, kernel.shape);
  auto& [bytes, each] = *kernel.arguments;
  bytes.resize(function->layout().parameter_bytes);
  gather_arguments(bytes, *function, p.kernelParams, p.extra);
  for (const auto [offset, size] : function->layout().parameters)
    each.push_back(bytes.data() + offset);
  return kernel;
}

FillOperation make_fill(const CUDA_MEMSET_NODE_PARAMS_v2& p) {
  const CUDA_MEMSET_NODE_PARAMS fill{p.dst, p.pitch, p.value, p.elementSize, p.width, p.height};
  return {fill, prepare_fill(context_or_current(p.ctx), fill)};
}

NestedOperation make_child(Graph& parent, const CUDA_CHILD_GRAPH_NODE_PARAMS& p) {
  const Graph& child = graph_of(p.graph);
  if (p.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) {
    for (const Graph* outer = &parent; outer != nullptr; outer = outer->parent)
      require(outer != &child);
    return {.bodies = {take_from_program(p.graph)}};
  }
  require(p.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE);
  require(!child.is_unique(), CUDA_ERROR_NOT_SUPPORTED);
  return {.bodies = {clone(child)}};
}

/// It may belong to a graph around this one.
std::shared_ptr<Condition> condition_of(const Graph& graph, CUgraphConditionalHandle handle) {
  for (const Graph* outer = &graph; outer != nullptr; outer = outer->parent) {
    for (const auto& condition : outer->conditions) {
      if (address_of(&condition->value) == handle) return condition;
    }
  }
  throw cpu::Error(CUDA_ERROR_INVALID_VALUE);
}

NestedOperation make_conditional(Graph& graph, CUDA_CONDITIONAL_NODE_PARAMS& p) {
  require(static_cast<unsigned>(p.type) <= CU_GRAPH_COND_TYPE_SWITCH);
  constexpr std::array kMostBodies{2U, 1U, kMaxSwitchBodies};
  require(p.size > 0 && p.size <= kMostBodies.at(p.type));
  NestedOperation nested{.condition = condition_of(graph, p.handle), .kind = p.type};
  require(!std::exchange(nested.condition->has_node, true));
  for (unsigned i = 0; i < p.size; ++i) {
    nested.handles.push_back(nested.bodies.emplace_back(std::make_shared<Graph>())->handle());
  }
  p.phGraph_out = nested.handles.data();
  return nested;
}

/// Runs `body` on the operation of a node that must be of this type.
template <class Kind, class Body>
CUresult with_node(CUgraphNode handle, CUgraphNodeType type, Body body) {
  return with_graphs([&](Context& /*context*/) {
    Node& node = node_of(handle);
    require(node.type == type);
    require(std::holds_alternative<Kind>(node.operation), CUDA_ERROR_NOT_SUPPORTED);
    body(std::get<Kind>(node.operation));
  });
}

CUresult get_event(CUgraphNode node, CUgraphNodeType type, CUevent* event) {
  return with_node<EventOperation>(node, type, [&](const EventOperation& operation) {
    out(event) = reinterpret_cast<CUevent>(operation.event.get());
  });
}

void set_cooperative(KernelOperation& kernel, bool is_cooperative) {
  cpu::LaunchShape shape = kernel.shape;
  shape.is_cooperative = is_cooperative;
  check_launch(*kernel.context, *function_of(kernel), shape);
  kernel.shape = shape;
}

void copy_attributes(KernelOperation& to, const KernelOperation& from) {
  set_cooperative(to, from.shape.is_cooperative);
  to.priority = from.priority;
  to.window = from.window;
}

}  // namespace

std::shared_ptr<cpu::Function> function_of(const KernelOperation& kernel) {
  std::shared_ptr<cpu::Function> function = kernel.function.lock();
  if (function != nullptr) return function;
  throw cpu::Error(CUDA_ERROR_INVALID_HANDLE, "a graph's kernel was unloaded, or its device reset");
}

Operation make_operation(Graph& graph, std::span<Node* const> after,
                         CUgraphNodeParams& parameters) {
  switch (parameters.type) {
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return {};
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return make_kernel(parameters.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return CopyOperation{parameters.memcpy.copyParams,
                           prepare_copy(context_or_current(parameters.memcpy.copyCtx),
                                        parameters.memcpy.copyParams)};
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return make_fill(parameters.memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      require(parameters.host.fn != nullptr);
      return HostOperation{parameters.host};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return EventOperation{events().get(parameters.eventWait.event)};
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return make_allocation(graph, after, parameters.alloc);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return make_release(graph, parameters.free.dptr);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return make_child(graph, parameters.graph);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return make_conditional(graph, parameters.conditional);
  }
  throw cpu::Error(CUDA_ERROR_INVALID_VALUE);
}

void set_parameters(Node& node, CUgraphNodeParams& parameters) {
  require(parameters.type == node.type);
  require(!std::holds_alternative<MemoryOperation>(node.operation) &&
              node.type != CU_GRAPH_NODE_TYPE_CONDITIONAL,
          CUDA_ERROR_NOT_SUPPORTED);
  Operation operation = make_operation(node.graph, {}, parameters);
  if (const auto* old = std::get_if<KernelOperation>(&node.operation))
    copy_attributes(std::get<KernelOperation>(operation), *old);
  for (const GraphPtr& body : node.bodies()) body->parent = nullptr;
  node.operation = std::move(operation);
  for (const GraphPtr& body : node.bodies()) body->parent = &node.graph;
}

bool set_attribute(KernelOperation& kernel, CUlaunchAttributeID id,
                   const CUlaunchAttributeValue& value) {
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
      set_cooperative(kernel, value.cooperative != 0);
      return true;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
      kernel.priority = nearest_priority(value.priority);
      return true;
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      check_window(value.accessPolicyWindow);
      kernel.window = value.accessPolicyWindow;
      return true;
    default:
      return false;
  }
}

extern "C" {

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  return with_graphs([&](Context& /*context*/) { set_parameters(node_of(node), out(parameters)); });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* parameters) {
  return with_node<KernelOperation>(
      node, CU_GRAPH_NODE_TYPE_KERNEL, [&](const KernelOperation& kernel) {
        const auto& [grid, block, shared_bytes, is_cooperative] = kernel.shape;
        out(parameters) = {reinterpret_cast<CUfunction>(function_of(kernel).get()),
                           grid[0],
                           grid[1],
                           grid[2],
                           block.x,
                           block.y,
                           block.z,
                           static_cast<unsigned>(shared_bytes),
                           kernel.arguments->each.data(),
                           nullptr,
                           function_of(kernel)->kernel_handle,
                           kernel.context->handle()};
      });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue* value) {
  return with_node<KernelOperation>(
      node, CU_GRAPH_NODE_TYPE_KERNEL, [&](const KernelOperation& kernel) {
        if (attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
          out(value).cooperative = kernel.shape.is_cooperative ? 1 : 0;
        } else if (attribute == CU_LAUNCH_ATTRIBUTE_PRIORITY) {
          out(value).priority = kernel.priority;
        } else {
          require(attribute == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW);
          out(value).accessPolicyWindow = kernel.window;
        }
      });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue* value) {
  return with_node<KernelOperation>(node, CU_GRAPH_NODE_TYPE_KERNEL, [&](KernelOperation& kernel) {
    require(set_attribute(kernel, attribute, out(value)));
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return with_node<KernelOperation>(to, CU_GRAPH_NODE_TYPE_KERNEL, [&](KernelOperation& kernel) {
    require(std::holds_alternative<KernelOperation>(node_of(from).operation));
    copy_attributes(kernel, std::get<KernelOperation>(node_of(from).operation));
  });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* parameters) {
  return with_node<CopyOperation>(node, CU_GRAPH_NODE_TYPE_MEMCPY, [&](const CopyOperation& copy) {
    out(parameters) = copy.parameters;
  });
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* parameters) {
  return with_node<FillOperation>(node, CU_GRAPH_NODE_TYPE_MEMSET, [&](const FillOperation& fill) {
    out(parameters) = fill.parameters;
  });
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* parameters) {
  return with_node<HostOperation>(node, CU_GRAPH_NODE_TYPE_HOST, [&](const HostOperation& call) {
    out(parameters) = call.parameters;
  });
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return with_node<NestedOperation>(
      node, CU_GRAPH_NODE_TYPE_GRAPH,
      [&](const NestedOperation& nested) { out(child) = nested.bodies.front()->handle(); });
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return get_event(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD, event);
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return get_event(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT, event);
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* parameters) {
  return with_node<MemoryOperation>(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC,
                                    [&](const MemoryOperation& memory) {
                                      out(parameters) = memory.parameters;
                                      parameters->accessDescs = memory.access.data();
                                    });
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return with_node<MemoryOperation>(
      node, CU_GRAPH_NODE_TYPE_MEM_FREE,
      [&](const MemoryOperation& memory) { out(address) = memory.parameters.dptr; });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext context, unsigned value, unsigned flags) {
  return with_graphs([&](Context& /*current*/) {
    require(handle != nullptr && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
    find_context(context);
    Condition& condition = *graph_of(graph).conditions.emplace_back(std::make_shared<Condition>());
    if (flags == CU_GRAPH_COND_ASSIGN_DEFAULT) condition.at_launch = value;
    *handle = address_of(&condition.value);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
