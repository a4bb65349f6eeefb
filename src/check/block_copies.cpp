// The device makes a cp.async at once. A GPU may make it at any time until the thread has waited.
#include "check/block_checker.h"

namespace anywarp::check {

void BlockChecker::check_copies(const Access& access) {
  const std::uint64_t first = access.operand(0) / 4;
  const std::uint64_t last = (access.operand(0) + access.site.size - 1) / 4;
  for (std::uint64_t word = first; word <= last; ++word) {
    const auto found = copied_words_.find(word);
    if (found == copied_words_.end()) continue;
    const Copy& copy = found->second;
    // A copy that is cut short is a fill and then a copy.
    if (access.site.copies && copy.thread == access.thread) continue;
    reports().race(actor(access.id, access.thread), actor(copy.site, copy.thread),
                   Gap::kCopyInFlight, access.offset, access.region);
    break;
  }
  if (!access.site.copies) return;
  const Copy copy{&access.region, access.offset, access.site.size, access.id, access.thread};
  for (std::uint64_t word = first; word <= last; ++word) copied_words_[word] = copy;
  auto& groups = copy_groups_[access.thread];
  (groups.empty() ? groups.emplace_back() : groups.back()).push_back(copy);
}

void BlockChecker::await_copies(unsigned thread, std::size_t remaining) {
  for (auto& groups = copy_groups_[thread]; groups.size() > remaining + 1; groups.pop_front()) {
    for (const Copy& copy : groups.front()) {
      for (std::uint64_t offset = copy.offset / 4 * 4; offset < copy.offset + copy.size;
           offset += 4) {
        copied_words_.erase((copy.region->start + offset) / 4);
        copy.region->shadow.write(offset, Record::kAllBytes,
                                  Record::of(ticks_.now(), thread, copy.site, Record::kAllBytes));
      }
    }
  }
}

}  // namespace anywarp::check
