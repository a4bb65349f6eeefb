#include "check/site_table.h"

#include <fmt/format.h>

#include <limits>

namespace anywarp::check {

SiteTable::SiteTable() : sites_(kUnknownSite + 1) { sites_[kCopyWrite].writes = true; }

SiteId SiteTable::identify(const abi::Site& site) {
  const auto [known, is_new] = ids_.try_emplace(
      fmt::format("{}:{}:{} {} {} {} {} {} {} {} {} {} {}", site.file, site.line, site.column,
                  static_cast<int>(site.kind), static_cast<int>(site.order), site.size,
                  site.block_scope, site.polls, site.starts_swap, site.detail, site.is_trusted,
                  site.in_whole_frame, site.callers),
      kUnknownSite);
  if (is_new && sites_.size() <= std::numeric_limits<SiteId>::max()) {
    known->second = static_cast<SiteId>(sites_.size());
    // The kernel's code may be unloaded before a later access conflicts with it.
    abi::Site& copy = sites_.emplace_back(site);
    copy.file = texts_.emplace_back(site.file).c_str();
    copy.callers = texts_.emplace_back(site.callers).c_str();
  }
  has_block_scope_ |= site.block_scope && site.kind != abi::EventKind::kFence;
  return known->second;
}

}  // namespace anywarp::check
