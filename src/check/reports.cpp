#include "check/reports.h"

#include <fmt/format.h>

#include <limits>

namespace anywarp::check {
namespace {

using abi::EventKind;
using findings::Finding;
using findings::Kind;
using findings::Location;
using Role = Location::Role;

constexpr SiteId kUnknownSite = 3;
constexpr const char* kMaskAdvice =
    "compute the mask with __ballot_sync before the branch, or make the call outside it";

/// Without the coordinates that a shape lacks.
std::string coordinates(const std::array<unsigned, 3>& index, const std::array<unsigned, 3>& size) {
  if (size[2] > 1) return fmt::format("({}, {}, {})", index[0], index[1], index[2]);
  return size[1] > 1 ? fmt::format("({}, {})", index[0], index[1]) : std::to_string(index[0]);
}

std::string name_of(const Actor& actor) {
  if (actor.job->kernel == nullptr) return "this copy or fill";
  const auto [width, height, depth] = actor.job->block;
  const unsigned thread = actor.thread;
  return fmt::format("thread {} of {}",
                     coordinates({thread % width, thread / width % height, thread / width / height},
                                 {width, height, depth}),
                     actor.block != nullptr ? "block " + coordinates(*actor.block, actor.job->grid)
                                            : "an earlier block");
}

const char* noun_of(const abi::Site& access) {
  if (access.kind == EventKind::kAtomic) return "atomic update";
  return access.writes ? "write" : "read";
}

std::string verb_of(const abi::Site& access) {
  if (access.kind == EventKind::kAtomic) return "updated atomically";
  return access.writes ? "written" : "read";
}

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

void add_history(Finding& finding, const Region* region) {
  if (region == nullptr) return;
  if (!region->freed_at.empty())
    finding.locations.push_back(
        {.role = Role::kContext, .label = "freed here", .host = region->freed_at});
  if (!region->made_at.empty())
    finding.locations.push_back(
        {.role = Role::kContext, .label = "allocated here", .host = region->made_at});
}

void add_launch(Finding& finding, const Job& job, Role role) {
  if (job.kernel != nullptr && job.submitted_at != nullptr)
    finding.locations.push_back(
        {.role = role, .label = "launched here", .host = *job.submitted_at});
}

std::uint64_t hash_of(const findings::HostStack& stack) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(stack.data()), stack.size() * sizeof(void*)});
}

struct Wording {
  const char* between;
  const char* advice;
};

Wording wording_of(Gap gap) {
  switch (gap) {
    case Gap::kInWarp:
      return {
          "between lanes of a warp",
          "put __syncwarp() or __syncthreads() between the two, or use an atomic for an update"};
    case Gap::kInBlock:
      return {"between warps of a block",
              "put __syncthreads() between the two, or use an atomic for an update"};
    case Gap::kInGrid:
      return {"between blocks",
              "blocks run in any order: use an atomic for an update, or a second kernel; a flag or "
              "lock needs __threadfence() both before it is set and after it is seen"};
    case Gap::kBetweenJobs:
      return {"between streams, or other work that nothing orders",
              "use one stream, or cudaEventRecord and cudaStreamWaitEvent"};
    case Gap::kScope:
      return {"between blocks",
              "an atomic of block scope is not atomic for other blocks; use device scope"};
    case Gap::kLockstep:
      return {"between lanes of a warp",
              "volatile does not keep a warp in step; put __syncwarp() between the two, or use "
              "shuffles"};
    case Gap::kCopyInFlight:
      return {"with an asynchronous copy",
              "wait for the copy, and then call __syncthreads() if other threads use the data"};
    case Gap::kSameValue:
      return {"", "this is harmless while the values agree; one thread could store alone"};
  }
  return {};
}

}  // namespace

Reports::Reports(const std::string& folder) : log_(folder), sites_(kUnknownSite + 1) {
  sites_[kCopyWrite].writes = true;
}

