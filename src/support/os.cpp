// Linux: memory, libraries and threads.
#include "support/os.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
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

}  // namespace

Mapping::Mapping(std::size_t bytes, Pages pages, Placement placement) : placement_(placement) {
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
  const std::size_t unit = pages == Pages::kHuge ? kHugePageBytes : page_bytes();
  size_ = round_up(bytes, unit);
  reserved_size_ = size_ + unit + 2 * kGuardBytes;
  reserved_ = placement.addresses != nullptr
                  ? placement.addresses->take(reserved_size_)
                  : static_cast<std::byte*>(mmap(nullptr, reserved_size_, PROT_NONE,
                                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (reserved_ == MAP_FAILED) throw std::bad_alloc();
  const auto start = reinterpret_cast<std::uintptr_t>(reserved_);
  data_ = reserved_ + (round_up(start + kGuardBytes, unit) - start);
  try {
    key().protect(data_, size_);
  } catch (const std::system_error&) {
    release();
    throw std::bad_alloc();
  }
  // A kernel without huge pages refuses, which only costs speed.
  if (pages == Pages::kHuge) madvise(data_, size_, MADV_HUGEPAGE);
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(placement_, other.placement_);
  std::swap(reserved_, other.reserved_);
  std::swap(reserved_size_, other.reserved_size_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (reserved_ != nullptr) release();
}

void Mapping::release() {
  if (placement_.addresses != nullptr) {
    placement_.addresses->give(reserved_, reserved_size_);
  } else {
    munmap(reserved_, reserved_size_);
  }
}

void discard_pages(std::byte* start, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::size_t skipped = round_up(address, page_bytes()) - address;
  if (bytes <= skipped) return;
  madvise(start + skipped, (bytes - skipped) / page_bytes() * page_bytes(), MADV_DONTNEED);
}

std::size_t resident_bytes(const std::byte* start, std::size_t bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % page_bytes();
  std::vector<unsigned char> pages(round_up(lead + bytes, page_bytes()) / page_bytes());
  if (mincore(const_cast<std::byte*>(start) - lead, lead + bytes, pages.data()) != 0) return 0;
  const auto is_resident = [](unsigned char page) { return (page & 1) != 0; };
  return std::min(bytes, std::ranges::count_if(pages, is_resident) * page_bytes());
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

/// setenv could free the list under another thread's getenv. This list stays for good.
void* load_library_with(const char* name, const char* setting, std::string& error) {
  auto& list = *new std::vector<char*>{const_cast<char*>(setting)};
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    list.push_back(*entry);
  list.push_back(nullptr);
  char** const programs = std::exchange(environ, list.data());
  void* library = load_library(name, error);
  if (environ == list.data()) environ = programs;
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

std::string_view linked_names(const void* address) {
  Dl_info symbol{};
  link_map* image = nullptr;
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&image), RTLD_DL_LINKMAP) == 0) return {};
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
  for (const auto* entry = image->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  // The dynamic linker adds the image's base only where the table of entries can be written.
  if (start < image->l_addr) start += image->l_addr;
  return {reinterpret_cast<const char*>(start), bytes};  // NOLINT(performance-no-int-to-ptr)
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

void at_exit(void (*handler)()) {
  using Registration = std::pair<void (*)(), pid_t>;
  const auto run = [](int /*status*/, void* argument) {
    const std::unique_ptr<Registration> registration(static_cast<Registration*>(argument));
    if (registration->second == getpid()) registration->first();
  };
  on_exit(run, new Registration(handler, getpid()));
}

void write_to_stderr(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void on_fork_in_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

}  // namespace anywarp::os
