// Executable graphs: instantiating, changing and launching them.
#include <algorithm>
#include <cstring>

#include "driver/graph/capture.h"
#include "driver/graph/plan.h"
#include "support/os.h"

namespace anywarp::driver {

/// Under the lock of graphs. The context that instantiated it owns it.
struct Executable {
  Executable(Context& context, cuuint64_t flags, GraphPtr graph)
      : context(context), flags(flags), graph(std::move(graph)) {}
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  Context& context;
  const cuuint64_t flags;
  GraphPtr graph;  ///< a copy of its own
  std::unordered_map<std::uint64_t, Node*> by_original;
  std::shared_ptr<const Plan> plan;  ///< null from a change until the next launch
  cpu::TaskPtr last_launch;
};

namespace {

using PlanPtr = std::shared_ptr<const Plan>;

HandleTable<CUgraphExec, Executable>& executables() {
  static auto& table = *new HandleTable<CUgraphExec, Executable>;
  return table;
}

std::shared_ptr<Executable> executable_of(CUgraphExec handle) {
  std::shared_ptr<Executable> exec = executables().find(handle);
  require(exec != nullptr);
  return exec;
}

/// Calls `body` under the lock of graphs, and gives its result.
template <class Body>
auto visit_executable(CUgraphExec handle, Body body) {
  const GraphLock lock;
  return body(*executable_of(handle));
}

template <class Body>
CUresult with_executable(CUgraphExec handle, Body body) {
  return with_context([&](Context& /*context*/) { return visit_executable(handle, body); });
}

void index_nodes(Executable& exec, const Graph& graph) {
  for (const auto& node : graph.nodes) {
    exec.by_original[node->original] = node.get();
    for (const GraphPtr& body : node->bodies()) index_nodes(exec, *body);
  }
}

Node& copy_of(Executable& exec, CUgraphNode original) {
  const auto found = exec.by_original.find(node_of(original).id);
  require(found != exec.by_original.end());
  return *found->second;
}

Node& switchable_copy_of(Executable& exec, CUgraphNode original) {
  Node& node = copy_of(exec, original);
  require(node.type <= CU_GRAPH_NODE_TYPE_MEMSET);
  return node;
}

PlanPtr plan_of(Executable& exec) {
  if (exec.plan == nullptr)
    exec.plan = std::make_shared<const Plan>(*exec.graph, exec.context.device);
  return exec.plan;
}

void drop_plan(Executable& exec) {
  const PlanPtr plan = std::move(exec.plan);
  if (plan != nullptr && plan->owns_anything() && exec.last_launch != nullptr &&
      !exec.last_launch->done) {
    call_after(exec.context.scheduler, exec.last_launch, [plan] {});
  }
}

bool is_same_side(CUmemorytype a, CUmemorytype b) {
  return (a == CU_MEMORYTYPE_ARRAY) == (b == CU_MEMORYTYPE_ARRAY);
}

/// A GPU has these limits, so programs that are tested here should meet them too.
CUgraphExecUpdateResult compare(const Operation& old, const Operation& fresh) {
  bool fits = true;
  if (const auto* kernel = std::get_if<KernelOperation>(&old);
      kernel != nullptr && old.index() == fresh.index()) {
    const auto& other = std::get<KernelOperation>(fresh);
    if (kernel->context != other.context)
      return CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE;
    if (kernel->shape.is_cooperative != other.shape.is_cooperative)
      return CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
  } else if (const auto* copy = std::get_if<CopyOperation>(&old)) {
    const CUDA_MEMCPY3D& other = std::get<CopyOperation>(fresh).parameters;
    fits = is_same_side(copy->parameters.srcMemoryType, other.srcMemoryType) &&
           is_same_side(copy->parameters.dstMemoryType, other.dstMemoryType);
  } else if (const auto* nested = std::get_if<NestedOperation>(&old)) {
    const auto& other = std::get<NestedOperation>(fresh);
    fits = nested->kind == other.kind && nested->bodies.size() == other.bodies.size();
  }
  return fits ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

CUgraphExecUpdateResultInfo compare(const Graph& old, const Graph& fresh) {
  constexpr auto kTopology = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  if (old.nodes.size() != fresh.nodes.size()) return {kTopology, nullptr, nullptr};
  const std::vector<Node*> olds = sorted(old);
  const std::vector<Node*> news = sorted(fresh);
  std::unordered_map<const Node*, const Node*> partners;
  for (std::size_t i = 0; i < olds.size(); ++i) {
    const Node& had = *olds[i];
    Node& has = *news[i];
    partners[&had] = &has;
    if (had.before.size() != has.before.size()) return {kTopology, has.handle(), nullptr};
    for (std::size_t j = 0; j < had.before.size(); ++j) {
      if (partners[had.before[j].from] != has.before[j].from)
        return {kTopology, has.handle(), has.before[j].from->handle()};
    }
    if (had.type != has.type)
      return {CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, has.handle(), nullptr};
    CUgraphExecUpdateResultInfo info{compare(had.operation, has.operation), has.handle(), nullptr};
    for (std::size_t j = 0; info.result == CU_GRAPH_EXEC_UPDATE_SUCCESS && j < had.bodies().size();
         ++j) {
      info = compare(*had.bodies()[j], *has.bodies()[j]);
    }
    if (info.result != CU_GRAPH_EXEC_UPDATE_SUCCESS) return info;
  }
  return {};
}

/// For graphs that compare equal. The nodes stay, with their names and whether they are enabled.
void adopt(Graph& old, const Graph& fresh) {
  old.conditions = fresh.conditions;
  old.user_objects = fresh.user_objects;
  const std::vector<Node*> olds = sorted(old);
  const std::vector<Node*> news = sorted(fresh);
  for (std::size_t i = 0; i < olds.size(); ++i) {
    auto* nested = std::get_if<NestedOperation>(&olds[i]->operation);
    if (nested == nullptr) {
      olds[i]->operation = news[i]->operation;
      continue;
    }
    nested->condition = std::get<NestedOperation>(news[i]->operation).condition;
    for (std::size_t j = 0; j < nested->bodies.size(); ++j)
      adopt(*nested->bodies[j], *news[i]->bodies()[j]);
  }
}

/// Makes the executable, and gives it a handle once its kernels are compiled.
CUgraphExec instantiate(Context& context, CUgraph handle, cuuint64_t flags) {
  std::shared_ptr<Executable> exec;
  PlanPtr plan;
  {
    const GraphLock lock;
    Graph& graph = graph_of(handle);
    if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0) {
      throw cpu::Error(CUDA_ERROR_NOT_SUPPORTED, "kernels cannot launch graphs on the CPU device");
    }
    require(flags < cuuint64_t{2} * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    require(graph.instance.expired() || !graph.is_unique(), CUDA_ERROR_NOT_SUPPORTED);
    exec = std::make_shared<Executable>(context, flags, clone(graph));
    plan = plan_of(*exec);
    index_nodes(*exec, *exec->graph);
    graph.instance = exec;
  }
  plan->compile();
  return executables().add(context.resources, exec);
}

/// A kernel that does not compile is reported to the call that brings it, and changes nothing.
void compile_new_kernel(CUgraphExec handle, CUgraphNode original, CUgraphNodeParams& parameters) {
  if (parameters.type != CU_GRAPH_NODE_TYPE_KERNEL) return;
  compile_kernel(visit_executable(handle, [&](Executable& exec) {
    Node& node = copy_of(exec, original);
    require(node.type == parameters.type);
    return std::get<KernelOperation>(make_operation(node.graph, {}, parameters));
  }));
}

struct GraphLaunch {
  cpu::TaskPtr task;
  cpu::TaskPtr previous;  ///< the launches of one executable never overlap
};

GraphLaunch make_launch(Executable& exec) {
  const bool frees_first = (exec.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0;
  for (;;) {
    const PlanPtr plan = [&] {
      const GraphLock lock;
      return plan_of(exec);
    }();
    plan->compile();
    Plan::Grids grids = plan->make_grids();
    const GraphLock lock;
    if (exec.plan != plan) continue;  // another thread has changed it meanwhile
    const cpu::TaskPtr task = plan->launch(grids, frees_first);
    return {task, std::exchange(exec.last_launch, task)};
  }
}

}  // namespace

Executable::~Executable() {
  const GraphLock lock;
  guarded([&] { drop_plan(*this); });
  graph = nullptr;
}

extern "C" {

CUresult cuGraphInstantiateWithFlags(CUgraphExec* exec, CUgraph graph, unsigned long long flags) {
  return with_context([&](Context& context) {
    require(exec != nullptr && (flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) == 0);
    *exec = instantiate(context, graph, flags);
  });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* exec, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return with_context([&](Context& context) {
    require(exec != nullptr && parameters != nullptr);
    parameters->hErrNode_out = nullptr;
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    const cuuint64_t upload = parameters->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
    *exec = instantiate(context, graph, parameters->flags - upload);
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    return upload != 0 ? cuGraphUpload(*exec, parameters->hUploadStream) : CUDA_SUCCESS;
  });
}

CUresult cuGraphExecGetFlags(CUgraphExec handle, cuuint64_t* flags) {
  return with_executable(handle, [&](Executable& exec) { out(flags) = exec.flags; });
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  return with_context(
      [&](Context& /*context*/) { require(executables().take(handle) != nullptr); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec handle, CUgraphNode original,
                                  CUgraphNodeParams* parameters) {
  return with_context([&](Context& /*context*/) {
    compile_new_kernel(handle, original, out(parameters));
    visit_executable(handle, [&](Executable& exec) {
      Node& node = copy_of(exec, original);
      require(parameters->type == node.type);
      if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) {
        const Graph& child = graph_of(parameters->graph.graph);
        require(compare(*node.bodies()[0], child).result == CU_GRAPH_EXEC_UPDATE_SUCCESS);
        adopt(*node.bodies()[0], child);
      } else {
        set_parameters(node, *parameters);
      }
      drop_plan(exec);
    });
  });
}

CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  return with_context([&](Context& /*context*/) {
    const PlanPtr plan = visit_executable(handle, [&](Executable& exec) {
      out(info) = {CU_GRAPH_EXEC_UPDATE_ERROR, nullptr, nullptr};
      *info = compare(*exec.graph, graph_of(graph));
      require(info->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
      adopt(*exec.graph, graph_of(graph));
      drop_plan(exec);
      return plan_of(exec);
    });
    plan->compile();
  });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec handle, CUgraphNode node, unsigned enabled) {
  return with_executable(handle, [&](Executable& exec) {
    switchable_copy_of(exec, node).is_enabled = enabled != 0;
    drop_plan(exec);
  });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec handle, CUgraphNode node, unsigned* enabled) {
  return with_executable(handle, [&](Executable& exec) {
    out(enabled) = switchable_copy_of(exec, node).is_enabled ? 1 : 0;
  });
}

CUresult cuGraphUpload(CUgraphExec handle, CUstream stream) {
  return with_context([&](Context& context) {
    const PlanPtr plan = visit_executable(handle, plan_of);
    context.stream(stream);
    plan->compile();
    const GraphLock lock;
    reserve_allocations(plan->memory_steps());
  });
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream) {
  return with_context([&](Context& context) {
    const StreamPtr target = context.stream(stream);
    const std::shared_ptr<Executable> exec = executable_of(handle);
    const GraphLaunch launch = make_launch(*exec);
    os::watch_faults();
    // This may wait for the stream, so the lock of graphs is not held.
    context.scheduler.submit(target, launch.task, launch.previous);
    wait_if_launches_block(target->context, launch.task);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
