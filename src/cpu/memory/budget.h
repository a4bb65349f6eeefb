// How much memory each device has left.
//
// A GPU's free memory falls by each allocation and returns with each free, and programs count on
// that, for example to find leaks. The system's own figure does neither: it ignores pages until
// they are touched, and it moves with every other process. So the budget measures once what the
// devices could hold, and from then on keeps accounts. It measures again only when the system's
// figure shows that the accounts are far out, or when an allocation depends on it.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

namespace anywarp::cpu {

/// Each installed device, named by its slot, has an equal share. Safe to use from several threads.
class MemoryBudget {
 public:
  struct System {
    std::size_t total;
    /// What could be touched now.
    std::function<std::size_t()> free_bytes;
    /// Gives the devices' idle pages back to the system, and counts the pages that they still hold.
    /// It is slow.
    std::function<std::size_t()> shed_and_count;
  };

  MemoryBudget(unsigned devices, System system);

  [[nodiscard]] std::size_t capacity() const { return system_.total / used_.size(); }
  [[nodiscard]] std::size_t available(int slot);
  /// Quicker, since it does not ask the system.
  [[nodiscard]] std::size_t available_by_accounts(int slot);
  /// Throws Error if the bytes could not all be touched. The system itself would promise them, and
  /// kill the process later.
  void take(int slot, std::size_t bytes);
  void give_back(int slot, std::size_t bytes);

 private:
  [[nodiscard]] std::size_t measure() const;
  /// What a device has left if all devices together can hold `usable`.
  [[nodiscard]] std::size_t left(int slot, std::size_t usable) const;

  const System system_;
  std::mutex mutex_;
  std::vector<std::size_t> used_;
  std::size_t usable_;
  std::size_t taken_unchecked_ = 0;  ///< since the system was last asked
};

}  // namespace anywarp::cpu
