// What the device tells a tool that watches it. A normal run has no observer.
//
// An observer is called from the program's threads and from the workers, and lives until the
// process ends. docs/internals/locks.md says which locks may be held then.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "abi/events.h"
#include "abi/host_watch.h"
#include "abi/native_work.h"
#include "cpu/memory/memory.h"
#include "cpu/memory/transfer.h"
#include "cpu/schedule/grid.h"
#include "cpu/schedule/task.h"

namespace anywarp::cpu {

class BlockObserver {
 public:
  virtual ~BlockObserver() = default;
  /// `lanes` is never zero. The site lives as long as the kernel's module.
  virtual void hear(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                    const abi::Operands& operands) noexcept = 0;

  std::uint32_t answer = 0;  ///< to the last event that has one; see abi::kEventService
};

/// Why a kernel stops before its end.
struct Death {
  CUresult code;
  Cause cause = Cause::kAsCodeSays;
  const abi::BlockContext& block;
  std::optional<std::uint32_t> thread;
  std::optional<jit::SourceLine> line;
  std::string_view what;
};

/// Of one launch, and destroyed with it.
class GridObserver {
 public:
  virtual ~GridObserver() = default;

  /// Which block starts at this position, in a grid that never yields.
  virtual std::uint64_t block_at(std::uint64_t position) { return position; }
  /// Whether several threads may run its blocks now. Asked only where Needs::in_step_with_host.
  [[nodiscard]] virtual bool takes_company() const { return true; }
  /// Around the blocks that one thread runs in a row, in a grid that never yields. `threads` may be
  /// doing so at once, and is 1 unless it takes company.
  virtual void start_slice(unsigned /*multiprocessor*/, unsigned /*threads*/) {}
  virtual void end_slice() {}
  /// The calling thread's block is about to call the device-side runtime API.
  virtual void needs_device_runtime() {}
  /// A block starts, or with `block.resuming` goes on; `block.observer` is then the last answer.
  virtual BlockObserver& enter(const abi::BlockContext& block, const Task& task) = 0;
  /// On the same thread. With no status the kernel has failed. False stops it as deadlocked.
  virtual bool leave(const abi::BlockContext& block, std::optional<abi::BlockStatus> status) = 0;
  /// On the thread that runs the block, before or just after it leaves.
  virtual void dies(const Death& /*death*/) {}
  /// A thread's own launch with <<<...>>> is refused. The error is that of the runtime API.
  virtual void refuses_child(const abi::BlockContext& /*block*/, std::uint32_t /*thread*/,
                             const std::optional<jit::SourceLine>& /*line*/, int /*error*/) {}
  /// A thread asks for its last error.
  virtual void fetches_error(const abi::BlockContext& /*block*/, std::uint32_t /*thread*/) {}
};

class Observer {
 public:
  struct Needs {
    abi::Tool tool = abi::Tool::kNone;
    unsigned seed = 0;             ///< see jit::Options
    std::size_t variable_gap = 0;  ///< see ptx::Module
    /// One task at a time, and each call of the API returns only when the device can do no more.
    bool in_step_with_host = false;
  };

  explicit Observer(Needs needs) : needs(needs) {}
  virtual ~Observer() = default;

  const Needs needs;

  virtual std::unique_ptr<GridObserver> watch(Function& function, const LaunchShape& shape,
                                              const jit::KernelCode& code) = 0;
  /// After the program's own exit handlers, and perhaps LLVM's. Kernels may still be running.
  virtual void process_ends() {}

  /// A thread enters the driver, and leaves it. These nest.
  virtual void call_starts() {}
  virtual void call_ends() {}
  /// For the program's host code, or null.
  virtual const abi::HostWatch* host_watch() { return nullptr; }
  /// The keys of the memory from `allocate`, which a thread opens to run the device's work.
  virtual os::KeySet keys() { return 0; }
  /// The calling thread's launch fails for its shape; see reason_to_refuse.
  virtual void refuse(const Function& /*function*/, std::string_view /*reason*/) {}

  // Memory

  /// Zeroed memory in place of the device's own, or null. Throws std::bad_alloc.
  virtual std::byte* allocate(std::size_t /*bytes*/, MemoryKind /*kind*/) { return nullptr; }
  /// Memory that kernels may use, and that did not come from `allocate`.
  virtual void adopt(const Allocation& /*allocation*/) {}
  virtual void release(const void* /*start*/) {}
  /// A reset releases it.
  virtual void drop(const void* /*start*/) {}
  /// It is for the driver to release, not for the program.
  virtual void keep(const void* /*start*/) {}
  /// The program frees what is no allocation, or no longer one.
  virtual void bad_release(const void* /*start*/) {}
  /// The allocation there is rows of `width` bytes, each padded to `pitch`.
  virtual void name_rows(const void* /*start*/, std::size_t /*width*/, std::size_t /*pitch*/) {}
  /// The allocation there comes to be at this task, which has been submitted.
  virtual void allocate_in_order(const void* /*start*/, const Task& /*marker*/) {}
  /// Likewise it ends, before `release`. With no task it ends now, and nothing is waited for.
  virtual void free_in_order(const void* /*start*/, const Task* /*marker*/) {}
  /// A variable of a module, inside an allocation of kind kVariables.
  virtual void name_variable(std::span<std::byte> /*memory*/, const ptx::Variable& /*variable*/) {}
  /// The program asks for a copy or fill there, which may yet be refused.
  virtual void name_range(const void* /*start*/, std::size_t /*bytes*/) {}
  /// A copy, or with no source a fill, is about to be made.
  virtual void transfer(const Task& /*task*/, const Strided& /*to*/, const Strided& /*from*/,
                        Box /*box*/) {}

  // A library's native work, by the name of the function that submitted it

  /// The range lies in memory that the device knows.
  virtual void native_use(const Task& /*task*/, const char* /*function*/,
                          const abi::NativeRange& /*range*/, abi::NativeUse /*how*/,
                          const char* /*argument*/) {}
  /// `address` is the start of a bad range, or the place of a fault.
  virtual void native_dies(const Task& /*task*/, const char* /*function*/, const char* /*what*/,
                           std::optional<const void*> /*address*/) {}
  /// Its body has returned. Unless it is done, it will be called again.
  virtual void native_ran(const Task& /*task*/, const char* /*function*/, Clock::duration /*time*/,
                          bool /*is_done*/) {}

  // Order. A task is announced before it can start; see Scheduler for the arguments.

  virtual void submit(Task& /*task*/, const Stream& /*stream*/, const Task* /*event*/) {}
  virtual void submit_child(Task& /*task*/, const Task& /*parent*/, const Stream* /*stream*/,
                            const Task* /*event*/) {}
  virtual void submit_tail(Task& /*task*/, const Task& /*parent*/) {}
  /// The host has learnt that this is done: a task, a stream's tasks, or those of a device's
  /// streams.
  virtual void host_saw(const Task& /*task*/) {}
  virtual void host_saw(const Stream& /*stream*/) {}
  virtual void host_saw_all(const Stream* /*legacy*/) {}
};

}  // namespace anywarp::cpu
