// Words the findings, and counts their repeats.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "abi/events.h"
#include "check/regions.h"
#include "check/site_table.h"
#include "check/timeline.h"
#include "cpu/observer.h"
#include "findings/log.h"

namespace anywarp::check {

/// Who did something, and where in the source.
struct Actor {
  SiteId site = 0;
  const Job* job = nullptr;
  const std::array<unsigned, 3>* block = nullptr;  ///< null if forgotten
  unsigned thread = 0;
};

/// Why two accesses are not ordered, which decides the advice.
enum class Gap : std::uint8_t {
  kInWarp,
  kInBlock,
  kInGrid,
  kBetweenJobs,
  kScope,
  kLockstep,
  kCopyInFlight,
  kSameValue,
};

/// A copy is the usual way to set a flag that a running kernel polls, and to watch a volatile one.
inline bool is_flag_traffic(const abi::Site& in_kernel, const abi::Site& in_copy) {
  return in_copy.writes ? in_kernel.polls : in_kernel.order == abi::Order::kVolatile;
}

/// A copy to the host, of which some bytes had no value.
struct UnwrittenCopy {
  std::shared_ptr<const Job> job;
  std::uint64_t unwritten_bytes = 0;
  std::string source;  ///< the allocation, which may be gone when the host reads them
  findings::HostStack made_at;
};

class Reports {
 public:
  using Key = std::tuple<findings::Kind, std::uint64_t, const void*>;

  Reports(const std::string& folder, const SiteTable& sites) : log_(folder), sites_(sites) {}

  // reports_of_accesses.cpp
  /// `region` is the one that the address is in or near, or null.
  void bad_address(const Actor& actor, std::uint64_t address, const Region* region);
  void misaligned(const Actor& actor, std::uint64_t address, const Region& region);
  void bad_local_index(const Actor& actor, std::int64_t offset, std::uint32_t array_bytes);
  /// An atomic or a matrix access.
  void not_for_local_memory(const Actor& actor);
  void write_to_constant(const Actor& actor, const Region& region);
  /// `region` is null for a local array. `user` is where a followed value was used, or null.
  void uninitialized(const Actor& actor, std::uint64_t offset, const Region* region,
                     const Actor* user = nullptr);

  // reports_of_launches.cpp
  void death(const Job& job, const cpu::Death& death);
  /// A failed assertion or a trap is a finding only while the program has not seen its error. This
  /// takes that finding back, if there is one, and `restore_death` undoes that.
  std::optional<Key> withdraw_death();
  void restore_death(const Key& key);
  Key refused_child(const Actor& actor, const jit::SourceLine& line, int error);
  void too_many_registers(const Actor& actor, unsigned registers, unsigned most_threads);

  // reports_of_races.cpp
  void race(const Actor& later, const Actor& earlier, Gap gap, std::uint64_t offset,
            const Region& region);
  void out_of_ticks();

  // reports_of_waiting.cpp
  void divergent_barriers(const Actor& one, const Actor& other);
  void lane_outside_mask(const Actor& actor, std::uint32_t members);
  void unequal_masks(const Actor& actor, std::uint32_t members, unsigned other_lane,
                     std::uint32_t others);
  void absent_lanes(const Actor& actor, std::uint32_t lanes);
  void stray_value(const Actor& user, SiteId shuffle);
  void deadlock(const Actor& block, std::span<const abi::Waiters> waiters);
  void endless_polling(std::span<const Actor> pollers);

  // reports_of_host.cpp
  void host_access(std::uint64_t address, const Region* region, findings::HostStack stack);
  void bad_transfer(std::uint64_t address, std::uint64_t bytes, const Region& region);
  void double_free(const Region& region);
  void leak(const Region& region);
  void host_race(const void* instruction, bool writes, const Actor& earlier, std::uint64_t offset,
                 const Region& region);
  /// `function` is null for a launch with <<<...>>>. `kernel` may be empty.
  Key failed_call(const char* function, const char* error, const std::string& reason,
                  const std::string& kernel);
  Key unwritten_copy(const UnwrittenCopy& copy);
  void unwritten_result(const UnwrittenCopy& copy, std::uint64_t offset);

  // reports_of_libraries.cpp
  /// `region` is the one that a bad address is in or near, or null.
  void library_dies(const Job& job, const char* what, bool has_address, const Region* region);
  void unwritten_argument(const Job& job, const char* argument, std::uint64_t offset,
                          const Region& region);
  void failed_library_call(const char* function, int status);

  // reports_of_allocations.cpp
  void use_before_allocation(const Actor& actor, const Region& region);
  void free_before_use(const Actor& actor, const Region& region);
  void in_padding(const Actor& actor, std::uint64_t offset, const Region& region);

  /// Takes back so many repeats of a finding.
  void withdraw(const Key& key, std::uint64_t count);
  /// Writes the counts that have changed.
  void flush();

 private:
  struct Tally {
    std::size_t number = 0;
    std::uint64_t count = 0;
    std::uint64_t written = 1;
    bool is_logged = false;
  };

  /// Counts a finding. Those with the same kind, `detail` and kernel are repeats of each other, and
  /// `word` is only called for the first, since a faulty line may run millions of times.
  template <class Word>
  void report(findings::Kind kind, std::uint64_t detail, const Job* job, Word word);
  /// The `detail` of a finding whose place is in host code.
  static std::uint64_t hash_of(const findings::HostStack& stack);
  /// The `detail` of one that is a kernel's or a copy's.
  static std::uint64_t hash_of(const Actor& actor);
  [[nodiscard]] const abi::Site& site(SiteId id) const { return sites_.at(id); }
  /// Adds the actor's line, and those of the calls through which it was inlined.
  void blame(findings::Finding& finding, const Actor& actor, const std::string& verb,
             findings::Location::Role role = findings::Location::Role::kCulprit) const;
  [[nodiscard]] findings::Finding about(const Actor& actor, const std::string& verb,
                                        const Region* region) const;

  findings::Log log_;
  const SiteTable& sites_;
  std::map<Key, Tally> tallies_;
  std::optional<Key> unseen_death_;
  bool has_news_ = false;
};

template <class Word>
void Reports::report(findings::Kind kind, std::uint64_t detail, const Job* job, Word word) {
  Tally& tally = tallies_[{kind, detail, job != nullptr ? job->kernel.get() : nullptr}];
  has_news_ = true;
  ++tally.count;
  if (std::exchange(tally.is_logged, true)) return;
  findings::Finding finding = word();
  finding.kind = kind;
  if (job != nullptr && job->kernel != nullptr) finding.kernel = *job->kernel;
  tally.number = log_.add(finding);
}

}  // namespace anywarp::check
