// Words the findings, and counts their repeats.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "abi/events.h"
#include "check/regions.h"
#include "check/timeline.h"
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

class Reports {
 public:
  /// The sites of copies and fills.
  static constexpr SiteId kCopyRead = 1;
  static constexpr SiteId kCopyWrite = 2;

  explicit Reports(const std::string& folder);

  /// The same for equal sites of all kernels.
  SiteId identify(const abi::Site& site);
  [[nodiscard]] const abi::Site& site(SiteId id) const { return sites_[id]; }

  /// `region` is the one that the address is in or near, or null.
  void bad_address(const Actor& actor, std::uint64_t address, const Region* region);
  void misaligned(const Actor& actor, std::uint64_t address, const Region& region);
  void bad_local_index(const Actor& actor, std::int64_t offset);
  void uninitialized(const Actor& actor, std::uint64_t offset, const Region& region);
  void race(const Actor& later, const Actor& earlier, Gap gap, std::uint64_t offset,
            const Region& region);

  void divergent_barriers(const Actor& one, const Actor& other);
  void lane_outside_mask(const Actor& actor, std::uint32_t members);
  void unequal_masks(const Actor& actor, std::uint32_t members, unsigned other_lane,
                     std::uint32_t others);
  void absent_lanes(const Actor& actor, std::uint32_t lanes);
  void stray_value(const Actor& user, SiteId shuffle);
  void deadlock(const Actor& block, std::span<const abi::Waiters> waiters);
  void endless_polling(std::span<const Actor> pollers);

  void host_access(std::uint64_t address, const Region* region, findings::HostStack stack);
  void bad_transfer(std::uint64_t address, std::uint64_t bytes, const Region& region);
  void double_free(const Region& region);
  void leak(const Region& region);
  void out_of_ticks();

  /// Writes the counts that have changed.
  void flush();

 private:
  using Key = std::tuple<findings::Kind, std::uint64_t, const void*>;
  struct Tally {
    std::size_t number = 0;
    std::uint64_t count = 0;
    std::uint64_t written = 1;
  };

  /// `word` is only called for the first of a key.
  template <class Word>
  void report(findings::Kind kind, std::uint64_t detail, const Job* job, Word word);
  [[nodiscard]] findings::Location locate(const Actor& actor, const std::string& verb) const;
  [[nodiscard]] findings::Finding about(const Actor& actor, const std::string& verb,
                                        const Region* region) const;

  findings::Log log_;
  std::vector<abi::Site> sites_;
  std::map<std::string, SiteId> ids_;
  std::deque<std::string> texts_;
  std::map<Key, Tally> tallies_;
  bool has_news_ = false;
};

}  // namespace anywarp::check
