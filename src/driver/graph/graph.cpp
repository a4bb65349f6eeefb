// The structure of graphs: their handles, nodes and edges.
#include "driver/graph/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "support/internal_error.h"

namespace anywarp::driver {
namespace {

/// Copies and launches recurse this deep.
constexpr unsigned kMaxNesting = 256;

struct Tables {
  std::recursive_mutex mutex;
  std::unordered_set<Graph*> graphs;
  std::unordered_set<Node*> nodes;
  std::unordered_map<CUgraph, GraphPtr> of_program;
  std::uint64_t next_node_id = 1;
};

Tables& tables() {
  static Tables& all = *new Tables;
  return all;
}

thread_local unsigned graph_lock_depth = 0;

bool has_edge(const Node& from, const Node& to) {
  if (from.after.size() < to.before.size()) return std::ranges::count(from.after, &to) != 0;
  return std::ranges::count(to.before, &from, &Edge::from) != 0;
}

void connect(Node& from, Node& to, const CUgraphEdgeData& data) {
  to.before.push_back({&from, data});
  from.after.push_back(&to);
}

void disconnect(Node& from, Node& to) {
  std::erase_if(to.before, [&](const Edge& edge) { return edge.from == &from; });
  std::erase(from.after, &to);
}

/// Other ports and types allow kernels to overlap, and need not make them.
CUgraphEdgeData checked_edge(const CUgraphEdgeData* edges, std::size_t i, CUgraphNodeType from,
                             CUgraphNodeType to) {
  if (edges == nullptr) return {};
  const CUgraphEdgeData& edge = edges[i];
  require(edge.from_port <= 2 && edge.to_port == 0 && edge.type <= 1);
  require(is_plain(edge) || from == CU_GRAPH_NODE_TYPE_KERNEL);
  require(edge.type == 0 || to == CU_GRAPH_NODE_TYPE_KERNEL);
  return edge;
}

Node& member_of(const Graph& graph, CUgraphNode handle) {
  Node& node = node_of(handle);
  require(&node.graph == &graph);
  return node;
}

unsigned height_of(const Graph& graph) {
  unsigned below = 0;
  for (const auto& node : graph.nodes) {
    for (const GraphPtr& body : node->bodies()) below = std::max(below, height_of(*body));
  }
  return below + 1;
}

void check_nesting(const Graph& graph, const CUgraphNodeParams& parameters) {
  if (parameters.type != CU_GRAPH_NODE_TYPE_GRAPH &&
      parameters.type != CU_GRAPH_NODE_TYPE_CONDITIONAL)
    return;
  unsigned depth =
      parameters.type == CU_GRAPH_NODE_TYPE_GRAPH ? height_of(graph_of(parameters.graph.graph)) : 1;
  for (const Graph* outer = &graph; outer != nullptr; outer = outer->parent) ++depth;
  if (depth <= kMaxNesting) return;
  throw cpu::Error(CUDA_ERROR_INVALID_VALUE,
                   fmt::format("graphs nest at most {} deep", kMaxNesting));
}

/// Fills as much of `to` as there is, and the rest with zeros.
template <class T>
void give_list(const std::vector<T>& items, T* to, std::size_t capacity) {
  if (to == nullptr) return;
  const std::size_t given = std::min(items.size(), capacity);
  std::fill_n(std::copy_n(items.begin(), given, to), capacity - given, T{});
}

void give_nodes(const std::vector<CUgraphNode>& found, CUgraphNode* nodes, std::size_t* count) {
  give_list(found, nodes, out(count));
  *count = nodes != nullptr ? std::min(*count, found.size()) : found.size();
}

struct EdgeList {
  void add(const Edge& edge, Node& later) {
    from.push_back(edge.from->handle());
    to.push_back(later.handle());
    data.push_back(edge.data);
  }

  void give_data(const CUgraphNode* nodes, CUgraphEdgeData* edges, std::size_t* count) const {
    require(edges == nullptr || nodes != nullptr);
    require(edges != nullptr || nodes == nullptr || std::ranges::all_of(data, is_plain),
            CUDA_ERROR_LOSSY_QUERY);
    give_list(data, edges, out(count));
  }

