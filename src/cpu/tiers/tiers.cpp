#include "cpu/tiers/tiers.h"

#include <algorithm>
#include <bit>

#include "cpu/tiers/launch_facts.h"
#include "support/brief_lock.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

/// Until a kernel has run this long, its launches are not looked at. A shorter slice than
/// kShortestSlice never counts, since looking would cost more than tuning could gain.
constexpr Duration kWarmth = 300us;
constexpr Duration kShortestSlice = 3us;

/// Of each instruction of a thread, from 100 us in narrow gangs to 1 ms in whole warps.
constexpr Duration kTimeToOptimise = 500us;
// These are the parts of that which launches must have spent, by what they stand to gain. Plain
// code is about twice as fast as quick code, and should not hold up tuned code, which is faster
// still.
constexpr Duration kPriceOfPlain = 50us;
constexpr Duration kPriceOfTuned = 40us;
constexpr Duration kPriceOfRival = 60us;
/// For exact code where there is a version for a range. That gains less, and a kernel may want
/// dozens, whose compiles would keep a core from the workers for seconds.
constexpr Duration kPriceOfRefinement = 300us;

/// A duel spends a few blocks on the loser, which must be a small part of all.
constexpr std::uint64_t kBlocksBeforeDuel = 64;

}  // namespace

Tiers::Tiers(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
             jit::Specialization specialization, const jit::KernelCode& first)
    : cache_(std::move(cache)),
      kernel_(kernel),
      specialization_(std::move(specialization)),
      first_(first),
      is_fixed_(cache_->options().only_tier || !(first.is_quick || first.can_be_tuned)),
      plain_(first.is_quick ? want(jit::Tier::kPlain, {}, 0, kPriceOfPlain) : nullptr) {}

std::shared_ptr<WantedCode> Tiers::want(jit::Tier tier, abi::LaunchFacts facts, unsigned width,
                                        Duration price_of_instruction) const {
  constexpr unsigned kFixedCost = 50;  // in instructions
  jit::Specialization specialization = specialization_;
  specialization.tier = tier;
  specialization.facts = std::move(facts);
  specialization.width = width;
  const unsigned size = first_.instructions + kFixedCost;
  const CompilePolicy policy{.price = price_of_instruction * size,
                             .compile_time = kTimeToOptimise * size};
  return std::make_shared<WantedCode>(cache_, kernel_, std::move(specialization), policy);
}

const jit::KernelCode& Tiers::general() const {
  const jit::KernelCode* plain = plain_ != nullptr ? plain_->code() : nullptr;
  return plain != nullptr && (first_.may_yield || !plain->may_yield) ? *plain : first_;
}

const abi::LaunchFacts& Tiers::facts_of(Launch& launch) const {
  if (!launch.facts) launch.facts = cpu::facts_of(launch.grid, launch.parameters, first_.words);
  return *launch.facts;
}

void Tiers::tune_at_once(Launch& launch) {
  if (cache_->options().only_tier != jit::Tier::kTuned || !first_.can_be_tuned) return;
  jit::Specialization specialization = specialization_;
  specialization.tier = jit::Tier::kTuned;
  specialization.facts = facts_of(launch);
  if (cache_->options().merges_launches) {
    const std::scoped_lock lock(mutex_);
    if (!merged_ || !covers(*merged_, specialization.facts))
      merged_ = generalise(merged_.value_or(specialization.facts), specialization.facts);
    specialization.facts = *merged_;
  }
  const jit::KernelCode& code = cache_->kernel(kernel_, specialization);
  if (first_.may_yield || !code.may_yield) launch.final_code = &code;
}

Tiers::Turn Tiers::next_turn(Launch& launch) {
  if (const jit::KernelCode* code = launch.final_code) return {.code = code, .is_final = true};
  if (is_fixed_ || warmth_ < kWarmth.count()) return {.code = &general(), .is_final = is_fixed_};

  const auto lock = support::lock_briefly(mutex_);
  Version* version = ready_version(launch);
  if (version == nullptr) return {.code = &general()};
  if (version->best == nullptr) {
    version->best = version->usual->code();
    version->widths_to_try = first_.may_yield ? 0 : version->best->rival_widths;
    call_next_rival(*version);
  }
  Turn turn = turn_in(*version);
  turn.is_exact = version->facts == facts_of(launch);
  turn.is_final = turn.is_exact && version->rival == nullptr;
  if (turn.is_final) launch.final_code = turn.code;
  return turn;
}

