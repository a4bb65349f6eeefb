// How many devices and workers a process has, as its environment says.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <numeric>
#include <ranges>

#include "cpu/device.h"
#include "cpu/error.h"
#include "cpu/memory/bad_addresses.h"
#include "cpu/observed.h"
#include "cpu/observer.h"
#include "cpu/schedule/watchdog.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

constexpr unsigned kMaxThreads = 4096;

std::optional<unsigned> number_in(std::string_view text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

unsigned count_from(const char* variable, unsigned usual, unsigned most) {
  const char* setting = std::getenv(variable);
  if (setting == nullptr || *setting == '\0') return usual;
  const unsigned count = number_in(setting).value_or(0);
  if (count == 0 || count > most) {
    throw Error(
        CUDA_ERROR_NOT_INITIALIZED,
        fmt::format("{} is '{}'; it must be a number from 1 to {}", variable, setting, most));
  }
  return count;
}

bool is_switched_on(const char* variable) {
  const char* setting = std::getenv(variable);
  return setting != nullptr && number_in(setting).value_or(0) != 0;
}

Scheduler& new_scheduler() {
  const unsigned cores = os::usable_cores();
  return *new Scheduler(count_from("ANYWARP_THREADS", cores, kMaxThreads), cores);
}

/// Programs size their grids by it, and one block alone would hide the races between blocks.
unsigned count_multiprocessors() {
  constexpr unsigned kLeastWhenChecking = 4;
  const unsigned workers = count_from("ANYWARP_THREADS", os::usable_cores(), kMaxThreads);
  return is_in_step_with_host() ? std::max(workers, kLeastWhenChecking) : workers;
}

/// CUDA_VISIBLE_DEVICES usually speaks of GPUs, and hiding those is a way to get the CPU. So it
/// applies only to devices that were asked for. As with GPUs, the list ends at its first bad entry.
std::vector<int> visible_among(unsigned installed) {
  const char* asked = std::getenv("ANYWARP_CPU_DEVICES");
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<int> slots;
  if (asked == nullptr || *asked == '\0' || list == nullptr) {
    slots.resize(installed);
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
  }
  for (const auto entry : std::views::split(std::string_view(list), ',')) {
    std::string text(entry.begin(), entry.end());
    std::erase(text, ' ');
    const unsigned slot = number_in(text).value_or(installed);
    if (slot >= installed) break;
    if (std::ranges::count(slots, static_cast<int>(slot)) != 0) {
      throw Error(CUDA_ERROR_INVALID_DEVICE,
                  fmt::format("CUDA_VISIBLE_DEVICES names device {} twice", slot));
    }
    slots.push_back(static_cast<int>(slot));
  }
  if (slots.empty()) {
    throw Error(CUDA_ERROR_NO_DEVICE,
                fmt::format("CUDA_VISIBLE_DEVICES is '{}', which hides every CPU device", list));
  }
  return slots;
}

}  // namespace

bool is_in_step_with_host() { return observer != nullptr && observer->needs.in_step_with_host; }

Machine::Machine()
    : scheduler(new_scheduler()),
      multiprocessors(count_multiprocessors()),
      installed_devices(count_from("ANYWARP_CPU_DEVICES", 1, kMaxDevices)),
      visible_devices(visible_among(installed_devices)),
      launches_block(is_switched_on("CUDA_LAUNCH_BLOCKING")),
      budget(installed_devices,
             {os::total_memory(), os::available_memory, [this] { return shed_and_count(); }}),
      addresses(installed_devices) {
  explain_host_faults(*this);
  Watchdog::start(scheduler.multiprocessors());
}

std::size_t Machine::shed_and_count() const {
  std::size_t bytes = 0;
  for (Device* device = newest_device; device != nullptr; device = device->older_) {
    bytes += device->memory().shed_and_count() + device->lasting_memory().shed_and_count();
  }
  return bytes;
}

}  // namespace anywarp::cpu
