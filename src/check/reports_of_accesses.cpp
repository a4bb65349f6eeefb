// Words the findings about one access by a kernel.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {
namespace {

std::string sized_noun(const abi::Site& access) {
  return fmt::format("{}-byte {}", access.size, noun_of(access));
}

/// "4 bytes past the end of"
std::string relation(std::int64_t offset, std::uint64_t size) {
  if (offset < 0) return fmt::format("{} bytes before", -offset);
  const auto start = static_cast<std::uint64_t>(offset);
  if (start < size) return fmt::format("at byte {}, across the end of", start);
  return start == size ? "just past the end of"
                       : fmt::format("{} bytes past the end of", start - size);
}

}  // namespace

void Reports::bad_address(const Actor& actor, std::uint64_t address, const Region* region) {
  const abi::Site& access = site(actor.site);
  Kind kind = Kind::kInvalidPointer;
  if (region != nullptr) kind = region->is_freed ? Kind::kUseAfterFree : Kind::kOutOfBounds;
  report(kind, actor.site, actor.job, [&] {
    constexpr std::uint64_t kNullPageBytes = 1 << 20;
    Finding finding = about(actor, verb_of(access), region);
    if (kind == Kind::kOutOfBounds) {
      finding.message =
          fmt::format("{} {} {}", sized_noun(access),
                      relation(static_cast<std::int64_t>(address - region->start), region->size),
                      region->describe());
      finding.advice = "check the index and its guard, and that the size is in bytes";
      if (!region->spans(address)) {
        finding.advice = "an unsigned index has probably gone below zero";
      } else if (region->kind == Region::Kind::kShared && region->name.empty()) {
        finding.advice = "check the index, and the size in bytes that the launch gives";
      }
    } else if (kind == Kind::kUseAfterFree) {
      finding.message =
          fmt::format("{} in {} that was freed", sized_noun(access), region->describe());
      finding.advice = "free it after the last kernel that uses it";
    } else if (address < kNullPageBytes) {
      finding.message =
          fmt::format("{} through a null pointer, at {:#x}", sized_noun(access), address);
      finding.advice = "check that the pointer was set, and that its allocation succeeded";
    } else if (os::is_mapped(reinterpret_cast<const void*>(address), 1)) {
      finding.message =
          fmt::format("{} of host memory, which a GPU cannot reach", sized_noun(access));
      finding.advice =
          "copy the data to memory from cudaMalloc, or use cudaMallocManaged; a pointer inside a "
          "struct needs that too";
    } else {
      finding.message = fmt::format("{} at {:#x}, which is far from every allocation",
                                    sized_noun(access), address);
      finding.advice = "check that the pointer was set, and that the index has not overflowed";
    }
    return finding;
  });
}

void Reports::misaligned(const Actor& actor, std::uint64_t address, const Region& region) {
  report(Kind::kMisaligned, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), &region);
    finding.message = fmt::format(
        "{} at byte {} of {}, which is not aligned to {}", sized_noun(access),
        static_cast<std::int64_t>(address - region.start), region.describe(), access.size);
    finding.advice = "pad rows and fields to the type's alignment, or access smaller elements";
    return finding;
  });
}

void Reports::bad_local_index(const Actor& actor, std::int64_t offset, std::uint32_t array_bytes) {
  report(Kind::kOutOfBounds, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), nullptr);
    finding.message =
        fmt::format("{} {} {} {}-byte local {}", sized_noun(access), relation(offset, array_bytes),
                    access.in_whole_frame ? "the thread's" : "a", array_bytes,
                    access.in_whole_frame ? "memory" : "array");
    finding.advice = "check the index against the array's length";
    return finding;
  });
}

void Reports::not_for_local_memory(const Actor& actor) {
  report(Kind::kInvalidPointer, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    const bool is_atomic = access.kind == abi::EventKind::kAtomic;
    Finding finding = about(actor, verb_of(access), nullptr);
    finding.message = fmt::format("{} in a thread's local memory, which a GPU refuses",
                                  is_atomic ? sized_noun(access) : "a warp's matrix");
    finding.advice = is_atomic ? "no other thread can reach that memory: use a plain update"
                               : "keep the tile in shared or global memory";
    return finding;
  });
}

void Reports::write_to_constant(const Actor& actor, const Region& region) {
  report(Kind::kInvalidPointer, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), &region);
    finding.message =
        fmt::format("{} to {}, which kernels may only read", sized_noun(access), region.describe());
    finding.advice = "make it a __device__ variable, or set it with cudaMemcpyToSymbol";
    return finding;
  });
}

void Reports::uninitialized(const Actor& actor, std::uint64_t offset, const Region* region,
                            const Actor* user) {
  report(Kind::kUninitialized, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), region);
    if (user != nullptr) blame(finding, *user, "the value is used", Role::kContext);
    if (region == nullptr) {
      finding.message =
          fmt::format("{} in a local array, where nothing was written", sized_noun(access));
      finding.advice =
          "local arrays are not cleared: declare it with `= {}`, or write every element that is "
          "read";
      return finding;
    }
    finding.message = fmt::format("{} at byte {} of {}, where nothing was written",
                                  sized_noun(access), offset, region->describe());
    finding.advice = region->kind == Region::Kind::kShared
                         ? "shared memory is not cleared: write every element that is read, then "
                           "call __syncthreads()"
                         : "new memory is not cleared: fill it with cudaMemset or a copy first";
    return finding;
  });
}

}  // namespace anywarp::check
