#include "check/launch_checker.h"

#include <algorithm>

#include "check/block_checker.h"
#include "cpu/kernel/waiting.h"
#include "support/internal_error.h"
#include "support/pool.h"

namespace anywarp::check {
namespace {

using namespace std::chrono_literals;
using abi::BlockStatus;

/// How long threads may poll, with the host waiting and nothing written, to count as deadlocked.
constexpr auto kPatience = 3s;

class LaunchChecker final : public cpu::GridObserver {
 public:
  LaunchChecker(SharedState& state, unsigned seed, std::shared_ptr<const std::string> kernel,
                cpu::Function& function, const cpu::LaunchShape& shape, const jit::KernelCode& code)
      : state_(state), kernel_(std::move(kernel)), shape_(shape), seed_(seed) {
    const ptx::KernelLayout& layout = function.layout();
    for (const auto [index, offset] : layout.shared_offsets) {
      const ptx::Variable& array = function.module().syntax().variables[index];
      if (array.is_dynamic_shared()) continue;
      launch_.shared_arrays.push_back(
          {offset, array.size, std::string(array.name), array.role != ptx::Variable::Role::kData});
      if (array.role == ptx::Variable::Role::kWarpModes) launch_.warp_modes = offset;
      if (array.role == ptx::Variable::Role::kWarpStacks) launch_.warp_stacks = offset;
    }
    std::ranges::sort(launch_.shared_arrays, {}, &Launch::SharedArray::offset);
    launch_.shared_arrays.push_back({layout.dynamic_shared_offset, shape.dynamic_shared_bytes, ""});
    // A seed promises one order.
    if (code.may_yield || seed != 0) launch_.policy.forbid();
    launch_.private_memory = {code.state_bytes, layout.parameter_bytes};
    const ptx::Function& syntax = *function.module().syntax().find_kernel(function.name());
    launch_.has_judged_registers =
        syntax.limits_registers || syntax.max_shape || syntax.required_shape;
    support::ensure(std::ranges::is_sorted(launch_.shared_arrays, {}, &Launch::SharedArray::offset),
                    "shared variables lie before dynamic memory");
  }

  std::uint64_t block_at(std::uint64_t position) override {
    const std::uint64_t blocks = shape_.blocks();
    const std::uint64_t rotated = (position + (seed_ / 2 * 0x9e3779b1ULL)) % blocks;
    return seed_ % 2 == 0 ? rotated : blocks - 1 - rotated;
  }

  [[nodiscard]] bool takes_company() const override { return launch_.policy.wants_company(); }

  void start_slice(unsigned multiprocessor, unsigned threads) override {
    slice = {.start = std::chrono::steady_clock::now(), .threads = threads};
    if (threads == 1) return;
    state_.mutex.share();
    {
      const std::scoped_lock lock(members_mutex_);
      slice.member = &members_.try_emplace(multiprocessor, state_, launch_).first->second;
    }
    company_.join(slice.member->seat);
  }

  void end_slice() override {
    const auto time = std::chrono::steady_clock::now() - slice.start;
    if (slice.member == nullptr) return launch_.policy.note_alone(slice.events, time);
    company_.leave(std::exchange(slice.member, nullptr)->seat);
    state_.mutex.stop_sharing();
    launch_.policy.note_in_company(slice.events, time, slice.threads);
  }

  void needs_device_runtime() override {
    if (SharedState::running != nullptr) SharedState::running->go_alone();
  }

  cpu::BlockObserver& enter(const abi::BlockContext& context, const cpu::Task& task) override {
    support::ensure(SharedState::running == nullptr, "a thread runs one block at a time");
    if (Member* member = slice.member) {
      member->block.enter(context, company_, member->seat);
      return *(SharedState::running = &member->block);
    }
    state_.mutex.lock();
    if (launch_.job == nullptr) start(task);
    state_.regions.recycle();
    BlockChecker& block =
        context.resuming != 0
            ? *static_cast<BlockChecker*>(static_cast<cpu::BlockObserver*>(context.observer))
            : blocks_.take(state_, launch_);
    block.enter(context);
    state_.live_blocks.insert(block.number());
    SharedState::running = &block;
    if (context.resuming != 0) entered_at_ = std::chrono::steady_clock::now();
    return block;
  }

  bool leave(const abi::BlockContext& context, std::optional<BlockStatus> status) override {
    support::ensure(SharedState::running != nullptr, "a block leaves only after it has entered");
    BlockChecker& block = *std::exchange(SharedState::running, nullptr);
    slice.events += block.leave();
    if (slice.member != nullptr) {
      if (status != BlockStatus::kDone) state_.mutex.go_alone();
      note_end(block, context, status);
      state_.mutex.rejoin();
      return true;
    }
    const std::scoped_lock lock(std::adopt_lock, state_.mutex);
    if (status == BlockStatus::kYielded && (context.resuming == 0 || may_go_on(block))) return true;
    note_end(block, context, status);
    state_.live_blocks.erase(block.number());
    blocks_.give_back(block);
    return status != BlockStatus::kYielded;
  }

