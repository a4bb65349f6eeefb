#include "check/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "cpu/memory/alignment.h"
#include "cpu/module.h"
#include "support/internal_error.h"

namespace anywarp::check {
namespace {

using cpu::MemoryKind;

constexpr std::size_t kDeviceBytes = std::size_t{12} << 40;
constexpr std::size_t kPageBytes = 64 << 10;
/// Enough for an offset in bytes that is used as an index of doubles.
constexpr std::size_t kGapFactor = 8;
constexpr std::size_t kMinGapBytes = 1 << 20;
/// Kernels may make millions of small allocations.
constexpr std::size_t kHeapGapBytes = 256;
constexpr std::size_t kRememberedFrees = 16384;

std::byte* pointer_to(std::uint64_t address) { return reinterpret_cast<std::byte*>(address); }

Region::Kind kind_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::kManaged:
      return Region::Kind::kManaged;
    case MemoryKind::kPinned:
    case MemoryKind::kRegistered:
      return Region::Kind::kHost;
    case MemoryKind::kHeap:
      return Region::Kind::kHeap;
    default:
      return Region::Kind::kDevice;
  }
}

/// `f(int)::tile` is `tile`.
std::string short_name(const std::string& symbol) {
  const std::string name = cpu::demangle(symbol);
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

std::string Region::describe() const {
  constexpr std::array kNames{"device allocation",   "managed allocation",
                              "pinned allocation",   "allocation from malloc",
                              "__device__ variable", "__constant__ variable",
                              "__shared__ variable"};
  const char* what = kNames.at(static_cast<std::size_t>(kind));
  if (kind == Kind::kShared && name.empty())
    return fmt::format("the {} bytes of dynamic shared memory", size);
  if (name.empty()) return fmt::format("a {}-byte {}", size, what);
  return fmt::format("the {}-byte {} '{}'", size, what, short_name(name));
}

Region variable_region(Region::Kind kind, std::uint64_t start, std::size_t size, std::size_t gap,
                       std::string name) {
  return {
      .kind = kind,
      .start = start,
      .size = size,
      .usable = size,
      .span_start = start - (gap / 2),
      .span_size = size + gap,
      .shadow = Shadow(size, kind != Region::Kind::kShared),
      .reads_known = std::vector<std::uint64_t>(kind == Region::Kind::kShared ? (size + 3) / 4 : 0),
      .name = std::move(name)};
}

Regions::Arena::Arena(std::size_t bytes) : pages(bytes) { unused.give(pages.data(), bytes); }

Regions::Regions()
    : device_(kDeviceBytes),
      for_both_(std::size_t{3} << 40),
      heap_(std::size_t{1} << 40),
      device_pages_({device_.pages.data(), kDeviceBytes}) {}

Regions::Arena& Regions::arena_of(std::uint64_t address) {
  if (heap_.pages.holds(pointer_to(address))) return heap_;
  return is_device_only(pointer_to(address)) ? device_ : for_both_;
}

Region& Regions::add(Region region) {
  ++added_;
  const std::uint64_t key = region.span_start;
  return regions_.insert_or_assign(key, std::move(region)).first->second;
}

std::byte* Regions::allocate(std::size_t bytes, MemoryKind kind) {
  constexpr std::size_t kColours = 7;
  constexpr std::size_t kAlignment = 512;
  const bool is_heap = kind == MemoryKind::kHeap;
  const std::size_t gap =
      is_heap ? kHeapGapBytes + cpu::round_up(bytes, 16)
              : cpu::round_up(std::max(kMinGapBytes, kGapFactor * bytes), kPageBytes);
  const std::size_t span = (2 * gap) + cpu::round_up(bytes, is_heap ? 16 : kPageBytes);
  Arena& arena = is_heap ? heap_ : (kind == MemoryKind::kDevice ? device_ : for_both_);
  std::byte* place = arena.unused.take(span);
  while (place == nullptr) {
    if (is_heap || !recycle_one()) throw std::bad_alloc();
    place = arena.unused.take(span);
  }
  // Arrays that start alike within a page would fight over the cache's sets.
  std::byte* start = place + gap;
  if (!is_heap) start += next_colour_++ % kColours * kAlignment;

  if (kind == MemoryKind::kVariables) {
    modules_[address_of(start)] = {place, span};
    return start;
  }
  // Not all of the host's own writes are seen.
  const bool is_initialized = kind != MemoryKind::kDevice && !is_heap;
  add({.kind = kind_of(kind),
       .start = address_of(start),
       .size = bytes,
       .usable = bytes,
       .span_start = address_of(place),
       .span_size = span,
       .shadow = Shadow(bytes, is_initialized),
       .is_placed = true,
       .may_leak = !is_heap,
       .made_at = is_heap ? findings::HostStack() : os::call_stack()});
  return start;
}

void Regions::adopt(const cpu::Allocation& allocation) {
  // Shadows are indexed by aligned words.
  const std::uint64_t start = address_of(allocation.start) / 16 * 16;
  const std::uint64_t size = address_of(allocation.start) + allocation.size - start;
  add({.kind = kind_of(allocation.kind),
       .start = start,
       .size = size,
       .usable = size,
       .span_start = address_of(allocation.start),
       .span_size = allocation.size,
       .shadow = Shadow(size, true),
       .made_at = os::call_stack()});
}

void Regions::add_variable(Region variable) { add(std::move(variable)); }

void Regions::release(std::uint64_t start) {
  if (auto module = modules_.extract(start)) {
    const std::span<std::byte> span = module.mapped();
    regions_.erase(regions_.lower_bound(address_of(span.data())),
                   regions_.lower_bound(address_of(span.data()) + span.size()));
    os::Reservation::discard(span.data(), span.size());
    for_both_.unused.give(span.data(), span.size());
    return;
  }
  Region* region = find(start);
  if (region == nullptr) return;
  if (!region->is_placed) {
    regions_.erase(region->span_start);
    return;
  }
  region->is_freed = true;
  region->may_leak = false;
  region->usable = 0;
  region->shadow = {};
  if (region->kind != Region::Kind::kHeap) {
    if (region->freed_at.empty()) region->freed_at = os::call_stack();
    os::Reservation::discard(pointer_to(region->span_start), region->span_size);
  }
  freed_.push_back(region->span_start);
}

bool Regions::recycle_one() {
  if (freed_.empty()) return false;
  const auto node = regions_.extract(freed_.front());
  freed_.pop_front();
  support::ensure(!node.empty(), "a freed region is kept until its place is given away");
  arena_of(node.key()).unused.give(pointer_to(node.key()), node.mapped().span_size);
  return true;
}

void Regions::recycle() {
  while (freed_.size() > kRememberedFrees) recycle_one();
}

Region* Regions::find(std::uint64_t address) {
  auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return nullptr;
  Region& region = (--after)->second;
  return region.spans(address) ? &region : nullptr;
}

}  // namespace anywarp::check
