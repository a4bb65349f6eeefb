#include "check/transfers.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "check/earlier_accesses.h"
#include "support/internal_error.h"

namespace anywarp::check {
namespace {

/// The start of one row of one side. Pageable memory has no region.
struct Row {
  Region* region = nullptr;
  std::uint64_t offset = 0;
};

class Transfer {
 public:
  Transfer(SharedState& state, const Job& job) : state_(state), job_(job) {}

  Row row_at(const cpu::Strided& side, std::size_t y, std::size_t z, std::size_t bytes) {
    const std::uint64_t address =
        address_of(side.start) + (z * side.slice_pitch) + (y * side.row_pitch);
    Region* region = side.start != nullptr ? state_.regions.find(address) : nullptr;
    if (region == nullptr || !region->holds(address, bytes)) return {};
    return {region, address - region->start};
  }

  void read(Row row, std::size_t bytes) {
    const Record record = Record::of(state_.timeline.now(), 0, SiteTable::kCopyRead, 0);
    walk(row, bytes, true, by_journal(row, record, false),
         [&](Cell& cell, std::uint64_t offset, unsigned part, bool /*is_page*/) {
           compare_writes(*row.region, cell, offset, part, SiteTable::kCopyRead);
           for (const Record other : cell.others) {
             if (other.is_atomic_write() && (other.bytes() & part) != 0)
               compare(*row.region, offset, other, SiteTable::kCopyRead);
           }
           cell.others[precedes(cell.others[0]) ? 0 : 1] = record.with_bytes(part);
         });
  }

  void write(Row row, Row source, std::size_t bytes) {
    Shadow& shadow = row.region->shadow;
    // The host may fill in what it can reach, unseen.
    if (row.region->kind != Region::Kind::kDevice && row.region->kind != Region::Kind::kHeap)
      source = {};
    if (source.region != nullptr && !first_unwritten(source, bytes)) source = {};
    const Record record =
        Record::of(state_.timeline.now(), 0, SiteTable::kCopyWrite, Record::kAllBytes);
    walk(row, bytes, source.region == nullptr, by_journal(row, record, true),
         [&](Cell& cell, std::uint64_t offset, unsigned part, bool is_page) {
           compare_writes(*row.region, cell, offset, part, SiteTable::kCopyWrite);
           for (const Record other : cell.others) {
             if ((other.bytes() & part) != 0)
               compare(*row.region, offset, other, SiteTable::kCopyWrite);
           }
           if (is_page) {
             cell = {.write = record};
             return;
           }
           unsigned defined = part;
           for_each_bit(source.region != nullptr ? part : 0, [&](unsigned byte) {
             const std::uint64_t from = source.offset + offset + byte - row.offset;
             if ((source.region->shadow.initialized(from) >> from % 4 & 1) == 0)
               defined &= ~(1U << byte);
           });
           shadow.write(offset, part, record.with_bytes(defined));
         });
  }

  static std::optional<std::uint64_t> first_unwritten(Row row, std::size_t bytes) {
    std::optional<std::uint64_t> first;
    const auto has_values = [&](std::uint64_t offset) {
      return row.region->shadow.open_journal(offset)->is_all_valued();
    };
    walk(row, bytes, true, has_values,
         [&](Cell& /*cell*/, std::uint64_t offset, unsigned part, bool /*is_page*/) {
           const unsigned lacking = part & ~row.region->shadow.initialized(offset);
           if (lacking != 0 && !first) first = offset + std::countr_zero(lacking);
         });
    return first;
  }

 private:
  using PageTest = std::function<bool(std::uint64_t offset)>;

  [[nodiscard]] PageTest by_journal(Row row, Record record, bool writes) const {
    return [this, row, record, writes](std::uint64_t offset) {
      const Tick now = state_.timeline.now();
      const Period period{.name = now, .past = job_.before.complete_until};
      const std::uint64_t size = std::min(Shadow::kPageBytes, row.region->size - offset);
      Journal* journal = size % 4 == 0 ? row.region->shadow.journal(offset, period) : nullptr;
      return journal != nullptr && journal->add({.record = record,
                                                 .bounds = Run::shorten(period.past, now, now, now),
                                                 .size = static_cast<std::uint16_t>(size),
                                                 .writes = writes});
    };
  }