SiteId Reports::identify(const abi::Site& site) {
  const auto [known, is_new] = ids_.try_emplace(
      fmt::format("{}:{}:{} {} {} {} {} {} {} {} {}", site.file, site.line, site.column,
                  static_cast<int>(site.kind), static_cast<int>(site.order), site.size,
                  site.block_scope, site.polls, site.starts_swap, site.detail, site.is_trusted),
      kUnknownSite);
  if (is_new && sites_.size() <= std::numeric_limits<SiteId>::max()) {
    known->second = static_cast<SiteId>(sites_.size());
    // The kernel's code may be unloaded before a later access conflicts with it.
    abi::Site& copy = sites_.emplace_back(site);
    copy.file = texts_.emplace_back(site.file).c_str();
    copy.name = texts_.emplace_back(site.name).c_str();
  }
  return known->second;
}

template <class Word>
void Reports::report(Kind kind, std::uint64_t detail, const Job* job, Word word) {
  Tally& tally = tallies_[{kind, detail, job != nullptr ? job->kernel.get() : nullptr}];
  has_news_ = true;
  if (tally.count++ > 0) return;
  Finding finding = word();
  finding.kind = kind;
  if (job != nullptr && job->kernel != nullptr) finding.kernel = *job->kernel;
  tally.number = log_.add(finding);
}

void Reports::flush() {
  if (!std::exchange(has_news_, false)) return;
  for (auto& [key, tally] : tallies_) {
    if (std::exchange(tally.written, tally.count) != tally.count)
      log_.set_count(tally.number, tally.count);
  }
}

Location Reports::locate(const Actor& actor, const std::string& verb) const {
  const abi::Site& place = site(actor.site);
  Location location{.label = fmt::format("{} by {}", verb, name_of(actor)),
                    .file = place.file,
                    .line = place.line,
                    .column = place.column};
  if (actor.job->kernel == nullptr && actor.job->submitted_at != nullptr)
    location.host = *actor.job->submitted_at;
  return location;
}

Finding Reports::about(const Actor& actor, const std::string& verb, const Region* region) const {
  Finding finding{.locations = {locate(actor, verb)}};
  add_launch(finding, *actor.job, Role::kLaunch);
  add_history(finding, region);
  return finding;
}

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

void Reports::bad_local_index(const Actor& actor, std::int64_t offset) {
  report(Kind::kOutOfBounds, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), nullptr);
    const bool is_merged = std::string_view(access.name).starts_with("__local_depot");
    finding.message = fmt::format("{} {} {} {}-byte local {}", sized_noun(access),
                                  relation(offset, access.detail), is_merged ? "the thread's" : "a",
                                  access.detail, is_merged ? "memory" : "array");
    finding.advice = "check the index against the array's length";
    return finding;
  });
}

void Reports::uninitialized(const Actor& actor, std::uint64_t offset, const Region& region) {
  report(Kind::kUninitialized, actor.site, actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), &region);
    finding.message = fmt::format("{} at byte {} of {}, where nothing was written",
                                  sized_noun(access), offset, region.describe());
    finding.advice = region.kind == Region::Kind::kShared
                         ? "shared memory is not cleared: write every element that is read, then "
                           "call __syncthreads()"
                         : "new memory is not cleared: fill it with cudaMemset or a copy first";
    return finding;
  });
}

