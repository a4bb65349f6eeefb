// One launch of a kernel.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cpu/module.h"
#include "cpu/schedule/task.h"
#include "cpu/schedule/watchdog.h"

namespace anywarp::cpu {

struct LaunchShape {
  std::array<unsigned, 3> grid{1, 1, 1};
  abi::BlockShape block;
  std::size_t dynamic_shared_bytes = 0;
  bool is_cooperative = false;  ///< its blocks may wait for each other at the grid barrier

  [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{grid[0]} * grid[1] * grid[2]; }
};

/// Why a GPU would not accept the launch, as a clause; nothing if it would.
std::optional<std::string> reason_to_refuse(const Function& function, const LaunchShape& shape);

/// The tiers of code that a launch would run, the first compiled if need be. See Grid::create.
Tiers& tiers_for(Function& function, const LaunchShape& shape,
                 std::span<const std::byte> parameters);

/// Tells apart the failures of a kernel that share an error code with others.
enum class Cause : std::uint8_t {
  kAsCodeSays,
  kStackOverflow,   ///< an illegal address
  kOutsideSurface,  ///< likewise
  kDeadlock,        ///< a timeout
};

class GridObserver;
struct Death;
struct Offspring;

class Grid : public Work {
 public:
  enum class Origin : bool { kHost, kKernel };

  /// Compiles the kernel if need be. The shape must be valid. Throws ptx::Error or Error.
  /// The parameters are copied.
  static std::shared_ptr<Grid> create(Function& function, const LaunchShape& shape,
                                      std::span<const std::byte> parameters,
                                      Origin origin = Origin::kHost);
  static Grid& of(const abi::BlockContext& block) { return *static_cast<Grid*>(block.device); }

  Grid(Function& function, const LaunchShape& shape, Tiers& tiers);

  ~Grid() override;

  std::span<std::byte> parameters();
  Device& device() { return device_; }
  Module& module() { return *module_; }
  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] std::uint64_t blocks() const { return blocks_; }
  /// The task that the calling thread is running.
  static const TaskPtr& current_task();

  [[nodiscard]] bool needs_large_stack() const override;
  /// An internal error that leaves a block names the kernel, and ends the process.
  Slice run(Multiprocessor& multiprocessor, const TaskPtr& task) noexcept final;

  /// Where in a block something went wrong, as far as is known.
  struct Place {
    const abi::BlockContext& block;
    std::optional<std::uint32_t> thread;
    const void* instruction = nullptr;
  };
  /// Makes `code` the device's sticky error, with a message that says where.
  void fail(CUresult code, const Place& place, std::string_view what,
            Cause cause = Cause::kAsCodeSays);
  void tell_observer(const Death& death);
  /// Null in a normal run.
  GridObserver* watcher() { return observer_.get(); }
  [[nodiscard]] std::array<unsigned, 3> thread_index(std::uint32_t thread) const;

  /// What its threads have made through the device-side runtime API.
  std::shared_ptr<Offspring> offspring;
  std::mutex offspring_mutex;
  Progress progress;

 protected:
  virtual Slice run_blocks(Multiprocessor& multiprocessor) = 0;
  /// Makes the multiprocessor's storage ready to start blocks of this grid.
  abi::BlockContext& prepare(Multiprocessor& multiprocessor, const jit::KernelCode& code);
  /// Runs one block until it ends or yields, and reports what has gone wrong.
  abi::BlockStatus call_block(BlockStorage& storage);
  void set_index(abi::BlockContext& block, std::uint64_t index) const;
  void report_fault(const abi::BlockContext& block, const os::Fault& fault);
  void report_deadlock(const abi::BlockContext& block);
  /// Fails the launch if a block that has run there stored just past its shared memory.
  void check_shared_margin(const BlockStorage& storage);

  Device& device_;
  Tiers& tiers_;
  Tiers::Launch place_in_tiers_;
  const std::uint64_t blocks_;
  std::unique_ptr<GridObserver> observer_;  ///< null in a normal run

 private:
  struct alignas(64) ParameterLine {
    std::array<std::byte, 64> bytes;
  };

  [[nodiscard]] std::string describe_shared() const;
  void fail_if_timed_out();

  const std::shared_ptr<Module> module_;
  Function& function_;
  const abi::BlockShape block_shape_;
  const os::KeySet keys_at_launch_ =
      device_.keys();  ///< access to a peer may be ended before it runs
  std::vector<ParameterLine> parameters_;
  abi::BlockContext launch_{};
  std::atomic<bool> is_timing_out_ = false;
};

// The three ways to run blocks.
std::shared_ptr<Grid> make_watched_grid(Function& function, const LaunchShape& shape, Tiers& tiers);
std::shared_ptr<Grid> make_streaming_grid(Function& function, const LaunchShape& shape,
                                          Tiers& tiers);
std::shared_ptr<Grid> make_yielding_grid(Function& function, const LaunchShape& shape,
                                         Tiers& tiers);

}  // namespace anywarp::cpu