Tiers::Version* Tiers::ready_version(Launch& launch) {
  Version* closest = nullptr;
  for (Version& version : versions_) {
    const jit::KernelCode* usual = version.usual->code();
    // The way in which a grid runs its blocks was chosen for the first code.
    if (usual != nullptr && (first_.may_yield || !usual->may_yield) &&
        covers(version.facts, facts_of(launch)) &&
        (closest == nullptr || covers(closest->facts, version.facts)))
      closest = &version;
  }
  return closest;
}

Tiers::Turn Tiers::turn_in(Version& version) {
  Turn turn{.code = version.best, .version = &version};
  const jit::KernelCode* rival = version.rival != nullptr ? version.rival->code() : nullptr;
  if (rival != nullptr && !rival->may_yield && version.blocks_run >= kBlocksBeforeDuel) {
    turn.side = version.duel.next_turn();
    if (turn.side == Duel::Side::kRival) turn.code = rival;
  }
  return turn;
}

void Tiers::call_next_rival(Version& version) {
  const unsigned width = std::bit_floor(version.widths_to_try);
  version.widths_to_try -= width;
  version.rival =
      width != 0 ? want(jit::Tier::kTuned, version.facts, width, kPriceOfRival) : nullptr;
  version.duel = {};
}

void Tiers::report(Launch& launch, const Turn& turn, Duration time, std::uint64_t blocks) {
  if (turn.is_final || blocks == 0) return;
  if (turn.version == nullptr) {
    if (turn.code->is_quick) plain_->miss(time);
    if (time < kShortestSlice || !first_.can_be_tuned) return;
    if (warmth_ < kWarmth.count()) warmth_ += time.count();
    if (warmth_ < kWarmth.count()) return;
  }
  auto lock = support::lock_briefly(mutex_);
  const std::array missed{turn.is_exact ? nullptr : report_inexact(launch, turn, time),
                          turn.version == nullptr ? nullptr : report_tuned(turn, time, blocks)};
  lock.unlock();
  for (const std::shared_ptr<WantedCode>& code : missed) {
    if (code != nullptr) code->miss(time);
  }
}

std::shared_ptr<WantedCode> Tiers::report_inexact(Launch& launch, const Turn& turn, Duration time) {
  const abi::LaunchFacts& facts = facts_of(launch);
  if (std::ranges::find(versions_, facts, &Version::facts) == versions_.end()) {
    if (auto proposed = history_.note(facts, time, !std::exchange(launch.is_counted, true))) {
      const bool refines = std::ranges::any_of(
          versions_, [&](const Version& version) { return covers(version.facts, *proposed); });
      const Duration price = refines ? kPriceOfRefinement : kPriceOfTuned;
      versions_.push_back(
          {.facts = *proposed, .usual = want(jit::Tier::kTuned, *proposed, 0, price)});
    }
  }
  // General code is first replaced by the widest version, which most launches gain from.
  const Version* missed = nullptr;
  for (const Version& version : versions_) {
    const bool is_better =
        turn.version == nullptr ? covers(version.facts, facts) : version.facts == facts;
    if (is_better && version.usual->code() == nullptr &&
        (missed == nullptr || covers(version.facts, missed->facts)))
      missed = &version;
  }
  return missed != nullptr ? missed->usual : nullptr;
}

std::shared_ptr<WantedCode> Tiers::report_tuned(const Turn& turn, Duration time,
                                                std::uint64_t blocks) {
  Version& version = *turn.version;
  version.blocks_run += blocks;
  if (version.rival == nullptr) return nullptr;
  const jit::KernelCode* rival = version.rival->code();
  if (rival == nullptr) return version.rival;
  // Another worker may have ended the duel that this turn was part of.
  if (!turn.side || turn.code != (turn.side == Duel::Side::kRival ? rival : version.best))
    return nullptr;
  version.duel.record(*turn.side, static_cast<double>(time.count()) / static_cast<double>(blocks));
  if (const auto winner = version.duel.winner()) {
    if (winner == Duel::Side::kRival) version.best = rival;
    call_next_rival(version);
  }
  return nullptr;
}

}  // namespace anywarp::cpu
