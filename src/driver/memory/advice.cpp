// Hints about managed memory. There is one memory, so they are only checked and remembered.
#include <algorithm>
#include <map>

#include "driver/core/owners.h"
#include "driver/graph/capture.h"

namespace anywarp::driver {
namespace {

constexpr CUmemLocation kNowhere{CU_MEM_LOCATION_TYPE_INVALID, CU_DEVICE_INVALID};

struct Advice {
  bool is_read_mostly = false;
  CUmemLocation preferred = kNowhere;
  CUmemLocation prefetched = kNowhere;
  std::vector<int> accessed_by;  ///< in ascending order
};

struct Ranges {
  std::mutex mutex;
  std::map<CUdeviceptr, Advice> by_start{{0, {}}};  ///< each lasts until the next

  auto split(CUdeviceptr address) {
    return by_start.emplace(address, std::prev(by_start.upper_bound(address))->second).first;
  }
};

Ranges& ranges() {
  static Ranges& all = *new Ranges;
  return all;
}

void check_managed(Context& context, CUdeviceptr address, std::size_t bytes) {
  const std::optional<cpu::Allocation> allocation = context.device.find(to_pointer(address));
  require(allocation && allocation->kind == cpu::MemoryKind::kManaged &&
          allocation->holds(to_pointer(address), bytes));
}

template <class Visit>
void visit_range(Context& context, CUdeviceptr address, std::size_t bytes, Visit visit) {
  require(bytes > 0);
  check_managed(context, address, bytes);
  const std::scoped_lock lock(ranges().mutex);
  const auto first = ranges().split(address);
  std::for_each(first, ranges().split(address + bytes), [&](auto& entry) { visit(entry.second); });
}

/// With the id that queries give for it.
CUmemLocation checked(CUmemLocation location) {
  require(location.type >= CU_MEM_LOCATION_TYPE_DEVICE &&
          location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  if (location.type == CU_MEM_LOCATION_TYPE_DEVICE) primary_context(location.id);
  if (location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
    return {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
  if (location.type == CU_MEM_LOCATION_TYPE_HOST) location.id = CU_DEVICE_CPU;
  return location;
}

int device_at(CUmemLocation location) {
  return location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA ? CU_DEVICE_CPU : location.id;
}

void apply(Advice& known, CUmem_advise advice, CUmemLocation location) {
  if (advice <= CU_MEM_ADVISE_UNSET_READ_MOSTLY) {
    known.is_read_mostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY;
  } else if (advice <= CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION) {
    known.preferred = location;
  } else {
    std::erase(known.accessed_by, device_at(location));
    if (advice == CU_MEM_ADVISE_SET_ACCESSED_BY) {
      known.accessed_by.insert(std::ranges::lower_bound(known.accessed_by, device_at(location)),
                               device_at(location));
    }
  }
}

/// Leaves in `common` only what holds for `other` too.
void meet(Advice& common, const Advice& other) {
  const auto meet_places = [](CUmemLocation& a, CUmemLocation b) {
    if (a.type != b.type || a.id != b.id) a = kNowhere;
  };
  common.is_read_mostly &= other.is_read_mostly;
  meet_places(common.preferred, other.preferred);
  meet_places(common.prefetched, other.prefetched);
  std::erase_if(common.accessed_by,
                [&](int device) { return !std::ranges::binary_search(other.accessed_by, device); });
}

}  // namespace

void forget_advice(CUdeviceptr address, std::size_t bytes) {
  const std::scoped_lock lock(ranges().mutex);
  if (ranges().by_start.size() == 1) return;
  const auto end = ranges().split(address + bytes);
  const auto first = ranges().split(address);
  first->second = {};
  ranges().by_start.erase(std::next(first), end);
}

extern "C" {

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location,
                            unsigned flags, CUstream stream) {
  return with_context([&](Context& context) {
    require(flags == 0);
    context.stream(stream);
    visit_range(context, address, bytes,
                [place = checked(location)](Advice& known) { known.prefetched = place; });
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                     CUmemLocation location) {
  return with_context([&](Context& context) {
    require(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY);
    const bool has_place =
        advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY;
    const CUmemLocation place = has_place ? checked(location) : kNowhere;
    visit_range(context, address, bytes, [&](Advice& known) { apply(known, advice, place); });
  });
}

CUresult cuMemRangeGetAttribute(void* value, size_t value_bytes, CUmem_range_attribute attribute,
                                CUdeviceptr address, size_t bytes) {
  return with_context([&](Context& context) {
    require(value != nullptr && value_bytes > 0 && value_bytes % sizeof(int) == 0);
    const std::span answer(static_cast<int*>(value), value_bytes / sizeof(int));
    Advice common;
    bool is_first = true;
    visit_range(context, address, bytes, [&](const Advice& known) {
      if (std::exchange(is_first, false)) common = known;
      meet(common, known);
    });
    if (attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY) {
      common.accessed_by.resize(answer.size(), CU_DEVICE_INVALID);
      std::ranges::copy(common.accessed_by, answer.begin());
      return;
    }
    const std::array<int, 8> answers{common.is_read_mostly ? 1 : 0,
                                     device_at(common.preferred),
                                     0,
                                     device_at(common.prefetched),
                                     static_cast<int>(common.preferred.type),
                                     common.preferred.id,
                                     static_cast<int>(common.prefetched.type),
                                     common.prefetched.id};
    const unsigned index = static_cast<unsigned>(attribute) - 1;
    require(answer.size() == 1 && index < answers.size());
    answer[0] = answers.at(index);
  });
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes,
                                unsigned flags) {
  return with_context([&](Context& context) {
    const bool is_legacy = context.stream(stream) == context.legacy_stream;
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
            (flags == CU_MEM_ATTACH_SINGLE && !is_legacy));
    check_managed(context, address, bytes);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
