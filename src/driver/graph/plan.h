// A graph made ready to launch: its nodes in order, each with a way to make its task.
#pragma once

#include "driver/graph/graph.h"

namespace anywarp::driver {

/// Never changes, so a launch may use it while its executable graph gets another.
class Plan {
 public:
  /// Needs the lock of graphs. Compiles the kernels. Throws ptx::Error or cpu::Error.
  Plan(const Graph& graph, cpu::Device& device);

  /// The task of one launch, for the caller to submit. Needs the lock of graphs.
  [[nodiscard]] cpu::TaskPtr launch(bool frees_first) const;
  [[nodiscard]] std::span<const BlockEvent> block_events() const { return block_events_; }
  /// Whether it must outlive its launches.
  [[nodiscard]] bool owns_anything() const {
    return !block_events_.empty() || !conditions_.empty() || !user_objects_.empty();
  }

 private:
  using Maker = std::function<cpu::TaskPtr()>;

  Maker maker_of(const Graph& graph, bool is_conditional);
  Maker maker_of(const Node& node, bool is_conditional);
  Maker maker_of(const NestedOperation& nested, bool is_conditional);

  cpu::Device& device_;
  std::vector<BlockEvent> block_events_;
  std::vector<std::shared_ptr<Condition>> conditions_;
  std::vector<std::shared_ptr<UserObject>> user_objects_;
  Maker make_;
};

}  // namespace anywarp::driver
