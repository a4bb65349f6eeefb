// A graph as a drawing, in Graphviz's language.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "driver/graph/graph.h"

namespace anywarp::driver {
namespace {

std::string label_of(const Node& node) {
  if (const auto* kernel = std::get_if<KernelOperation>(&node.operation)) {
    std::string name = function_of(*kernel)->readable_name();
    std::ranges::replace(name, '"', '\'');
    const auto& [grid, block, shared_bytes, is_cooperative] = kernel->shape;
    return fmt::format("{}\\n<<<({},{},{}), ({},{},{}), {}>>>", name, grid[0], grid[1], grid[2],
                       block.x, block.y, block.z, shared_bytes);
  }
  if (const auto* native = std::get_if<NativeOperation>(&node.operation))
    return native->call->work.name;
  static constexpr std::array kNames{
      "", "MEMCPY", "MEMSET",    "HOST",     "GRAPH", "EMPTY",      "EVENT_WAIT", "EVENT_RECORD",
      "", "",       "MEM_ALLOC", "MEM_FREE", "",      "CONDITIONAL"};
  return kNames.at(node.type);
}

void print_dot(std::ostream& file, const Graph& graph) {
  for (const auto& node : graph.nodes) {
    file << "n" << node->id << " [label=\"" << label_of(*node) << "\"];\n";
    for (const Edge& edge : node->before)
      file << "n" << edge.from->id << " -> n" << node->id << ";\n";
    int index = 0;
    for (const GraphPtr& body : node->bodies()) {
      file << "subgraph cluster_" << node->id << "_" << index++ << " {\n";
      print_dot(file, *body);
      file << "}\n";
      for (const auto& inner : body->nodes) {
        if (inner->before.empty())
          file << "n" << node->id << " -> n" << inner->id << " [style=dashed];\n";
      }
    }
  }
}

}  // namespace

extern "C" {

CUresult cuGraphDebugDotPrint(CUgraph handle, const char* path, unsigned /*flags*/) {
  return with_graphs([&](Context& /*context*/) {
    const Graph& graph = graph_of(handle);
    std::ofstream file(&out(path));
    file << "digraph dot {\n";
    print_dot(file, graph);
    file << "}\n" << std::flush;
    require(file.good(), CUDA_ERROR_OPERATING_SYSTEM);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
