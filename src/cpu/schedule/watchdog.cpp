// Compiled kernels never ask whether they should stop, since that would cost every loop. So a
// thread of its own looks at the multiprocessors a few times a second.
//
// When a grid is overdue, that thread interrupts the threads that run it a number of times, as a
// profiler would, which shows the lines of the loop that they are in. Then it stops each of them at
// a moment when it is in the kernel's own code, and so holds no lock. The first to stop fails the
// device. This thread cannot do that, since a tool must hear of a kernel's death before the host
// does, and a running block holds the tool's lock.
#include "cpu/schedule/watchdog.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ranges>
#include <system_error>
#include <thread>

#include "cpu/error.h"
#include "cpu/kernel/waiting.h"
#include "cpu/schedule/grid.h"
#include "support/process.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeBetweenRounds = 100ms;
constexpr auto kTimeBetweenInterrupts = 200us;
/// The search for lines is counted in looks, so that it finds as much on a machine that is busy. It
/// lasts longer where threads are seldom found in the kernel's own code.
constexpr auto kShortestSearch = 100ms;
constexpr unsigned kEnoughSightings = 20;
constexpr unsigned kMostSightingsWithNoLine = 200;
constexpr unsigned kMostLooks = 2000;
constexpr std::size_t kMostLinesShown = 8;
/// Each later notice comes after twice as long.
constexpr Clock::duration kTimeOfFirstNotice = 3s;

Watchdog* watchdog = nullptr;

std::optional<double> limit_from_environment() {
  const char* setting = std::getenv("ANYWARP_KERNEL_TIMEOUT");
  if (setting == nullptr || *setting == '\0') return std::nullopt;
  const std::string_view text = setting;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end() || !std::isfinite(seconds) || seconds <= 0) {
    throw Error(CUDA_ERROR_NOT_INITIALIZED,
                fmt::format("ANYWARP_KERNEL_TIMEOUT is '{}'; it must be a number of seconds above "
                            "0, such as 30 or 0.5",
                            text));
  }
  return seconds;
}

double in_seconds(Clock::duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

void Progress::add_blocks(std::uint64_t count) {
  if (watchdog != nullptr) blocks_done_.fetch_add(count, std::memory_order_relaxed);
}

void Progress::note_yield(const abi::BlockContext& block) {
  if (!is_overdue_.load(std::memory_order_relaxed) || is_noting_waiters_.exchange(true)) return;
  waiters_ = describe_waiters(
      block.state, fmt::format("thread(s) of block [{}]", fmt::join(block.block_index, ",")));
  has_waiters_ = true;
}

void Watchdog::start(unsigned multiprocessors) {
  constexpr std::size_t kStackBytes = std::size_t{4} << 20;
  const std::optional<double> limit = limit_from_environment();
  if (!limit && !support::errors_go_to_terminal()) return;
  std::unique_ptr<Watchdog> made(new Watchdog(multiprocessors, limit));
  try {
    os::start_thread("anywarp watch", kStackBytes, [own = made.get()] { own->watch_forever(); });
    watchdog = made.release();
  } catch (const std::system_error&) {
    // A terminal can do without its notices.
    if (limit)
      throw Error(CUDA_ERROR_NOT_INITIALIZED,
                  "ANYWARP_KERNEL_TIMEOUT needs a thread, and none can be started");
  }
}

Watchdog::Slice::Slice(Grid& grid, unsigned multiprocessor) : multiprocessor_(multiprocessor) {
  if (watchdog == nullptr) return;
  if (Clock::time_point never; grid.progress.started_at_.load() == never)
    grid.progress.started_at_.compare_exchange_strong(never, Clock::now());
  Post& post = watchdog->posts_.at(multiprocessor);
  const std::scoped_lock lock(post.mutex);
  post.grid = &grid;
  post.thread = os::this_thread();
}

Watchdog::Slice::~Slice() {
  if (watchdog == nullptr) return;
  Post& post = watchdog->posts_[multiprocessor_];
  const std::scoped_lock lock(post.mutex);
  post.grid = nullptr;
}

void Watchdog::watch_forever() {
  // A grid that polls is between two slices now and then, so one quiet round proves nothing.
  Clock::time_point alert_until;
  for (;;) {
    for (Post& post : posts_) {
      const std::scoped_lock lock(post.mutex);
      if (post.grid == nullptr) continue;
      if (!limit_) {
        show_progress(*post.grid);
      } else if (enforce_limit(post, *limit_)) {
        alert_until = Clock::now() + kTimeBetweenRounds;
      }
    }
    std::this_thread::sleep_for(Clock::now() < alert_until ? kTimeBetweenInterrupts
                                                           : kTimeBetweenRounds);
  }
}

void Watchdog::show_progress(Grid& grid) {
  Progress& progress = grid.progress;
  const Clock::duration age = Clock::now() - progress.started_at_.load();
  if (age < std::max(kTimeOfFirstNotice, 2 * progress.noticed_after_)) return;
  progress.noticed_after_ = age;
  // The name of a template's instance can fill a screen.
  const std::string notice =
      fmt::format("anywarp: kernel {:.120} has run for {:.0f} s, with {} of {} blocks done\n",
                  grid.function().readable_name(), in_seconds(age), progress.blocks_done_.load(),
                  grid.blocks());
  std::fputs(notice.c_str(), stderr);
}

bool Watchdog::enforce_limit(const Post& post, double limit) {
  Grid& grid = *post.grid;
  if (grid.progress.has_timed_out_ || grid.device().has_failed()) {
    os::interrupt(post.thread, os::Interruption::kStop);
    return true;
  }
  Progress& progress = grid.progress;
  const Clock::time_point now = Clock::now();
  if (in_seconds(now - progress.started_at_.load()) < limit) return false;
  progress.is_overdue_ = true;
  const Clock::time_point overdue_since = progress.overdue_since_.value_or(now);
  progress.overdue_since_ = overdue_since;

  ++progress.looks_;
  if (const auto place = os::interrupt(post.thread, os::Interruption::kLook)) {
    ++progress.sightings_;
    jit::KernelCache& code = *grid.module().kernel_cache();
    auto line = code.source_line(place->instruction);
    if (!line) line = code.source_line(place->call);
    if (line) ++progress.lines_[fmt::format("{}:{}", line->file, line->line)];
  }
  const unsigned wanted = progress.lines_.empty() ? kMostSightingsWithNoLine : kEnoughSightings;
  if (now - overdue_since > kShortestSearch &&
      (progress.sightings_ >= wanted || progress.looks_ >= kMostLooks))
    report_timeout(grid, limit);
  return true;
}

void Watchdog::report_timeout(Grid& grid, double limit) {
  Progress& progress = grid.progress;
  std::string text = fmt::format(
      "anywarp: kernel {}: stopped after {} s by ANYWARP_KERNEL_TIMEOUT, with {} of {} blocks "
      "done\n",
      grid.function().readable_name(), limit, progress.blocks_done_.load(), grid.blocks());
  std::vector<std::pair<std::string, unsigned>> lines(progress.lines_.begin(),
                                                      progress.lines_.end());
  std::ranges::sort(lines, std::greater(), [](const auto& line) { return line.second; });
  for (const std::string& line : lines | std::views::keys | std::views::take(kMostLinesShown))
    text += fmt::format("{}: threads were running here\n", line);
  if (progress.has_waiters_) text += progress.waiters_;
  progress.timeout_ = std::move(text);
  progress.has_timed_out_ = true;
}

}  // namespace anywarp::cpu