  void dies(const cpu::Death& death) override {
    const std::scoped_lock lock(state_.mutex);
    if (death.cause == cpu::Cause::kDeadlock) return;  // `leave` has reported it
    const bool is_fault =
        death.cause == cpu::Cause::kAsCodeSays &&
        (death.code == CUDA_ERROR_ILLEGAL_ADDRESS || death.code == CUDA_ERROR_MISALIGNED_ADDRESS);
    if (!is_fault || !launch_.has_bad_address) state_.reports.death(*launch_.job, death);
  }

  void refuses_child(const abi::BlockContext& block, std::uint32_t thread,
                     const std::optional<jit::SourceLine>& line, int error) override {
    const std::scoped_lock lock(state_.mutex);
    refusals_[{block.block_index, thread}].push_back(state_.reports.refused_child(
        {.job = launch_.job.get(), .block = &block.block_index, .thread = thread},
        line.value_or(jit::SourceLine{}), error));
  }

  void fetches_error(const abi::BlockContext& block, std::uint32_t thread) override {
    const std::scoped_lock lock(state_.mutex);
    if (const auto seen = refusals_.extract({block.block_index, thread})) {
      for (const Reports::Key& key : seen.mapped()) state_.reports.withdraw(key, 1);
    }
  }

 private:
  /// What one multiprocessor keeps for its slices in company.
  struct Member {
    Member(SharedState& state, Launch& launch) : block(state, launch) {}
    BlockChecker block;
    Seat seat;
  };
  struct Slice {
    std::chrono::steady_clock::time_point start;
    unsigned threads;
    std::uint64_t events;
    Member* member;  ///< null outside a company
  };
  /// The calling thread's.
  static inline thread_local Slice slice;

  void note_end(const BlockChecker& block, const abi::BlockContext& context,
                std::optional<BlockStatus> status) {
    state_.note_progress();
    if (status == BlockStatus::kDone) return;
    if (status == BlockStatus::kDeadlocked)
      state_.reports.deadlock(block.actor(0, 0), cpu::list_waiters(context.state));
    state_.has_failed = true;
  }

  void start(const cpu::Task& task) {
    launch_.job = Timeline::job_of(task);
    support::ensure(launch_.job != nullptr, "a task is announced before it starts");
    Job& job = *launch_.job;
    job.kernel = kernel_;
    job.grid = shape_.grid;
    job.block = shape_.block;
    state_.timeline.complete_past(job);
    if (state_.last_release < job.before.complete_until) state_.channels.clear();
    if (state_.timeline.has_run_out()) state_.reports.out_of_ticks();
  }

  bool may_go_on(const BlockChecker& block) {
    if (state_.has_progressed.exchange(false) || state_.calls == 0) {
      state_.stalled_for = {};
      return true;
    }
    const bool was_early = state_.stalled_for < kPatience / 2;
    state_.stalled_for += std::chrono::steady_clock::now() - entered_at_;
    if (was_early && state_.stalled_for >= kPatience / 2) {
      for (BlockChecker& any : blocks_.all()) any.forget_polls();
    }
    if (state_.stalled_for < kPatience) return true;
    std::vector<Actor> pollers;
    for (const BlockChecker& any : blocks_.all()) any.list_polls(pollers);
    if (pollers.empty()) pollers.push_back(block.actor(0, 0));
    state_.reports.endless_polling(pollers);
    return false;
  }

  SharedState& state_;
  const std::shared_ptr<const std::string> kernel_;
  const cpu::LaunchShape shape_;
  const unsigned seed_;
  Launch launch_;
  /// The findings about launches that a thread has not yet asked about, by block and thread.
  std::map<std::pair<std::array<unsigned, 3>, unsigned>, std::vector<Reports::Key>> refusals_;
  support::Pool<BlockChecker> blocks_;
  Company company_{state_, launch_.job};
  std::mutex members_mutex_;
  std::map<unsigned, Member> members_;
  std::chrono::steady_clock::time_point entered_at_;
};

}  // namespace

std::unique_ptr<cpu::GridObserver> check_launch(SharedState& state, unsigned seed,
                                                std::shared_ptr<const std::string> kernel,
                                                cpu::Function& function,
                                                const cpu::LaunchShape& shape,
                                                const jit::KernelCode& code) {
  return std::make_unique<LaunchChecker>(state, seed, std::move(kernel), function, shape, code);
}

}  // namespace anywarp::check
