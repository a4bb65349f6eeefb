// Linux: resources, memory, libraries and threads.
#include "support/os.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>
#include <new>
#include <string_view>
#include <system_error>
#include <vector>

namespace anywarp::os {
namespace {

constexpr std::size_t kGuardBytes = std::size_t{64} << 10;

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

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
  std::size_t bytes = sysconf(_SC_PHYS_PAGES) * page_bytes();
  for (const std::string& folder : cgroup_folders("memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      const long long limit = numbers_in(folder + file)[0];
      if (limit > 0) bytes = std::min<std::size_t>(bytes, limit);
    }
  }
  return bytes;
}

std::size_t available_memory() {
  const std::string kibibytes = field_of("/proc/meminfo", "MemAvailable");
  if (kibibytes.empty()) return sysconf(_SC_AVPHYS_PAGES) * page_bytes();
  return std::strtoull(kibibytes.c_str(), nullptr, 10) * 1024;
}

std::string processor_name() { return field_of("/proc/cpuinfo", "model name"); }

std::size_t level2_cache_bytes() { return std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L); }

Mapping::Mapping(std::size_t bytes, Pages pages) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
  const std::size_t unit = pages == Pages::kHuge ? kHugePageBytes : page_bytes();
  size_ = round_up(bytes, unit);
  reserved_size_ = size_ + unit + 2 * kGuardBytes;
  reserved_ = mmap(nullptr, reserved_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (reserved_ == MAP_FAILED) throw std::bad_alloc();
  const auto start = reinterpret_cast<std::uintptr_t>(reserved_);
  data_ = static_cast<std::byte*>(reserved_) + (round_up(start + kGuardBytes, unit) - start);
  if (mprotect(data_, size_, PROT_READ | PROT_WRITE) != 0) {
    munmap(reserved_, reserved_size_);
    throw std::bad_alloc();
  }
  // A kernel without huge pages refuses, which only costs speed.
  if (pages == Pages::kHuge) madvise(data_, size_, MADV_HUGEPAGE);
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(reserved_, other.reserved_);
  std::swap(reserved_size_, other.reserved_size_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (reserved_ != nullptr) munmap(reserved_, reserved_size_);
}

void discard_pages(std::byte* start, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t skipped = round_up(address, page_bytes()) - address;
  if (bytes <= skipped) return;
  madvise(start + skipped, (bytes - skipped) / page_bytes() * page_bytes(), MADV_DONTNEED);
}

bool is_mapped(const void* start, std::size_t bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % page_bytes();
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) return false;
  return msync(const_cast<char*>(static_cast<const char*>(start)) - lead, bytes + lead, MS_ASYNC) ==
         0;
}

void* load_library(const char* name, std::string& error) {
  void* library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) error = dlerror();
  return library;
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

void* find_symbol_beside(const void* address, const char* name) {
  Dl_info place{};
  void* library =
      dladdr(address, &place) != 0 ? dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) return nullptr;
  void* symbol = dlsym(library, name);
  dlclose(library);
  return symbol;
}

const void* image_of(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

void start_thread(const char* name, std::size_t stack_bytes, std::function<void()> body) {
  using Body = std::function<void()>;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  // Kernels have large frames, which must not step over the guard.
  pthread_attr_setguardsize(&attributes, stack_bytes / 4);

  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF}) {
    sigdelset(&blocked, signal);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  auto* argument = new Body(std::move(body));
  pthread_t thread{};
  const int error = pthread_create(
      &thread, &attributes,
      [](void* argument) -> void* {
        (*std::unique_ptr<Body>(static_cast<Body*>(argument)))();
        return nullptr;
      },
      argument);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    delete argument;
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  pthread_setname_np(thread, name);
  pthread_detach(thread);
}

std::size_t stack_room() {
  struct Stack {
    void* bottom = nullptr;
    std::size_t size = 0;
  };
  thread_local const Stack stack = [] {
    Stack found;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return found;
    pthread_attr_getstack(&attributes, &found.bottom, &found.size);
    pthread_attr_destroy(&attributes);
    return found;
  }();
  const std::size_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                           reinterpret_cast<std::uintptr_t>(stack.bottom);
  return room < stack.size ? room : 0;  // a fiber runs on some other stack
}

void on_fork_in_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

}  // namespace anywarp::os
