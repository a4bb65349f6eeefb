// A launch makes a task for each node, and hands them to the scheduler as the parts of one.
// The bodies of conditional nodes get theirs when they are chosen.
#include "driver/graph/plan.h"

#include <algorithm>

#include "support/internal_error.h"

namespace anywarp::driver {
namespace {

using Grids = Plan::Grids;
using Maker = std::function<cpu::TaskPtr(Grids&)>;

struct Step {
  Maker make;
  std::vector<std::size_t> after;
};

cpu::TaskPtr make_all(const std::vector<Step>& steps, Grids& grids) {
  cpu::TaskPtr whole = cpu::make_task();
  whole->parts.reserve(steps.size());
  for (const Step& step : steps) {
    const cpu::TaskPtr& part = whole->parts.emplace_back(step.make(grids));
    for (const std::size_t earlier : step.after) cpu::order(*whole->parts[earlier], part);
  }
  return whole;
}

std::shared_ptr<cpu::Grid> make_grid(const KernelOperation& kernel) {
  return cpu::Grid::create(*function_of(kernel), kernel.shape, kernel.arguments->bytes);
}

void ensure_may_compile() {
  support::ensure(!GraphLock::is_held(), "nothing is compiled under the lock of graphs");
}

cpu::TaskPtr make_call(cpu::Device& device, CUDA_HOST_NODE_PARAMS call) {
  cpu::TaskPtr task = cpu::make_task();
  task->host_function = [&device, call] {
    device.console().flush();
    if (!device.has_failed()) call.fn(call.userData);
  };
  return task;
}

cpu::TaskPtr make_wait(Event& event) {
  cpu::TaskPtr task = cpu::make_task();
  task->event = event.last_record();
  return task;
}

struct Choice {
  cpu::Device& device;
  std::shared_ptr<Condition> condition;
  CUgraphConditionalNodeType kind;
  std::vector<Maker> bodies;
};

/// Starts the body that the condition picks, as a child of the node's task. Every round of a loop
/// hangs on that same task, so a long loop builds no chain.
void choose(const std::shared_ptr<const Choice>& choice, const cpu::TaskPtr& node) {
  const auto& [device, condition, kind, bodies] = *choice;
  std::size_t index = condition->value;
  if (kind != CU_GRAPH_COND_TYPE_SWITCH) index = index != 0 ? 0 : 1;
  if (index >= bodies.size() || device.has_failed()) return;
  const CUresult result = guarded([&] {
    Grids none;
    device.scheduler().submit_child(node, nullptr, bodies[index](none));
    if (kind != CU_GRAPH_COND_TYPE_WHILE) return;
    device.scheduler().submit_tail(
        node,
        cpu::make_step([choice, node](const cpu::TaskPtr& /*round*/) { choose(choice, node); }));
  });
  if (result != CUDA_SUCCESS)
    device.fail(result, "anywarp: the body of a conditional node could not start\n");
}

bool may_be_conditional(CUgraphNodeType type) {
  return type != CU_GRAPH_NODE_TYPE_HOST && type != CU_GRAPH_NODE_TYPE_WAIT_EVENT &&
         type != CU_GRAPH_NODE_TYPE_EVENT_RECORD && type != CU_GRAPH_NODE_TYPE_MEM_ALLOC &&
         type != CU_GRAPH_NODE_TYPE_MEM_FREE;
}

}  // namespace

void compile_kernel(const KernelOperation& kernel) {
  ensure_may_compile();
  cpu::tiers_for(*function_of(kernel), kernel.shape, kernel.arguments->bytes);
}

Plan::Plan(const Graph& graph, cpu::Device& device) : device_(device) {
  make_ = maker_of(graph, false);
  if (conditions_.empty()) return;
  const auto reset = [conditions = conditions_](const cpu::TaskPtr& /*task*/) {
    for (const auto& condition : conditions) {
      if (condition->at_launch) condition->value = condition->at_launch.value_or(0);
    }
  };
  std::vector<Step> steps{{[reset](Grids& /*grids*/) { return cpu::make_step(reset); }, {}},
                          {make_, {0}}};
  make_ = [steps = std::move(steps)](Grids& grids) { return make_all(steps, grids); };
}

void Plan::compile() const {
  if (is_compiled_) return;
  std::ranges::for_each(kernels_, compile_kernel);
  std::ranges::for_each(conditional_kernels_, compile_kernel);
  is_compiled_ = true;
}

Plan::Grids Plan::make_grids() const {
  ensure_may_compile();
  Grids grids;
  grids.reserve(kernels_.size());
  for (const KernelOperation& kernel : kernels_) grids.push_back(make_grid(kernel));
  return grids;
}

cpu::TaskPtr Plan::launch(Grids& grids, bool frees_first) const {
  support::ensure(grids.size() == kernels_.size(), "a plan is launched with its own grids");
  // Memory comes first: it may refuse, and recorded events cannot be taken back.
  cpu::TaskPtr task = cpu::make_task();
  account_for_launch(memory_steps_, frees_first, task);
  task->parts = std::move(make_(grids)->parts);
  return task;
}

Plan::Maker Plan::maker_of(const Graph& graph, bool is_conditional) {
  for (const auto& condition : graph.conditions) {
    if (!condition->has_node)
      throw cpu::Error(CUDA_ERROR_INVALID_VALUE,
                       "a graph has a conditional handle that no node uses");
    conditions_.push_back(condition);
  }
  for (const auto& [object, count] : graph.user_objects) user_objects_.push_back(object);
  std::vector<Step> steps;
  std::unordered_map<const Node*, std::size_t> places;
  for (const Node* node : sorted(graph)) {
    places[node] = steps.size();
    Step& step = steps.emplace_back(Step{.make = maker_of(*node, is_conditional)});
    for (const Edge& edge : node->before) step.after.push_back(places.at(edge.from));
  }
  return [steps = std::move(steps)](Grids& grids) { return make_all(steps, grids); };
}

Plan::Maker Plan::maker_of(const Node& node, bool is_conditional) {
  if (is_conditional && !may_be_conditional(node.type)) {
    throw cpu::Error(CUDA_ERROR_INVALID_VALUE,
                     "the body of a conditional node may hold no host, event or memory node");
  }
  const Operation& operation = node.operation;
  const auto nothing = [](Grids&) { return cpu::make_task(); };
  if (!node.is_enabled) return nothing;
  if (const auto* kernel = std::get_if<KernelOperation>(&operation)) {
    if (is_conditional) {
      conditional_kernels_.push_back(*kernel);
      return [kernel = *kernel](Grids&) { return cpu::make_task(make_grid(kernel)); };
    }
    kernels_.push_back(*kernel);
    return [index = kernels_.size() - 1](Grids& grids) {
      return cpu::make_task(std::move(grids[index]));
    };
  }
  if (const auto* native = std::get_if<NativeOperation>(&operation)) {
    return
        [native = *native](Grids&) { return cpu::make_native_task(*native.device, native.call); };
  }
  if (const auto* copy = std::get_if<CopyOperation>(&operation)) {
    return [recipe = copy->recipe](Grids&) { return cpu::make_task(recipe()); };
  }
  if (const auto* fill = std::get_if<FillOperation>(&operation)) {
    return [recipe = fill->recipe](Grids&) { return cpu::make_task(recipe()); };
  }
  if (const auto* host = std::get_if<HostOperation>(&operation)) {
    return [&device = device_, call = host->parameters](Grids&) { return make_call(device, call); };
  }
  if (const auto* named = std::get_if<EventOperation>(&operation)) {
    if (node.type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
      return [event = named->event](Grids&) { return make_wait(*event); };
    return [event = named->event](Grids&) { return event->new_record(); };
  }
  if (const auto* nested = std::get_if<NestedOperation>(&operation))
    return maker_of(*nested, is_conditional);
  if (const auto* memory = std::get_if<MemoryOperation>(&operation)) {
    memory_steps_.push_back({memory->allocation, node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC});
  }
  return nothing;
}

Plan::Maker Plan::maker_of(const NestedOperation& nested, bool is_conditional) {
  if (nested.condition == nullptr) return maker_of(*nested.bodies.front(), is_conditional);
  Choice choice{device_, nested.condition, nested.kind, {}};
  for (const GraphPtr& body : nested.bodies) choice.bodies.push_back(maker_of(*body, true));
  return [choice = std::make_shared<const Choice>(std::move(choice))](Grids&) {
    return cpu::make_step([choice](const cpu::TaskPtr& task) { choose(choice, task); });
  };
}

}  // namespace anywarp::driver
