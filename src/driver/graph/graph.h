// Graphs: nodes, what each does, and the order among them.
#pragma once

#include <functional>
#include <map>
#include <variant>

#include "cpu/memory/transfer.h"
#include "cpu/schedule/grid.h"
#include "cpu/schedule/native_work.h"
#include "driver/core/context.h"

namespace anywarp::driver {

/// Guards all graphs and captures. A thread may take it again. Nothing is compiled under it.
class GraphLock {
 public:
  GraphLock();
  ~GraphLock();

  /// By the calling thread.
  static bool is_held();

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
};

template <class Body>
CUresult with_graphs(Body body) noexcept {
  return with_context([&](Context& context) {
    const GraphLock lock;
    return body(context);
  });
}

struct Graph;
struct Node;
using GraphPtr = std::shared_ptr<Graph>;

struct KernelOperation {
  struct Arguments {
    std::vector<std::byte> bytes;
    std::vector<void*> each;  ///< into the bytes
  };

  Context* context;
  std::weak_ptr<cpu::Function> function;  ///< a graph must not keep a module beyond a reset
  cpu::LaunchShape shape;
  std::shared_ptr<Arguments> arguments;
  // Attributes, which stay when the rest is set. So does whether the shape is cooperative.
  int priority = 0;
  CUaccessPolicyWindow window{};
};

/// A library's call. Its node is of the kernel type, but has no parameters to get or set.
struct NativeOperation {
  cpu::Device* device;
  std::shared_ptr<const cpu::NativeCall> call;
};

struct CopyOperation {
  CUDA_MEMCPY3D parameters;
  cpu::Recipe recipe;
};

struct FillOperation {
  CUDA_MEMSET_NODE_PARAMS parameters;
  cpu::Recipe recipe;
};

struct HostOperation {
  CUDA_HOST_NODE_PARAMS parameters;
};

struct EventOperation {
  std::shared_ptr<Event> event;
};

/// Memory with a fixed address, which launches of graphs allocate and free (memory_nodes.cpp).
struct GraphAllocation;

struct MemoryOperation {
  std::shared_ptr<GraphAllocation> allocation;
  CUDA_MEM_ALLOC_NODE_PARAMS parameters;  ///< a node that frees has only the address
  std::vector<CUmemAccessDesc> access;
};

struct Condition {
  std::atomic<std::uint32_t> value = 0;  ///< its address is the handle
  std::optional<std::uint32_t> at_launch;
  bool has_node = false;
};

/// A child graph, or with a condition the bodies to choose from.
struct NestedOperation {
  std::vector<GraphPtr> bodies;
  std::shared_ptr<Condition> condition;
  CUgraphConditionalNodeType kind{};
  std::vector<CUgraph> handles;
};

using Operation =
    std::variant<std::monostate, KernelOperation, NativeOperation, CopyOperation, FillOperation,
                 HostOperation, EventOperation, MemoryOperation, NestedOperation>;

struct Edge {
  Node* from;
  CUgraphEdgeData data;
};

struct Node {
  Node(Graph& graph, CUgraphNodeType type, Operation operation);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  CUgraphNode handle() { return reinterpret_cast<CUgraphNode>(this); }
  /// Empty unless it is a child graph or conditional.
  [[nodiscard]] std::span<const GraphPtr> bodies() const;

  Graph& graph;
  CUgraphNodeType type;
  const std::uint64_t id;
  std::uint64_t original = 0;  ///< the id of the node that it is a copy of
  Operation operation;
  std::vector<Edge> before;
  std::vector<Node*> after;
  bool is_enabled = true;
};

/// Calls the program's destructor when the last reference goes.
struct UserObject;
struct Executable;

struct Graph : std::enable_shared_from_this<Graph> {
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  CUgraph handle() { return reinterpret_cast<CUgraph>(this); }
  /// Whether it has memory or conditional nodes, at any depth. It can then have only one instance.
  [[nodiscard]] bool is_unique() const;

  std::vector<std::unique_ptr<Node>> nodes;
  Graph* parent = nullptr;
  std::vector<std::shared_ptr<Condition>> conditions;
  std::map<std::shared_ptr<UserObject>, std::uint64_t> user_objects;
  std::weak_ptr<Executable> instance;

  struct AllocationUse {
    bool is_allocated_here = false;
    Node* freed_by = nullptr;
  };
  std::map<const GraphAllocation*, AllocationUse> allocations;
};

// graph.cpp. All of these need the lock, and throw cpu::Error.

Graph& graph_of(CUgraph handle);
Node& node_of(CUgraphNode handle);
/// Keeps the graph until cuGraphDestroy.
CUgraph give_to_program(const GraphPtr& graph);
/// Takes it back; it must have been given.
GraphPtr take_from_program(CUgraph handle);
GraphPtr clone(const Graph& graph);
bool is_plain(const CUgraphEdgeData& edge);
Node& add_node(Graph& graph, const CUgraphNode* after, const CUgraphEdgeData* edges,
               std::size_t count, CUgraphNodeParams& parameters);
/// Each node after those that it depends on, in an order that follows from the edges and the order
/// of the last nodes. Throws if there is a cycle.
std::vector<Node*> sorted(const Graph& graph);
/// Visits these and all that they depend on, once each, until `visit` gives false.
void visit_ancestors(std::span<Node* const> nodes, const std::function<bool(Node&)>& visit);

// nodes.cpp

Operation make_operation(Graph& graph, std::span<Node* const> after, CUgraphNodeParams& parameters);
void set_parameters(Node& node, CUgraphNodeParams& parameters);
/// False if kernel nodes have no such attribute.
bool set_attribute(KernelOperation& kernel, CUlaunchAttributeID id,
                   const CUlaunchAttributeValue& value);
/// Throws if the kernel is gone. It does not need the lock.
std::shared_ptr<cpu::Function> function_of(const KernelOperation& kernel);

// memory_nodes.cpp

MemoryOperation make_allocation(Graph& graph, std::span<Node* const> after,
                                CUDA_MEM_ALLOC_NODE_PARAMS& parameters);
MemoryOperation make_release(Graph& graph, CUdeviceptr address);

/// What a memory node does.
struct MemoryStep {
  std::shared_ptr<GraphAllocation> allocation;
  bool allocates;
};
/// Counts the allocations as reserved, as an upload does.
void reserve_allocations(std::span<const MemoryStep> steps);
/// Notes what a launch will allocate and free, or throws and notes nothing.
void account_for_launch(std::span<const MemoryStep> steps, bool frees_first,
                        const cpu::TaskPtr& launch);

// launch.cpp, stream.cpp and transfer.cpp

/// The nearest that the device has.
int nearest_priority(int priority);
/// Under CUDA_LAUNCH_BLOCKING, waits for a launch that was just submitted, and throws its failure.
void wait_if_launches_block(Context& context, const cpu::TaskPtr& launch);
/// These throw if a GPU would refuse.
void check_launch(Context& context, const cpu::Function& function, const cpu::LaunchShape& shape);
void gather_arguments(std::span<std::byte> parameters, const cpu::Function& function,
                      void** arguments, void** extra);
void check_window(const CUaccessPolicyWindow& window);
cpu::Recipe prepare_copy(Context& context, const CUDA_MEMCPY3D& copy);
cpu::Recipe prepare_fill(Context& context, const CUDA_MEMSET_NODE_PARAMS& fill);

}  // namespace anywarp::driver
