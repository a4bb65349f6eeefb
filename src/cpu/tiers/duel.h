// Finds which of two codes for a kernel is the faster, by letting them take turns on real blocks.
#pragma once

#include <array>
#include <optional>
#include <vector>

namespace anywarp::cpu {

class Duel {
 public:
  enum class Side : bool { kHolder, kRival };

  /// The turns follow no period, since the cost of blocks often has one.
  Side next_turn();
  void record(Side side, double time_for_block);
  /// Nothing while it is too early to tell. A near tie goes to the holder.
  [[nodiscard]] std::optional<Side> winner() const;

 private:
  unsigned turns_ = 0;
  std::array<std::vector<double>, 2> times_;  ///< sorted
};

}  // namespace anywarp::cpu
