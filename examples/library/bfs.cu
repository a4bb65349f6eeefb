// Breadth-first search. Each level's work is spread by edge, so hubs do not hold it up.
#include <anywarp/expand.cuh>
#include <anywarp/filter.cuh>
#include <cstdio>
#include <random>

using Lists = std::vector<std::vector<int>>;

std::vector<int> search_on_device(const Lists& neighbours) {
  const anywarp::ragged<int> graph(neighbours);
  std::vector<int> unseen(neighbours.size(), -1);
  unseen[0] = 0;
  const anywarp::buffer<int> distances(unseen);
  const auto edges = graph.view();
  int* distance = distances.data();
  const anywarp::workspace work;

  anywarp::ragged<int> frontier(Lists{{0}});
  for (int level = 1; frontier.element_count() > 0; ++level) {
    const auto reached = anywarp::expand<int>(
        frontier, [=] __device__(int vertex) { return edges[vertex].size(); },
        [=] __device__(int vertex, int64_t edge) { return edges[vertex][edge]; }, work);
    frontier = anywarp::filter(
        reached, [=] __device__(int vertex) { return atomicCAS(distance + vertex, -1, level) < 0; },
        work);
  }
  return distances.to_host();
}

std::vector<int> search_on_host(const Lists& neighbours) {
  std::vector<int> distance(neighbours.size(), -1), queue{0};
  distance[0] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const int vertex : neighbours[queue[next]]) {
      if (distance[vertex] >= 0) continue;
      distance[vertex] = distance[queue[next]] + 1;
      queue.push_back(vertex);
    }
  }
  return distance;
}

int main() {
  constexpr int kVertices = 20000;
  std::mt19937 random(1);
  Lists neighbours(kVertices);
  for (int edge = 0; edge < 3 * kVertices; ++edge) {
    const auto hub = random() % (1 + random() % kVertices);
    neighbours[edge % 10 == 0 ? 7 : hub].push_back(static_cast<int>(random() % kVertices));
  }
  const bool right = search_on_device(neighbours) == search_on_host(neighbours);
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
