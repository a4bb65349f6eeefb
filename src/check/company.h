// How several threads check the blocks of one launch at once.
//
// The problem. Order is told by ticks, and a tick names the block that ran then, so the blocks seem
// to need one clock and one lock. Yet in most kernels no block touches what another one writes.
//
// An example. Two threads run blocks 7 and 8 of a stencil. Each checks its own shared memory with
// no lock, and locks a page of global memory just to note its access there. Then block 8 reads a
// word that block 7 has written. That cannot be settled on the spot, so it waits for block 7 to
// stop at its next event, and reports the race just as if the two had taken turns.
//
// The method. Each thread *leases* a range of ticks, which its blocks use one after another. A
// record is then a block's own if its tick lies between the block's first and its current one. Of
// any other record from this launch, the quick tests (bounds.h, journal.h) assume the worst.
//
// For all that they do not settle, the block goes alone (state_lock.h) and stays so to its end. It
// starts a new turn, later than every lease, so its ticks again follow all that has happened.
//
// Only kernels that do not poll get company, and only while it pays (company_policy.h).
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "check/shared_state.h"

namespace anywarp::check {

/// One thread's place in a company, for one slice of the grid.
struct alignas(128) Seat {
  /// A store that has been announced, and not yet made.
  struct Store {
    const abi::Site* site = nullptr;  ///< null for none
    SiteId id = 0;
    Tick block = 0;
    unsigned warp = 0;
    const abi::Operands* operands = nullptr;
  };

  Tick lease_start = 0;  ///< 0 if it has none
  Tick last_used = 0;
  Tick lease_end = 0;
  Tick most_for_block = 0;  ///< the most ticks that one of its blocks has used
  /// The turns that the Timeline has not been told of. They have no job yet, since a pointer to it
  /// would have all threads write its count.
  std::vector<Turn> unlisted;
  Store store_in_hand;
};

/// All its calls are for threads that share the StateLock.
class Company {
 public:
  Company(SharedState& state, const std::shared_ptr<Job>& job) : state_(state), job_(job) {}

  void join(Seat& seat);
  void leave(Seat& seat);
  /// The ticks for a block that starts now.
  Ticks start_block(Seat& seat, const std::array<unsigned, 3>& index);

  // For a thread that is alone
  void list_all_turns();
  /// What the earlier access is about to store, if its block is waiting to do so at this address.
  [[nodiscard]] std::optional<std::array<std::uint64_t, 2>> unmade_store(const Turn& turn,
                                                                         Record earlier,
                                                                         std::uint64_t address,
                                                                         unsigned size) const;

 private:
  void end_lease(Seat& seat);
  void list_turns(Seat& seat);

  SharedState& state_;
  const std::shared_ptr<Job>& job_;
  std::mutex mutex_;  ///< for the seats, the Timeline and SharedState::live_blocks
  std::vector<Seat*> seats_;
};

}  // namespace anywarp::check
