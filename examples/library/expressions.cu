// Evaluates a forest of sums and products, thousands of levels deep, in a few parallel rounds.
#include <anywarp/tree.cuh>
#include <cstdio>
#include <cuda/std/variant>
#include <random>

struct Sum {};
struct Product {};
using Node = cuda::std::variant<unsigned, Sum, Product>;

/// With all operands but one known, a node is scale * x + shift, and such functions compose.
struct Line {
  unsigned scale, shift;
};

int main() {
  std::mt19937 random(1);
  std::vector<Node> nodes;
  std::vector<int> parents, pending;
  while (nodes.size() < 20000 || !pending.empty()) {
    const int node = static_cast<int>(nodes.size());
    parents.push_back(pending.empty() ? -1 : pending.back());
    if (!pending.empty()) pending.pop_back();
    const auto choice = node % 10000 < 7000 && node < 20000 ? random() % 5 : 4;
    nodes.push_back(choice < 2   ? Node(Sum{})
                    : choice < 3 ? Node(Product{})
                                 : Node(unsigned(random())));
    if (choice < 3) pending.insert(pending.end(), 2, node);
  }

  const anywarp::buffer<int> device_parents(parents);
  const anywarp::buffer<Node> device_nodes(nodes);
  const auto forest = anywarp::tree::from_parents(device_parents.begin(), device_parents.end());
  const anywarp::buffer<unsigned> results(forest.size());
  anywarp::contract<Line>(
      forest, results.data(),
      [tree = forest.view(), kinds = device_nodes.data(), known = results.data()] __device__(
          int node, int unknown) {
        if (const auto* number = cuda::std::get_if<unsigned>(kinds + node)) return Line{0, *number};
        const auto operands = tree.children(node);
        const unsigned other = known[operands[0] == unknown ? operands[1] : operands[0]];
        return cuda::std::holds_alternative<Sum>(kinds[node]) ? Line{1, other} : Line{other, 0};
      },
      [] __device__(Line inner, Line outer) {
        return Line{outer.scale * inner.scale, outer.scale * inner.shift + outer.shift};
      },
      [] __device__(Line constant) { return constant.shift; });

  std::vector<unsigned> expected;
  for (const Node& node : nodes) {
    expected.push_back(node.index() == 0 ? cuda::std::get<0>(node) : node.index() - 1);
  }
  for (int node = forest.size() - 1; node >= 0; --node) {
    if (parents[node] < 0) continue;
    unsigned& above = expected[parents[node]];
    above = nodes[parents[node]].index() == 1 ? above + expected[node] : above * expected[node];
  }
  const bool right = results.to_host() == expected;
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
