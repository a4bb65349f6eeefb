// Bracket matching and tree algorithms, against a loop on one core of the host.
#include <anywarp/tree.cuh>
#include <chrono>
#include <numeric>
#include <random>

#include "timing.cuh"

template <class Work>
double host_seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void measure_brackets(const char* name, const std::vector<char>& text) {
  const auto size = static_cast<int>(text.size());
  const buffer<char> input(text);
  const buffer<int> parents(size), partners(size), depths(size);
  const anywarp::bracket_links<int> links{parents.data(), partners.data(), depths.data()};
  const anywarp::workspace work;
  const double ours = median_seconds([&] {
    anywarp::match_brackets(input.begin(), input.end(), links, anywarp::text_brackets{}, work);
  });
  std::vector<int> parent(size), partner(size), depth(size), stack{-1};
  const double loop = host_seconds([&] {
    for (int i = 0; i < size; ++i) {
      if (text[i] == ')') {
        partner[partner[i] = stack.back()] = i;
        stack.pop_back();
      }
      parent[i] = stack.back();
      depth[i] = static_cast<int>(stack.size()) - 1;
      if (text[i] == '(') stack.push_back(i);
    }
  });
  demand(parents.to_host() == parent && partners.to_host() == partner && depths.to_host() == depth,
         name);
  std::printf("| %s | %.2f | %.1f | %.0fx |\n", name, size / loop / 1e9, size / ours / 1e9,
              loop / ours);
}

template <class Parent>
void measure_tree(const char* name, int size, Parent parent_of) {
  std::vector<int> parents(size, -1), depths(size, 1), sizes(size, 1);
  for (int node = 1; node < size; ++node) parents[node] = parent_of(node);
  const buffer<int> input(parents), ones(depths), out(size);
  const anywarp::workspace work;
  const cuda::std::plus<> plus;
  anywarp::tree tree;
  const double build = median_seconds(
      [&] { tree = anywarp::tree::from_parents(input.begin(), input.end(), work); }, 3);
  const double down =
      median_seconds([&] { anywarp::scan_down(tree, ones.data(), out.data(), plus, work); });
  const double loop_down = host_seconds([&] {
    for (int node = 1; node < size; ++node) depths[node] += depths[parents[node]];
  });
  demand(out.to_host() == depths, name);
  const double up =
      median_seconds([&] { anywarp::reduce_subtrees(tree, ones.data(), out.data(), plus, work); });
  const double loop_up = host_seconds([&] {
    for (int node = size - 1; node > 0; --node) sizes[parents[node]] += sizes[node];
  });
  demand(out.to_host() == sizes, name);
  std::printf("| %s | %.1f | %.2f | %.0fx | %.2f | %.0fx |\n", name, build * 1e3, down * 1e3,
              loop_down / down, up * 1e3, loop_up / up);
}

int main() {
  const int size = announce_is_gpu() ? 1 << 27 : 1 << 22;
  std::mt19937 random(1);
  std::vector<char> text;
  for (int depth = 0; static_cast<int>(text.size()) < size;) {
    const bool opens =
        depth == 0 || (depth < size - static_cast<int>(text.size()) && random() % 2 == 0);
    text.push_back(opens ? '(' : ')');
    depth += opens ? 1 : -1;
  }
  std::printf("\n| %d brackets, G/s | Loop | anywarp | vs loop |\n|---|--:|--:|--:|\n", size);
  measure_brackets("random nesting", text);
  std::sort(text.begin(), text.end());
  measure_brackets("one nest", text);

  const int nodes = size / 8;
  std::printf(
      "\n| %d nodes, ms | from_parents | scan_down | vs loop | reduce_subtrees | vs loop |\n",
      nodes);
  std::puts("|---|--:|--:|--:|--:|--:|");
  measure_tree("chain", nodes, [](int node) { return node - 1; });
  measure_tree("star", nodes, [](int) { return 0; });
  measure_tree("binary", nodes, [](int node) { return (node - 1) / 2; });
  measure_tree("random", nodes, [&](int node) { return static_cast<int>(random() % node); });
}