void Reports::race(const Actor& later, const Actor& earlier, Gap gap, std::uint64_t offset,
                   const Region& region) {
  const bool is_note = gap == Gap::kSameValue;
  std::uint64_t detail =
      std::uint64_t{later.site} << 17 | std::uint64_t{earlier.site} << 1 | (is_note ? 1 : 0);
  for (const Actor* side : {&later, &earlier}) {
    if (side->job->kernel == nullptr && side->job->submitted_at != nullptr)
      detail ^= hash_of(*side->job->submitted_at);
  }
  report(Kind::kRace, detail, later.job->kernel != nullptr ? later.job : earlier.job, [&] {
    Finding finding{.is_note = is_note,
                    .locations = {locate(later, verb_of(site(later.site))),
                                  locate(earlier, verb_of(site(earlier.site)))}};
    if (later.job != earlier.job) {
      if (earlier.job->kernel != nullptr)
        finding.locations[1].label += " in " + *earlier.job->kernel;
      add_launch(finding, *earlier.job, Role::kContext);
    }
    add_launch(finding, *later.job, later.job != earlier.job ? Role::kContext : Role::kLaunch);
    add_history(finding, &region);
    const Wording wording = wording_of(gap);
    finding.message = is_note ? fmt::format("several threads store the same value at byte {} of {}",
                                            offset, region.describe())
                              : fmt::format("{} and {} race {}, at byte {} of {}",
                                            noun_of(site(later.site)), noun_of(site(earlier.site)),
                                            wording.between, offset, region.describe());
    finding.advice = wording.advice;
    return finding;
  });
}

void Reports::divergent_barriers(const Actor& one, const Actor& other) {
  report(Kind::kBarrierDivergence, std::uint64_t{one.site} << 16 | other.site, one.job, [&] {
    Finding finding = about(one, "reached", nullptr);
    finding.locations.insert(finding.locations.begin(), locate(other, "reached"));
    finding.message = "threads of one block wait at different barriers";
    finding.advice =
        "make the condition or loop bound around __syncthreads() the same for the whole block";
    return finding;
  });
}

void Reports::lane_outside_mask(const Actor& actor, std::uint32_t members) {
  report(Kind::kWarpMask, actor.site, actor.job, [&] {
    Finding finding = about(actor, "called", nullptr);
    finding.message = fmt::format("lane {} is missing from its own mask, {:#010x}",
                                  actor.thread % abi::kWarpSize, members);
    finding.advice =
        "pass the mask of exactly the lanes that make this call; __ballot_sync can compute it";
    return finding;
  });
}

void Reports::unequal_masks(const Actor& actor, std::uint32_t members, unsigned other_lane,
                            std::uint32_t others) {
  report(Kind::kWarpMask, actor.site, actor.job, [&] {
    Finding finding = about(actor, "called", nullptr);
    finding.message = fmt::format(
        "lane {} passes the mask {:#010x}, but lane {}, which it names, passes {:#010x}",
        actor.thread % abi::kWarpSize, members, other_lane, others);
    finding.advice = "all the lanes in a mask must pass that same mask";
    return finding;
  });
}

void Reports::absent_lanes(const Actor& actor, std::uint32_t lanes) {
  report(Kind::kWarpMask, actor.site, actor.job, [&] {
    Finding finding = about(actor, "called", nullptr);
    finding.message = fmt::format(
        "the mask names the lanes {:#010x}, which go on without making the call", lanes);
    finding.advice = kMaskAdvice;
    return finding;
  });
}

void Reports::stray_value(const Actor& user, SiteId shuffle) {
  report(Kind::kWarpMask, std::uint64_t{shuffle} << 16, user.job, [&] {
    Finding finding = about(user, "the value is used", nullptr);
    finding.locations.front().role = Role::kContext;
    const abi::Site& place = site(shuffle);
    finding.locations.insert(
        finding.locations.begin(),
        {.label = "shuffled here", .file = place.file, .line = place.line, .column = place.column});
    finding.message = "a shuffle reads from a lane that takes no part in it, and the value is used";
    finding.advice =
        "let the whole warp take part, with a neutral value in the spare lanes, or drop what comes "
        "from them";
    return finding;
  });
}

