// Judges the host's own loads and stores, which its code reports (abi/host_watch.h).
//
// The problem. Here the device has caught up whenever a call returns. On a GPU, a copy or kernel
// may still be running until the host has waited for it.
//
// An example. The host starts an asynchronous copy from a pinned buffer, and refills the buffer.
// Here the copy has read the old bytes, and on a GPU it may read the new ones.
//
// The method. The device's accesses are already in the shadow. So the host's access is compared
// with those records, and races with one that is not in the host's past. It needs no record of its
// own, since work that is submitted later follows it. A volatile or atomic access never races. If
// it reads what a job has written, the host is polling a flag, and is taken to have waited for that
// job.
//
// The host makes billions of accesses, so two filters come first. Its own code tests an interval of
// addresses, which is empty when nothing is in flight. And a page is searched once for anything
// that could matter, and the answer is kept until the device has run again.
#pragma once

#include <array>
#include <atomic>

#include "abi/host_watch.h"
#include "check/shared_state.h"
#include "check/unwritten_results.h"

namespace anywarp::check {

class HostAccesses {
 public:
  HostAccesses(SharedState& state, abi::HostWatch& watch) : state_(state), watch_(watch) {}

  /// Needs no lock. False if the access may matter.
  [[nodiscard]] bool is_known_harmless(Interval bytes, abi::HostAccess how) const;
  /// `instruction` tells one place in the host's code from another.
  void check(Interval bytes, abi::HostAccess how, const void* instruction);

  /// For pinned, registered and managed memory.
  void share(Interval bytes);
  /// After the transfer's own checks.
  void transfer(const std::shared_ptr<Job>& job, const cpu::Strided& to, const cpu::Strided& from,
                cpu::Box box);
  /// After work has been submitted, or waited for.
  void update();

 private:
  /// What is known of a page, in the low bits of its address.
  enum Verdict : std::uint8_t { kMayRead = 1, kMayWrite = 2 };

  template <class Visit>
  void for_each_in_flight(Interval bytes, Visit visit);
  void search_page(std::uint64_t page);
  void set_interval();

  SharedState& state_;
  abi::HostWatch& watch_;
  UnwrittenResults unwritten_{state_};
  Interval shared_;  ///< holds all memory that both sides may use
  std::array<std::atomic<std::uint64_t>, 1024> verdicts_{};
  bool has_verdicts_ = false;
};

}  // namespace anywarp::check
