// The checks on one running block.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "abi/waiting.h"
#include "check/company.h"
#include "check/company_policy.h"
#include "check/shared_state.h"
#include "cpu/observer.h"
#include "cpu/private_memory.h"

namespace anywarp::check {

/// What the blocks of a launch have in common.
struct Launch {
  struct SharedArray {
    std::size_t offset, size;
    std::string name;
    bool is_per_warp = false;
  };

  std::shared_ptr<Job> job;
  std::uint64_t first_block = 0;           ///< its number, which names the launch as a Period
  std::vector<SharedArray> shared_arrays;  ///< in ascending order; the last is the dynamic one
  cpu::PrivateMemory private_memory;
  /// Where a warp is one thread, the offsets of the arrays that ptx::Variable::Role describes.
  std::optional<std::size_t> warp_modes, warp_stacks;
  bool has_judged_registers = false;  ///< or need not, as the kernel limits them
  bool has_bad_address = false;       ///< a finding explains why the kernel may fault
  std::vector<SiteId> site_ids;       ///< by Site::index; 0 until first needed
  CompanyPolicy policy;
};

class alignas(128) BlockChecker final : public cpu::BlockObserver {
 public:
  BlockChecker(SharedState& state, Launch& launch);

  /// It may be started again, as another block of the launch. The caller holds the StateLock alone.
  void enter(const abi::BlockContext& context);
  /// The same for a block that starts, on a thread that shares the StateLock.
  void enter(const abi::BlockContext& context, Company& company, Seat& seat);
  /// Gives the number of events since it entered.
  std::uint64_t leave();
  /// Afterwards, no other block runs until this one leaves.
  void go_alone();
  void hear(const abi::Site& site, unsigned warp, std::uint32_t lanes,
            const abi::Operands& operands) noexcept override;

  [[nodiscard]] std::uint64_t number() const { return order_.block(); }
  [[nodiscard]] Actor actor(SiteId site, unsigned thread) const {
    return {site, launch_.job.get(), &context_->block_index, thread};
  }
  /// Where each warp has last polled, since `forget_polls`.
  void list_polls(std::vector<Actor>& pollers) const;
  void forget_polls();
  /// For a launch by the warp that was last heard.
  Knowledge past_of_launcher();

 private:
  /// One lane's part in an event.
  struct Access {
    const abi::Site& site;
    SiteId id;
    unsigned thread;
    Region& region;
    std::uint64_t offset;
    std::uint32_t lanes;
    const abi::Operands& operands;

    [[nodiscard]] std::uint64_t operand(unsigned which) const {
      return operands[which][thread % abi::kWarpSize];
    }
  };

  void start_block();
  void leave_seat();
  void forget_moved_regions();
  /// Makes sure that the block has ticks for one more event.
  void reserve_ticks() {
    if (ticks_.end() - ticks_.now() < Ticks::kMostForEvent) go_alone();
  }
  Reports& reports();
  [[nodiscard]] bool is_own(Record record) const {
    return record.tick() >= turn_.start && record.tick() <= ticks_.now();
  }
  /// Whether other threads may be using the region's shadow now.
  [[nodiscard]] bool is_contested(const Region& region) const {
    return seat_ != nullptr && region.kind != Region::Kind::kShared;
  }

  SiteId identify(const abi::Site& site);
  void dispatch(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                const abi::Operands& operands) noexcept;
  [[gnu::noinline]] void give_way_and_hear(const abi::Site& site, unsigned warp,
                                           std::uint32_t lanes,
                                           const abi::Operands& operands) noexcept;
  [[gnu::noinline]] void hear_rows(const abi::Site& site, unsigned warp,
                                   const abi::Operands& operands) noexcept;
  [[gnu::noinline]] void hear_rows_again(const abi::Site& site, unsigned warp,
                                         const abi::Operands& operands) noexcept;
  [[gnu::noinline]] void hear_any(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                                  const abi::Operands& operands) noexcept;

  void access_as_one_thread(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                            const abi::Operands& operands);
  [[nodiscard]] bool holds_warp_stacks(const Region& region) const;

  // Where accesses go (block_addresses.cpp)
  [[gnu::noinline]] void access(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                                const abi::Operands& operands);
  std::uint32_t settle_usual(const abi::Site& site, SiteId id, unsigned warp, std::uint32_t lanes,
                             const abi::LaneValues& addresses, Region& region);
  /// Like `settle`, this gives the lanes that it could not settle (block_runs.cpp).
  std::uint32_t settle_runs(const abi::Site& site, SiteId id, unsigned warp, std::uint32_t lanes,
                            const abi::LaneValues& addresses, Region& region);
  /// For words whose bytes are written separately, outside shared memory.
  std::uint32_t settle_bytes(const abi::Site& site, SiteId id, unsigned warp, std::uint32_t lanes,
                             const abi::LaneValues& addresses, Region& region);
  /// Whether the atomic neither orders anything nor can race with another one.
  [[nodiscard]] bool only_counts(const abi::Site& site, const Region& region) const;
  [[nodiscard]] Period period_of(const Region& region) const;
  [[nodiscard]] Run first_run(const abi::Site& site, SiteId id, unsigned warp,
                              const Period& period) const;
  [[nodiscard]] Bounds bounds_of(unsigned warp, bool in_shared_memory) const {
    const auto bits = [](Tick tick) { return tick << Record::kTickShift; };
    return {.everyone =
                bits(in_shared_memory ? order_.last_barrier() : launch_.job->before.complete_until),
            .own = in_shared_memory ? 0 : bits(turn_.start),
            .block = bits(order_.last_barrier()),
            .warp = bits(order_.last_sync(warp))};
  }
  template <abi::EventKind kKind, bool kShared>
  static auto settler(unsigned size);
  template <abi::EventKind kKind, unsigned kWords, bool kShared>
  std::uint32_t settle(const abi::Site& site, SiteId id, unsigned warp, std::uint32_t lanes,
                       const abi::LaneValues& addresses, Region& region);
  Region* find_region(std::uint64_t address);
  [[nodiscard]] bool is_private(std::uint64_t address) const {
    return launch_.private_memory.holds(*context_, address);
  }
  void reject(const Actor& actor, std::uint64_t address, const Region* region);