void Reports::deadlock(const Actor& block, std::span<const abi::Waiters> waiters) {
  const auto places = [&](bool only_collectives) {
    Finding finding;
    for (const abi::Waiters& group : waiters) {
      Actor first = block;
      first.thread = group.first_thread;
      const std::string_view place = group.place;
      const std::size_t colon = place.rfind(':');
      finding.locations.push_back(
          {.role = only_collectives && group.at_barrier ? Role::kContext : Role::kCulprit,
           .label = group.threads == 1 ? name_of(first) + " waits here"
                                       : fmt::format("{} and {} more wait here", name_of(first),
                                                     group.threads - 1),
           .file = std::string(place.substr(0, colon)),
           .line = static_cast<unsigned>(std::strtoul(group.place + colon + 1, nullptr, 10))});
    }
    add_launch(finding, *block.job, Role::kLaunch);
    return finding;
  };
  report(Kind::kDeadlock, 0, block.job, [&] {
    Finding finding = places(false);
    finding.message = "every thread of a block waits for threads that wait elsewhere";
    finding.advice =
        "check the barriers' thread counts and the masks, and that all who are named get there";
    return finding;
  });
  if (std::ranges::all_of(waiters, &abi::Waiters::at_barrier)) return;
  report(Kind::kWarpMask, 0, block.job, [&] {
    Finding finding = places(true);
    finding.message = "a mask names lanes that never make the call";
    finding.advice = kMaskAdvice;
    return finding;
  });
}

void Reports::endless_polling(std::span<const Actor> pollers) {
  report(Kind::kDeadlock, 1, pollers.front().job, [&] {
    Finding finding{.message = "threads poll memory that nothing is left to change",
                    .advice =
                        "release the lock on every path, take locks in one order, and wait only "
                        "for blocks that have started"};
    for (const Actor& poller : pollers) finding.locations.push_back(locate(poller, "polled"));
    add_launch(finding, *pollers.front().job, Role::kLaunch);
    return finding;
  });
}

void Reports::host_access(std::uint64_t address, const Region* region, findings::HostStack stack) {
  report(Kind::kInvalidPointer, hash_of(stack), nullptr, [&] {
    Finding finding{
        .message = "the host uses a pointer to device memory",
        .advice = "copy the data with cudaMemcpy, or allocate it with cudaMallocManaged",
        .locations = {{.label = "used here", .host = std::move(stack)}}};
    if (region != nullptr)
      finding.message +=
          fmt::format(", at byte {} of {}", static_cast<std::int64_t>(address - region->start),
                      region->describe());
    add_history(finding, region);
    return finding;
  });
}

void Reports::bad_transfer(std::uint64_t address, std::uint64_t bytes, const Region& region) {
  const findings::HostStack stack = os::call_stack();
  report(region.is_freed ? Kind::kUseAfterFree : Kind::kOutOfBounds, hash_of(stack), nullptr, [&] {
    Finding finding{
        .message = fmt::format("a copy or fill of {} bytes, from byte {} of {}{}", bytes,
                               static_cast<std::int64_t>(address - region.start), region.describe(),
                               region.is_freed ? " that was freed" : ""),
        .advice = region.is_freed ? "free it after its last use"
                                  : "check both sizes, which are in bytes, and the call's result",
        .locations = {{.label = "called here", .host = stack}}};
    add_history(finding, &region);
    return finding;
  });
}

void Reports::double_free(const Region& region) {
  const findings::HostStack stack = os::call_stack();
  report(Kind::kUseAfterFree, hash_of(stack), nullptr, [&] {
    Finding finding{
        .message = region.describe() + " is freed twice",
        .advice = "free it once; a class that owns device memory needs its copy constructor",
        .locations = {{.label = "freed again here", .host = stack}}};
    add_history(finding, &region);
    return finding;
  });
}

void Reports::leak(const Region& region) {
  report(Kind::kLeak, hash_of(region.made_at), nullptr, [&] {
    return Finding{.message = region.describe() + " is never freed",
                   .advice = "free it on every path, or let an object own it",
                   .locations = {{.label = "allocated here", .host = region.made_at}}};
  });
}

void Reports::out_of_ticks() {
  report(Kind::kRace, 0, nullptr, [] {
    return Finding{
        .message = fmt::format("races are not checked past {} blocks and synchronisations",
                               Record::kLastTick),
        .advice = "check a shorter run"};
  });
}

}  // namespace anywarp::check
