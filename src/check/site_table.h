// Gives each instruction that has raised an event a number that is small enough for a Record.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "abi/events.h"
#include "check/shadow.h"

namespace anywarp::check {

class SiteTable {
 public:
  /// The sites of copies and fills.
  static constexpr SiteId kCopyRead = 1;
  static constexpr SiteId kCopyWrite = 2;
  /// An allocation in stream order counts as a write that gives no byte a value.
  static constexpr SiteId kAllocation = 3;

  SiteTable();

  /// Equal sites of all kernels get the same number. Once the numbers have run out, new sites share
  /// one that has no line.
  SiteId identify(const abi::Site& site);
  [[nodiscard]] const abi::Site& at(SiteId id) const { return sites_[id]; }
  /// Whether any site so far has block scope, and so may race with another block's atomic.
  [[nodiscard]] bool has_block_scope() const { return has_block_scope_; }

 private:
  static constexpr SiteId kUnknownSite = 4;

  std::vector<abi::Site> sites_;
  std::map<std::string, SiteId> ids_;
  std::deque<std::string> texts_;
  bool has_block_scope_ = false;
};

}  // namespace anywarp::check
