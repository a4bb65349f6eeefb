// Words the findings about barriers, collectives and threads that never go on.
#include <fmt/format.h>

#include <algorithm>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {
namespace {

constexpr const char* kMaskAdvice =
    "compute the mask with __ballot_sync before the branch, or make the call outside it";

}  // namespace

void Reports::divergent_barriers(const Actor& one, const Actor& other) {
  report(Kind::kBarrierDivergence, std::uint64_t{one.site} << 16 | other.site, one.job, [&] {
    Finding finding;
    blame(finding, other, "reached");
    blame(finding, one, "reached");
    add_launch(finding, *one.job, Role::kLaunch);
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
    Finding finding = about({shuffle, user.job}, "", nullptr);
    finding.locations.front().label = "shuffled here";
    blame(finding, user, "the value is used", Role::kContext);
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
    for (const Actor& poller : pollers) blame(finding, poller, "polled");
    const auto spins = [&](const Actor& one) {
      return site(one.site).kind == abi::EventKind::kSpin;
    };
    if (std::ranges::any_of(pollers, spins)) {
      finding.advice =
          "a plain variable may be read just once: wait on an atomic or volatile one, and check "
          "that a running thread sets it";
    }
    add_launch(finding, *pollers.front().job, Role::kLaunch);
    return finding;
  });
}

}  // namespace anywarp::check