  // Local arrays, and values that were read from nowhere (block_locals.cpp)
  void declare_array(unsigned thread, std::uint64_t start, std::uint32_t size);
  void access_local(const abi::Site& site, SiteId id, unsigned thread, std::uint64_t address);
  /// `region` is null for a local array.
  void read_nothing(const abi::Site& site, SiteId id, unsigned thread, const Region* region,
                    std::uint64_t offset);
  void use_stray_value(const abi::Site& use, unsigned thread, const abi::Site& origin);

  // What they meet there (block_races.cpp)
  void examine(const Access& access);
  void check_initialized(const Access& access);
  void check_word(const Access& access, std::uint64_t offset, unsigned bytes, bool writes);
  bool compare(const Access& access, Record earlier, bool earlier_writes, bool writes);
  [[nodiscard]] std::optional<Gap> conflict(const Access& access, Record earlier,
                                            const Turn& turn) const;
  void remember(Cell& cell, Record access, const Access& source, std::array<bool, 2> ordered) const;
  [[nodiscard]] bool changes_memory(const Access& access) const;
  [[nodiscard]] bool stores_same(const Access& access, Record earlier, const Turn& turn) const;
  void note_poll(SiteId site, unsigned thread);
  void receive(const Access& access);
  void send(const Access& access);
  Channels& channels_of(const Region& region);

  // cp.async, whose bytes belong to nobody until its thread has waited (block_copies.cpp)
  [[nodiscard]] bool meets_copies(const abi::Site& site, const Region& region) const {
    return (site.copies || !copied_words_.empty()) && region.kind == Region::Kind::kShared;
  }
  void check_copies(const Access& access);
  void await_copies(unsigned thread, std::size_t remaining);

  // Barriers and collectives (block_checker.cpp)
  void arrive(const abi::Site& site, unsigned warp, std::uint32_t lanes,
              const abi::Operands& operands);
  void depart(const abi::Site& site, unsigned warp, std::uint32_t lanes,
              const abi::Operands& operands);
  void settle_absence(unsigned warp, std::uint32_t elsewhere);
  void meet(const abi::Site& site, unsigned warp, std::uint32_t lanes,
            const abi::LaneValues& masks);

  void check_registers(const abi::Site& site);

  SharedState& state_;
  Launch& launch_;
  const abi::BlockContext* context_ = nullptr;
  Company* company_ = nullptr;  ///< null unless it entered in one
  Seat* seat_ = nullptr;        ///< null while it is alone
  std::uint64_t events_ = 0;
  Ticks ticks_;
  BlockOrder order_{ticks_};
  Turn turn_;
  std::vector<Region> shared_;
  Channels shared_channels_;
  /// Where each site went last, by its index.
  struct Recent {
    Region* region = nullptr;
    const abi::Site* plain_site = nullptr;  ///< if its accesses there may go to the journals
    SiteId id = 0;
    /// The page that it last read, if a journal took that.
    std::uint16_t page_bytes = 0;
    std::uint64_t page = 0;
    Journal* journal = nullptr;
  };
  std::array<Recent, 64> recent_{};
  std::uint64_t known_erasures_ = 0;  ///< of regions, when `recent_` was last cleared
  const std::byte* last_shared_ = nullptr;
  std::uint64_t bad_accesses_ = 0;

  struct LocalArray {
    std::uint64_t start;
    std::vector<bool> is_written;  ///< by byte
  };
  std::vector<std::vector<LocalArray>> lent_arrays_;  ///< by thread; empty if there is none
  /// Where each followed load last found no value, by site and thread.
  std::map<std::pair<SiteId, unsigned>, std::uint64_t> empty_reads_;

  struct Poll {
    Tick tick = 0;
    SiteId site = 0;
  };
  std::vector<Poll> polls_;  ///< each thread's last; empty if there is none
  /// When the block last read each word atomically, and so saw the atomic writes before that.
  std::unordered_map<std::uint64_t, Tick> observed_;

  struct Copy {
    Region* region;
    std::uint64_t offset;
    unsigned size;
    SiteId site;
    unsigned thread;
  };
  /// By thread. The last group is the open one.
  std::unordered_map<unsigned, std::deque<std::vector<Copy>>> copy_groups_;
  std::unordered_map<std::uint64_t, Copy> copied_words_;

  struct Arrival {
    const abi::Site* site = nullptr;
    unsigned thread = 0;
  };
  /// At the barrier that the whole block will pass next.
  std::array<std::uint32_t, abi::kMaxBlockThreads / abi::kWarpSize> arrived_{};
  std::array<Arrival, abi::kBarriers> first_arrivals_;  ///< by the barrier's number
  /// Lanes that a collective's mask has named, and that have not been heard to take part.
  struct Absence {
    std::uint32_t lanes = 0;
    SiteId site = 0;
    unsigned caller = 0;
  };
  std::array<Absence, abi::kMaxBlockThreads / abi::kWarpSize> absences_;
  std::uint32_t warps_in_simd_loops_ = 0;
  unsigned last_warp_ = 0;
};

}  // namespace anywarp::check
