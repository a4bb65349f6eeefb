// The local arrays whose addresses a function lends to others, and the reads that find no value.
// The kernel's own code checks the other local arrays (instrument/local_arrays.cpp).
#include <algorithm>
#include <cstring>

#include "check/block_checker.h"

namespace anywarp::check {
namespace {

/// The device's services write without an event. Bytes that still hold this were not written so.
constexpr unsigned char kFiller = 0xa5;

}  // namespace

void BlockChecker::declare_array(unsigned thread, std::uint64_t start, std::uint32_t size) {
  lent_arrays_.resize(launch_.job->block.threads());
  std::vector<LocalArray>& arrays = lent_arrays_[thread];
  std::erase_if(arrays, [&](const LocalArray& old) { return old.start == start; });
  if (size == 0) return;
  arrays.push_back({start, std::vector<bool>(size)});
  std::memset(reinterpret_cast<void*>(start), kFiller, size);
}

void BlockChecker::access_local(const abi::Site& site, SiteId id, unsigned thread,
                                std::uint64_t address) {
  if ((site.kind == abi::EventKind::kAtomic || site.is_matrix) && !site.is_trusted)
    reports().not_for_local_memory(actor(id, thread));
  if (lent_arrays_.empty()) return;
  const auto array = std::ranges::find_if(lent_arrays_[thread], [&](const LocalArray& one) {
    return address - (one.start - abi::kLocalArrayGap) <
           one.is_written.size() + (std::uint64_t{2} * abi::kLocalArrayGap);
  });
  if (array == lent_arrays_[thread].end()) return;
  const auto offset = static_cast<std::int64_t>(address - array->start);
  if (offset < 0 || offset + site.size > std::ssize(array->is_written)) {
    if (!site.is_local)
      reports().bad_local_index(actor(id, thread), offset, array->is_written.size());
    return;
  }
  const auto written = array->is_written.begin() + offset;
  if (site.writes) {
    std::fill_n(written, site.size, true);
    return;
  }
  if (site.is_merged || site.reads_ahead) return;
  const auto* bytes = reinterpret_cast<const unsigned char*>(address);
  for (unsigned first = 0; first < site.size; first += site.element_size) {
    bool has_value = (site.computed_elements >> (first / site.element_size) & 1) == 0;
    for (unsigned byte = first; byte < first + site.element_size; ++byte)
      has_value = has_value || written[byte] || bytes[byte] != kFiller;
    if (!has_value) return read_nothing(site, id, thread, nullptr, 0);
  }
}

void BlockChecker::read_nothing(const abi::Site& site, SiteId id, unsigned thread,
                                const Region* region, std::uint64_t offset) {
  if (!site.is_followed) return reports().uninitialized(actor(id, thread), offset, region);
  answer |= 1U << thread % abi::kWarpSize;
  if (region != nullptr) empty_reads_[{id, thread}] = region->start + offset;
}

void BlockChecker::use_stray_value(const abi::Site& use, unsigned thread, const abi::Site& origin) {
  const Actor user = actor(identify(use), thread);
  const SiteId id = identify(origin);
  if (origin.kind == abi::EventKind::kCollective) {
    if (use.writes) reports().stray_value(user, id);
    return;
  }
  // A shuffle may have brought the value from another thread.
  auto read = empty_reads_.find({id, thread});
  if (read == empty_reads_.end()) read = empty_reads_.lower_bound({id, 0});
  const bool is_known = read != empty_reads_.end() && read->first.first == id;
  const Region* region = is_known ? find_region(read->second) : nullptr;
  if (region == nullptr) return reports().uninitialized(actor(id, thread), 0, nullptr, &user);
  reports().uninitialized(actor(id, read->first.second), read->second - region->start, region,
                          &user);
}

}  // namespace anywarp::check
