// A 2-D scene is a list of commands: push a clip, draw, pop. Clips narrow from the root down, and
// the bounding boxes of what stays visible grow from the leaves up.
#include <anywarp/tree.cuh>
#include <cstdio>
#include <cstring>
#include <random>

struct Box {
  int left, top, right, bottom;
};
struct Command {
  int step;  // 1 pushes the box as a clip, 0 draws it, -1 pops
  Box box;
};

constexpr int kFar = 1 << 30;
__host__ __device__ Box nothing() { return {kFar, kFar, -kFar, -kFar}; }
__host__ __device__ Box visible(Box box) {
  return box.left < box.right && box.top < box.bottom ? box : nothing();
}
struct Intersect {
  __host__ __device__ Box operator()(Box a, Box b) const {
    return {max(a.left, b.left), max(a.top, b.top), min(a.right, b.right), min(a.bottom, b.bottom)};
  }
};
struct Unite {
  __host__ __device__ Box operator()(Box a, Box b) const {
    return {min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)};
  }
};

std::vector<Box> bounds_on_device(const std::vector<Command>& commands) {
  const anywarp::buffer<Command> list(commands);
  const auto scene = anywarp::tree::from_brackets(
      list.begin(), list.end(), [] __device__(Command command) { return command.step; });
  const auto command_of = [all = list.data(), at = scene.positions().data()] __device__(int node) {
    return all[at[node]];
  };
  const anywarp::buffer<Box> clips(scene.size()), bounds(scene.size());
  anywarp::scan_down(scene,
                     anywarp::by_node([=] __device__(int node) { return command_of(node).box; }),
                     clips.data(), Intersect{});
  const auto drawn = [=, clipped = clips.data()] __device__(int node) {
    return command_of(node).step == 0 ? visible(clipped[node]) : nothing();
  };
  anywarp::reduce_subtrees(scene, anywarp::by_node(drawn), bounds.data(), Unite{});
  return bounds.to_host();
}

int main() {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<Command> commands;
  std::vector<Box> expected, clips{{-kFar, -kFar, kFar, kFar}};
  std::vector<std::size_t> groups;
  while (commands.size() < 20000 || !groups.empty()) {
    const int step = commands.size() >= 20000 ? -1 : groups.empty() ? below(2) : below(3) - 1;
    commands.push_back({step, {below(500), below(500), 495 + below(500), 495 + below(500)}});
    const Box clipped = Intersect{}(clips.back(), commands.back().box);
    if (step >= 0) {
      groups.push_back(expected.size());
      clips.push_back(clipped);
      expected.push_back(step == 0 ? visible(clipped) : nothing());
    }
    if (step <= 0) {
      const Box finished = expected[groups.back()];
      groups.pop_back();
      clips.pop_back();
      if (!groups.empty()) expected[groups.back()] = Unite{}(expected[groups.back()], finished);
    }
  }
  const std::vector<Box> bounds = bounds_on_device(commands);
  const bool right = bounds.size() == expected.size() &&
                     std::memcmp(bounds.data(), expected.data(), bounds.size() * sizeof(Box)) == 0;
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