  /// Visits each word, or with `by_pages` each whole page that is one cell. A whole page
  /// that has a journal is first offered to `settles`.
  template <class Visit>
  static void walk(Row row, std::size_t bytes, bool by_pages, const PageTest& settles,
                   Visit visit) {
    Shadow& shadow = row.region->shadow;
    const std::uint64_t end = row.offset + bytes;
    for (std::uint64_t offset = row.offset; offset < end;) {
      const bool covers_page = offset % Shadow::kPageBytes == 0 &&
                               (offset + Shadow::kPageBytes <= end || end == row.region->size);
      if (by_pages && covers_page && shadow.open_journal(offset) != nullptr && settles(offset)) {
        offset += Shadow::kPageBytes;
        continue;
      }
      if (Cell* page = by_pages && covers_page ? shadow.whole_page(offset) : nullptr) {
        visit(*page, offset, Record::kAllBytes, true);
        offset += Shadow::kPageBytes;
        continue;
      }
      const std::uint64_t word = offset - (offset % 4);
      const unsigned part =
          ((1U << std::min<std::uint64_t>(4, end - word)) - 1) & ~0U << offset % 4;
      visit(shadow.cell(word), word, part, false);
      offset = word + 4;
    }
  }

  [[nodiscard]] bool precedes(Record earlier) const {
    const Turn* turn = turn_unless_in(job_.before, state_.timeline, earlier);
    return turn == nullptr || turn->job.get() == &job_;
  }

  void compare(const Region& region, std::uint64_t offset, Record earlier, SiteId site) {
    if (precedes(earlier)) return;
    const Turn& turn = *state_.timeline.turn_at(earlier.tick());
    if (!is_flag_traffic(state_.sites.at(earlier.site()), state_.sites.at(site))) {
      state_.reports.race({.site = site, .job = &job_}, actor_of(earlier, turn), Gap::kBetweenJobs,
                          offset, region);
    } else if (site == SiteTable::kCopyRead) {
      // The host watches a kernel's flag, and may then read what the kernel has left for it.
      state_.timeline.host_learns(turn.job->after());
    }
  }

  void compare_writes(Region& region, const Cell& cell, std::uint64_t offset, unsigned part,
                      SiteId site) {
    if (cell.write != Cell::kSplit) return compare(region, offset, cell.write, site);
    for_each_bit(part, [&](unsigned byte) {
      compare(region, offset, region.shadow.byte_writes(offset)[byte], site);
    });
  }

  SharedState& state_;
  const Job& job_;
};

void start_turn_of(SharedState& state, const std::shared_ptr<Job>& job) {
  support::ensure(job != nullptr, "work is announced before it runs");
  state.timeline.complete_past(*job);
  state.timeline.tick();
  state.start_turn({.job = job});
  state.has_progressed = true;
}

}  // namespace

void check_transfer(SharedState& state, const std::shared_ptr<Job>& job, const cpu::Strided& to,
                    const cpu::Strided& from, cpu::Box box) {
  start_turn_of(state, job);
  Transfer transfer(state, *job);
  for (std::size_t z = 0; z < box.depth; ++z) {
    for (std::size_t y = 0; y < box.height; ++y) {
      const Row source = transfer.row_at(from, y, z, box.width);
      const Row target = transfer.row_at(to, y, z, box.width);
      if (source.region != nullptr) transfer.read(source, box.width);
      if (target.region != nullptr) transfer.write(target, source, box.width);
    }
  }
}

void check_native_use(SharedState& state, const std::shared_ptr<Job>& job,
                      const abi::NativeRange& range, abi::NativeUse how, const char* argument) {
  using enum abi::NativeUse;
  start_turn_of(state, job);
  Transfer transfer(state, *job);
  const cpu::Strided side{static_cast<std::byte*>(const_cast<void*>(range.start)), range.pitch};
  for (std::size_t piece = 0; piece < range.pieces; ++piece) {
    const Row row = transfer.row_at(side, piece, 0, range.length);
    if (row.region == nullptr) {
      // The device takes all of a module's variables for one allocation.
      if (const Region* variable = state.regions.find(address_of(range.start))) {
        const std::string what = fmt::format("{} runs past {}", argument, variable->describe());
        state.reports.library_dies(*job, what.c_str(), true, variable);
      }
      return;
    }
    if (how == kRead || how == kUpdate) {
      if (const auto offset = Transfer::first_unwritten(row, range.length))
        state.reports.unwritten_argument(*job, argument, *offset, *row.region);
    }
    if (how == kRead || how == kPeek) {
      transfer.read(row, range.length);
    } else {
      transfer.write(row, {}, range.length);
    }
  }
}

}  // namespace anywarp::check
