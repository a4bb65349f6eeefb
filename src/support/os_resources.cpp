// Linux: how much of the machine this process may use, inside its container and its limits.
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <vector>

#include "support/os.h"

namespace anywarp::os {
namespace {

/// The value on the first line of a "key: value" file that starts with `key`.
std::string field_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return "";
}

/// The folders of this process's cgroup and of those above it, in both versions of the hierarchy.
std::vector<std::string> cgroup_folders(const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream file("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    const bool listed = ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
    if (!controllers.empty() && !listed) continue;
    const std::string root = listed ? "/sys/fs/cgroup/" + controller : "/sys/fs/cgroup";
    for (; path.starts_with('/'); path.resize(path.rfind('/'))) folders.push_back(root + path);
    folders.push_back(root);
  }
  return folders;
}

/// Zero where the file is missing or says "max".
std::array<long long, 2> numbers_in(const std::string& path) {
  std::array<long long, 2> numbers{};
  std::ifstream(path) >> numbers[0] >> numbers[1];
  return numbers;
}

/// Zero where the file lacks it.
std::size_t number_of(const std::string& path, std::string_view key) {
  return std::strtoull(field_of(path.c_str(), key).c_str(), nullptr, 10);
}

/// The names that one version of the cgroup hierarchy has for a folder's memory.
struct MemoryFiles {
  const char* limit;
  const char* usage;
  /// The keys in memory.stat of the cached file pages, which the system gives up when asked.
  std::array<const char*, 2> reclaimable;
};

constexpr std::array<MemoryFiles, 2> kMemoryFiles{{
    {"/memory.max", "/memory.current", {"inactive_file ", "active_file "}},
    {"/memory.limit_in_bytes",
     "/memory.usage_in_bytes",
     {"total_inactive_file ", "total_active_file "}},
}};

/// The least of `bytes` and of what `measure` gives for each cgroup that has a limit.
template <class Measure>
std::size_t least_in_cgroups(std::size_t bytes, Measure measure) {
  for (const std::string& folder : cgroup_folders("memory")) {
    for (const MemoryFiles& files : kMemoryFiles) {
      const long long limit = numbers_in(folder + files.limit)[0];
      if (limit > 0) bytes = std::min(bytes, measure(folder, files, limit));
    }
  }
  return bytes;
}

std::size_t room_under(std::size_t limit, std::size_t used) {
  return limit - std::min(limit, used);
}

}  // namespace

unsigned usable_cores() {
  std::array<cpu_set_t, 8> mask{};
  long long cores = sched_getaffinity(0, sizeof mask, mask.data()) == 0
                        ? CPU_COUNT_S(sizeof mask, mask.data())
                        : sysconf(_SC_NPROCESSORS_ONLN);
  const auto apply_quota = [&](long long quota, long long period) {
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  };
  for (const std::string& folder : cgroup_folders("cpu")) {
    const auto [quota, period] = numbers_in(folder + "/cpu.max");
    apply_quota(quota, period);
    apply_quota(numbers_in(folder + "/cpu.cfs_quota_us")[0],
                numbers_in(folder + "/cpu.cfs_period_us")[0]);
  }
  return static_cast<unsigned>(std::max(cores, 1LL));
}

std::size_t total_memory() {
  return least_in_cgroups(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                          [](const std::string& /*folder*/, const MemoryFiles& /*files*/,
                             std::size_t limit) { return limit; });
}

std::size_t available_memory() {
  std::size_t in_machine = number_of("/proc/meminfo", "MemAvailable") * 1024;
  if (in_machine == 0) in_machine = sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return least_in_cgroups(
      in_machine, [](const std::string& folder, const MemoryFiles& files, std::size_t limit) {
        std::size_t used = numbers_in(folder + files.usage)[0];
        for (const char* key : files.reclaimable) {
          used = room_under(used, number_of(folder + "/memory.stat", key));
        }
        return room_under(limit, used);
      });
}

std::size_t address_room() {
  std::size_t room = SIZE_MAX;
  for (const auto& [resource, key] :
       {std::pair(RLIMIT_AS, "VmSize"), std::pair(RLIMIT_DATA, "VmData")}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    room = std::min(room, room_under(limit.rlim_cur, number_of("/proc/self/status", key) * 1024));
  }
  return room;
}

std::string processor_name() { return field_of("/proc/cpuinfo", "model name"); }

std::size_t level2_cache_bytes() { return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L); }

}  // namespace anywarp::os
