#include "libraries/solver/sparse/orders.h"

#include <algorithm>
#include <utility>

namespace anywarp::solver {
namespace {

using Graph = std::vector<std::vector<int>>;

/// Each node's neighbours, with those that have the fewest of their own first.
Graph graph_of(const Csr& matrix) {
  Graph graph(matrix.rows);
  for (const Entry& entry : matrix.entries()) {
    graph[entry.row].push_back(entry.column);
    graph[entry.column].push_back(entry.row);
  }
  for (std::vector<int>& neighbours : graph) {
    std::sort(neighbours.begin(), neighbours.end(), [&](int one, int other) {
      return std::pair(graph[one].size(), one) < std::pair(graph[other].size(), other);
    });
  }
  return graph;
}

std::vector<int> breadth_first(const Graph& graph, int root, std::vector<bool>& is_seen) {
  std::vector<int> nodes{root};
  is_seen[root] = true;
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    for (const int neighbour : graph[nodes[next]]) {
      if (!is_seen[neighbour]) nodes.push_back(neighbour);
      is_seen[neighbour] = true;
    }
  }
  return nodes;
}

}  // namespace

std::vector<int> narrow_band_order(const Csr& matrix) {
  const Graph graph = graph_of(matrix);
  std::vector<bool> is_scouted(matrix.rows);
  std::vector<bool> is_placed(matrix.rows);
  std::vector<int> order;
  for (int node = 0; node < matrix.rows; ++node) {
    if (is_placed[node]) continue;
    // A search from the rim has narrower levels than one from the middle.
    const int rim = breadth_first(graph, node, is_scouted).back();
    const std::vector<int> component = breadth_first(graph, rim, is_placed);
    order.insert(order.end(), component.rbegin(), component.rend());
  }
  return order;
}

void find_order(cusolverSpHandle_t handle, std::vector<int> (*method)(const Csr&),
                const CsrArguments& matrix, int* order) {
  SparseHandles::find(handle);
  require(order != nullptr);
  std::ranges::copy(method(Caller().read_pattern(matrix)), order);
}

void test_symmetry(cusolverSpHandle_t handle, int n, int count, cusparseMatDescr_t description,
                   const int* starts, const int* ends, const int* indices, int* is_symmetric) {
  SparseHandles::find(handle);
  const int base = base_of(description);
  require(n > 0 && count > 0 && starts != nullptr && ends != nullptr && indices != nullptr);
  std::vector<std::pair<int, int>> places;
  for (int row = 0; row < n; ++row) {
    require(starts[row] >= base && ends[row] >= starts[row]);
    for (int at = starts[row]; at < ends[row]; ++at) {
      places.emplace_back(row + base, indices[at - base]);
    }
  }
  std::sort(places.begin(), places.end());
  give(is_symmetric, std::ranges::all_of(places, [&](std::pair<int, int> place) {
         return std::ranges::binary_search(places, std::pair(place.second, place.first));
       }));
}

void permute_size(cusolverSpHandle_t handle, const CsrArguments& matrix, std::size_t* bytes) {
  SparseHandles::find(handle);
  require(matrix.rows > 0 && matrix.columns > 0 && matrix.count > 0);
  give(bytes, kTokenBytes);
}

void permute(cusolverSpHandle_t handle, int m, int n, int count, cusparseMatDescr_t description,
             int* starts, int* indices, const int* p, const int* q, int* map, void* /*buffer*/) {
  SparseHandles::find(handle);
  const Caller caller;
  const int base = base_of(description);
  Csr matrix = caller.read_pattern({m, n, count, base, starts, indices});
  // The map moves with the entries, as their values.
  if (map != nullptr) matrix.values.assign(map, map + count);
  matrix = permuted(matrix, caller.read_order(p, m, "p"), caller.read_order(q, n, "q"));
  write_pattern(matrix, base, starts, indices);
  if (map == nullptr) return;
  std::ranges::transform(matrix.values, map, [](Number at) { return static_cast<int>(at.real()); });
}

}  // namespace anywarp::solver
