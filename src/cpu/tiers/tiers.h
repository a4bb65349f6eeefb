// Chooses the code that a kernel's blocks run, and has better code made as the kernel earns it.
//
// A kernel starts with *general* code, which suits any launch: quick code if the kernel is long,
// replaced by plain code when that is worth its compile. Once the kernel has run for a while, the
// facts of its launches are noted, and each group of like launches gets a *version*: code that is
// tuned to what they have in common. A version may then be compiled at other widths, and duels
// decide which is kept.
//
// Nobody waits for any of this. A worker asks for code before each slice of a grid and reports the
// time after it, so new code comes in between two blocks.
#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "cpu/tiers/duel.h"
#include "cpu/tiers/launch_history.h"
#include "cpu/tiers/wanted_code.h"

namespace anywarp::cpu {

/// Of one kernel with one block shape. Safe to use from several threads.
class Tiers {
  struct Version;

 public:
  /// One launch's view of the tiers.
  struct Launch {
    std::array<std::uint32_t, 3> grid{};
    std::span<const std::byte> parameters;

    // The rest is the tiers' own.
    std::atomic<const jit::KernelCode*> final_code = nullptr;
    std::optional<abi::LaunchFacts> facts;
    bool is_counted = false;
  };

  /// What a worker is to run next.
  struct Turn {
    const jit::KernelCode* code = nullptr;
    bool is_final = false;           ///< there is nothing more to learn from it
    std::optional<Duel::Side> side;  ///< in a duel, which is best settled in short turns
    Version* version = nullptr;
    bool is_exact = false;  ///< no version could fit the launch more closely
  };

  /// `first` is the code that the cache has given for `specialization`.
  Tiers(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
        jit::Specialization specialization, const jit::KernelCode& first);

  [[nodiscard]] const jit::KernelCode& first() const { return first_; }
  /// Under ANYWARP_TIER=tuned, compiles code for this very launch. Throws as the cache does.
  void tune_at_once(Launch& launch);
  Turn next_turn(Launch& launch);
  void report(Launch& launch, const Turn& turn, Duration time, std::uint64_t blocks);

  using FineDuration = std::chrono::duration<double, std::nano>;
  /// In a recent launch; zero if there has been none.
  [[nodiscard]] FineDuration time_of_block() const { return time_of_block_; }
  void note_time_of_block(Duration time, std::uint64_t blocks) {
    time_of_block_.store(FineDuration(time) / blocks, std::memory_order_relaxed);
  }

 private:
  struct Version {
    abi::LaunchFacts facts;
    std::shared_ptr<WantedCode> usual;
    const jit::KernelCode* best = nullptr;
    std::uint64_t blocks_run = 0;
    unsigned widths_to_try = 0;
    std::shared_ptr<WantedCode> rival;
    Duel duel;
  };

  [[nodiscard]] const jit::KernelCode& general() const;
  [[nodiscard]] std::shared_ptr<WantedCode> want(jit::Tier tier, abi::LaunchFacts facts,
                                                 unsigned width,
                                                 Duration price_of_instruction) const;
  const abi::LaunchFacts& facts_of(Launch& launch) const;
  Turn turn_in(Version& version);
  void call_next_rival(Version& version);
  /// The version that is ready and fits the launch most closely; or null.
  Version* ready_version(Launch& launch);
  /// These give the code that was missed, if any.
  std::shared_ptr<WantedCode> report_inexact(Launch& launch, const Turn& turn, Duration time);
  std::shared_ptr<WantedCode> report_tuned(const Turn& turn, Duration time, std::uint64_t blocks);

  const std::shared_ptr<jit::KernelCache> cache_;
  const ptx::Function& kernel_;
  const jit::Specialization specialization_;
  const jit::KernelCode& first_;
  const bool is_fixed_;
  const std::shared_ptr<WantedCode> plain_;  ///< null unless the first code is quick
  std::atomic<Duration::rep> warmth_ = 0;
  std::atomic<FineDuration> time_of_block_{};

  std::mutex mutex_;
  std::deque<Version> versions_;
  LaunchHistory history_;
  std::optional<abi::LaunchFacts> merged_;  ///< under ANYWARP_TIER=merged
};

}  // namespace anywarp::cpu