  std::vector<CUgraphNode> from;
  std::vector<CUgraphNode> to;
  std::vector<CUgraphEdgeData> data;
};

}  // namespace

GraphLock::GraphLock() : lock_(tables().mutex) { ++graph_lock_depth; }
GraphLock::~GraphLock() { --graph_lock_depth; }
bool GraphLock::is_held() { return graph_lock_depth > 0; }

Node::Node(Graph& graph, CUgraphNodeType type, Operation operation)
    : graph(graph), type(type), id(tables().next_node_id++), operation(std::move(operation)) {
  tables().nodes.insert(this);
  for (const GraphPtr& body : bodies()) body->parent = &graph;
}

Node::~Node() {
  for (const GraphPtr& body : bodies()) body->parent = nullptr;
  tables().nodes.erase(this);
}

std::span<const GraphPtr> Node::bodies() const {
  const auto* nested = std::get_if<NestedOperation>(&operation);
  return nested != nullptr ? nested->bodies : std::span<const GraphPtr>();
}

Graph::Graph() { tables().graphs.insert(this); }

Graph::~Graph() {
  support::ensure(GraphLock::is_held(), "a graph is destroyed under the lock of graphs");
  tables().graphs.erase(this);
}

bool Graph::is_unique() const {
  return std::ranges::any_of(nodes, [](const auto& node) {
    return std::holds_alternative<MemoryOperation>(node->operation) ||
           node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL ||
           std::ranges::any_of(node->bodies(), &Graph::is_unique);
  });
}

Graph& graph_of(CUgraph handle) {
  support::ensure(GraphLock::is_held(), "a graph is looked up under the lock of graphs");
  auto* graph = reinterpret_cast<Graph*>(handle);
  require(tables().graphs.contains(graph));
  return *graph;
}

Node& node_of(CUgraphNode handle) {
  support::ensure(GraphLock::is_held(), "a node is looked up under the lock of graphs");
  auto* node = reinterpret_cast<Node*>(handle);
  require(tables().nodes.contains(node));
  return *node;
}

CUgraph give_to_program(const GraphPtr& graph) {
  return tables().of_program.emplace(graph->handle(), graph).first->first;
}

GraphPtr take_from_program(CUgraph handle) {
  auto entry = tables().of_program.extract(handle);
  require(!entry.empty());
  return std::move(entry.mapped());
}

GraphPtr clone(const Graph& graph) {
  auto copy = std::make_shared<Graph>();
  copy->conditions = graph.conditions;
  copy->user_objects = graph.user_objects;
  std::unordered_map<const Node*, Node*> copies;
  for (const auto& node : graph.nodes) {
    Operation operation = node->operation;
    if (auto* nested = std::get_if<NestedOperation>(&operation)) {
      for (GraphPtr& body : nested->bodies) body = clone(*body);
    }
    copy->nodes.push_back(std::make_unique<Node>(*copy, node->type, std::move(operation)));
    copy->nodes.back()->original = node->id;
    copies[node.get()] = copy->nodes.back().get();
  }
  for (const auto& node : graph.nodes) {
    for (const Edge& edge : node->before)
      connect(*copies[edge.from], *copies[node.get()], edge.data);
  }
  return copy;
}

bool is_plain(const CUgraphEdgeData& edge) {
  return edge.from_port == 0 && edge.to_port == 0 && edge.type == 0;
}

Node& add_node(Graph& graph, const CUgraphNode* after, const CUgraphEdgeData* edges,
               std::size_t count, CUgraphNodeParams& parameters) {
  require(count == 0 || after != nullptr);
  std::vector<Node*> earlier;
  std::vector<CUgraphEdgeData> data;
  for (std::size_t i = 0; i < count; ++i) {
    earlier.push_back(&member_of(graph, after[i]));
    data.push_back(checked_edge(edges, i, earlier[i]->type, parameters.type));
  }
  require(count < 2 || std::unordered_set(earlier.begin(), earlier.end()).size() == count);
  check_nesting(graph, parameters);
  Node& node = *graph.nodes.emplace_back(
      std::make_unique<Node>(graph, parameters.type, make_operation(graph, earlier, parameters)));
  for (std::size_t i = 0; i < count; ++i) connect(*earlier[i], node, data[i]);
  if (const auto* memory = std::get_if<MemoryOperation>(&node.operation)) {
    Graph::AllocationUse& use = graph.allocations[memory->allocation.get()];
    use.is_allocated_here |= node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
    use.freed_by = node.type == CU_GRAPH_NODE_TYPE_MEM_FREE ? &node : nullptr;
  }
  return node;
}

std::vector<Node*> sorted(const Graph& graph) {
  std::vector<Node*> order;
  std::unordered_map<Node*, bool> is_placed;
  std::vector<std::pair<Node*, std::size_t>> path;
  for (const auto& last : graph.nodes) {
    if (last->after.empty()) path.emplace_back(last.get(), 0);
    while (!path.empty()) {
      auto& [node, next] = path.back();
      if (next == node->before.size()) {
        is_placed[node] = true;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      Node* earlier = node->before[next++].from;
      const auto [entry, is_new] = is_placed.emplace(earlier, false);
      require(is_new || entry->second);
      if (is_new) path.emplace_back(earlier, 0);
    }
  }
  require(order.size() == graph.nodes.size());
  return order;
}

void visit_ancestors(std::span<Node* const> nodes, const std::function<bool(Node&)>& visit) {
  std::vector<Node*> queue(nodes.begin(), nodes.end());
  std::unordered_set<Node*> seen(nodes.begin(), nodes.end());
  for (std::size_t i = 0; i < queue.size() && visit(*queue[i]); ++i) {
    const Node& node = *queue[i];
    for (const Edge& edge : node.before) {
      if (seen.insert(edge.from).second) queue.push_back(edge.from);
    }
  }
}

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return with_graphs([&](Context& /*context*/) {
    require(graph != nullptr && flags == 0);
    *graph = give_to_program(std::make_shared<Graph>());
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return with_graphs([&](Context& /*context*/) { take_from_program(graph); });
}

CUresult cuGraphClone(CUgraph* copy, CUgraph graph) {
  return with_graphs([&](Context& /*context*/) {
    require(copy != nullptr);
    require(!graph_of(graph).is_unique(), CUDA_ERROR_NOT_SUPPORTED);
    *copy = give_to_program(clone(graph_of(graph)));
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph copy) {
  return with_graphs([&](Context& /*context*/) {
    const auto& nodes = graph_of(copy).nodes;
    const auto found = std::ranges::find(nodes, node_of(original).id, &Node::original);
    require(found != nodes.end());
    out(node) = (*found)->handle();
  });
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                        const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* parameters) {
  return with_graphs([&](Context& /*context*/) {
    require(node != nullptr);
    *node = add_node(graph_of(graph), after, edges, count, out(parameters)).handle();
  });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return with_graphs([&](Context& /*context*/) {
    Node& node = node_of(handle);
    require(node.graph.allocations.empty(), CUDA_ERROR_NOT_SUPPORTED);
    while (!node.before.empty()) disconnect(*node.before.back().from, node);
    while (!node.after.empty()) disconnect(node, *node.after.back());
    auto& nodes = node.graph.nodes;
    nodes.erase(std::ranges::find(nodes, &node, &std::unique_ptr<Node>::get));
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return with_graphs([&](Context& /*context*/) { out(type) = node_of(node).type; });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return with_graphs([&](Context& /*context*/) {
    std::vector<CUgraphNode> found;
    for (const auto& node : graph_of(graph).nodes) found.push_back(node->handle());
    give_nodes(found, nodes, count);
  });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return with_graphs([&](Context& /*context*/) {
    std::vector<CUgraphNode> found;
    for (const auto& node : graph_of(graph).nodes) {
      if (node->before.empty()) found.push_back(node->handle());
    }
    give_nodes(found, nodes, count);
  });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges,
                         size_t* count) {
  return with_graphs([&](Context& /*context*/) {
    require((from == nullptr) == (to == nullptr));
    EdgeList list;
    for (const auto& node : graph_of(graph).nodes) {
      for (const Edge& edge : node->before) list.add(edge, *node);
    }
    list.give_data(from, edges, count);
    give_list(list.from, from, *count);
    give_nodes(list.to, to, count);
  });
}

CUresult cuGraphNodeGetDependencies(CUgraphNode handle, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                    size_t* count) {
  return with_graphs([&](Context& /*context*/) {
    Node& node = node_of(handle);
    EdgeList list;
    for (const Edge& edge : node.before) list.add(edge, node);
    list.give_data(nodes, edges, count);
    give_nodes(list.from, nodes, count);
  });
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode handle, CUgraphNode* nodes,
                                      CUgraphEdgeData* edges, size_t* count) {
  return with_graphs([&](Context& /*context*/) {
    Node& node = node_of(handle);
    EdgeList list;
    for (Node* later : node.after)
      list.add(*std::ranges::find(later->before, &node, &Edge::from), *later);
    list.give_data(nodes, edges, count);
    give_nodes(list.to, nodes, count);
  });
}

CUresult cuGraphAddDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* edges, size_t count) {
  return with_graphs([&](Context& /*context*/) {
    const Graph& graph = graph_of(handle);
    require(count == 0 || (from != nullptr && to != nullptr));
    for (std::size_t i = 0; i < count; ++i) {
      Node& earlier = member_of(graph, from[i]);
      Node& later = member_of(graph, to[i]);
      require(&earlier != &later && !has_edge(earlier, later));
      connect(earlier, later, checked_edge(edges, i, earlier.type, later.type));
    }
  });
}

CUresult cuGraphRemoveDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* /*edges*/, size_t count) {
  return with_graphs([&](Context& /*context*/) {
    const Graph& graph = graph_of(handle);
    require(count == 0 || (from != nullptr && to != nullptr));
    require(graph.allocations.empty(), CUDA_ERROR_NOT_SUPPORTED);
    for (std::size_t i = 0; i < count; ++i) {
      require(has_edge(member_of(graph, from[i]), member_of(graph, to[i])));
      disconnect(node_of(from[i]), node_of(to[i]));
    }
  });
}

}  // extern "C"
}  // namespace anywarp::driver
