// Reads what the shadow remembers, for the checks that are made outside any kernel.
#pragma once

#include <algorithm>

#include "check/shared_state.h"

namespace anywarp::check {

/// Calls `visit(offset, record, writes)` for each access that is remembered of these bytes of the
/// region. An access to a whole page comes once.
template <class Visit>
void for_each_record(Region& region, std::uint64_t offset, std::uint64_t bytes, Visit visit) {
  Shadow& shadow = region.shadow;
  for (const std::uint64_t end = offset + bytes; offset < end;) {
    const Cell* page = shadow.whole_page(offset);
    const Cell& cell = page != nullptr ? *page : shadow.cell(offset);
    const std::uint64_t word = offset - (offset % 4);
    const unsigned part = ((1U << std::min<std::uint64_t>(4, end - word)) - 1) & ~0U << offset % 4;
    if (cell.write == Cell::kSplit) {
      for_each_bit(part, [&](unsigned byte) {
        const Record write = shadow.byte_writes(word)[byte];
        if (write.site() != 0) visit(word + byte, write, true);
      });
    } else if (cell.write.site() != 0) {
      visit(offset, cell.write, true);
    }
    for (const Record other : cell.others) {
      if ((other.bytes() & part) != 0) visit(offset, other, other.is_atomic_write());
    }
    offset = page != nullptr ? (offset / Shadow::kPageBytes + 1) * Shadow::kPageBytes : word + 4;
  }
}

/// The turn in which the access was made, or null if it is in the past, or too long ago to tell.
inline const Turn* turn_unless_in(const Past& past, const Timeline& timeline, Record access) {
  if (access.tick() < past.complete_until || timeline.has_run_out()) return nullptr;
  const Turn* turn = timeline.turn_at(access.tick());
  return turn == nullptr || turn->job->is_done_for(past.knowledge) ||
                 knows_access(past.knowledge, turn->block, access)
             ? nullptr
             : turn;
}

inline Actor actor_of(Record access, const Turn& turn) {
  return {access.site(), turn.job.get(),
          turn.block != Turn::kUnknownBlock ? &turn.block_index : nullptr, access.thread()};
}

}  // namespace anywarp::check
