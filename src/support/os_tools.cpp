// Linux: address space and call stacks, for the tools that watch a program.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <new>

#include "support/os.h"

namespace anywarp::os {

Reservation::Reservation(std::size_t bytes) : size_(bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::byte*>(start);
  // It is used sparsely.
  madvise(start, bytes, MADV_NOHUGEPAGE);
  madvise(start, bytes, MADV_DONTDUMP);
}

Reservation::~Reservation() { munmap(data_, size_); }

void Reservation::discard(std::byte* start, std::size_t bytes) {
  madvise(start, bytes, MADV_DONTNEED);
}

bool runs_python() {
  static const bool found = dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr;
  return found;
}

std::vector<const void*> call_stack() {
  if (runs_python()) return {};
  std::array<void*, 64> frames{};
  std::vector<const void*> stack;
  stack.assign(frames.begin(), frames.begin() + backtrace(frames.data(), frames.size()));
  return stack;
}

CodePlace locate_code(const void* address) {
  Dl_info symbol{};
  link_map* image = nullptr;
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&image), RTLD_DL_LINKMAP) == 0) return {};
  std::array<char, PATH_MAX> path{};
  if (realpath(*image->l_name != '\0' ? image->l_name : "/proc/self/exe", path.data()) == nullptr)
    return {};
  return {path.data(), reinterpret_cast<std::uintptr_t>(address) - image->l_addr};
}

}  // namespace anywarp::os
