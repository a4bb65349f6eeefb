// A graph made ready to launch: its nodes in order, each with a way to make its task.
#pragma once

#include "driver/graph/graph.h"

namespace anywarp::driver {

/// Throws ptx::Error or cpu::Error. The lock of graphs must not be held.
void compile_kernel(const KernelOperation& kernel);

/// Never changes, so a launch may use it while its executable graph gets another.
///
/// Whatever may compile is a step of its own, taken without the lock of graphs, so that calls on
/// other graphs and captures do not wait for the compiler. They throw as compile_kernel does.
class Plan {
 public:
  using Grids = std::vector<std::shared_ptr<cpu::Grid>>;

  /// Needs the lock. Throws cpu::Error.
  Plan(const Graph& graph, cpu::Device& device);

  /// Without the lock. Compiles all of its kernels, unless it has done so before.
  void compile() const;
  /// Without the lock. The grids of one launch, but for those in the bodies of conditional nodes.
  /// This compiles again if a limit or a texture has changed so that a kernel needs other code.
  [[nodiscard]] Grids make_grids() const;
  /// Needs the lock. The task of one launch, for the caller to submit. It takes the grids.
  [[nodiscard]] cpu::TaskPtr launch(Grids& grids, bool frees_first) const;
  [[nodiscard]] std::span<const MemoryStep> memory_steps() const { return memory_steps_; }
  /// Whether it must outlive its launches.
  [[nodiscard]] bool owns_anything() const {
    return !memory_steps_.empty() || !conditions_.empty() || !user_objects_.empty();
  }

 private:
  using Maker = std::function<cpu::TaskPtr(Grids&)>;

  Maker maker_of(const Graph& graph, bool is_conditional);
  Maker maker_of(const Node& node, bool is_conditional);
  Maker maker_of(const NestedOperation& nested, bool is_conditional);

  cpu::Device& device_;
  std::vector<KernelOperation> kernels_;  ///< in the order of Grids
  std::vector<KernelOperation> conditional_kernels_;
  mutable std::atomic<bool> is_compiled_ = false;
  std::vector<MemoryStep> memory_steps_;
  std::vector<std::shared_ptr<Condition>> conditions_;
  std::vector<std::shared_ptr<UserObject>> user_objects_;
  Maker make_;
};

}  // namespace anywarp::driver
