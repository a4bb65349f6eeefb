// Linux: addresses and pages that are managed apart.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <new>
#include <system_error>

#include "support/os.h"

namespace anywarp::os {
namespace {

constexpr int kAddressesOnly = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void expect(bool success, const char* complaint) {
  if (!success) throw std::system_error(errno, std::generic_category(), complaint);
}

}  // namespace

std::byte* reserve_addresses(std::byte* wanted, std::size_t bytes, std::size_t alignment) {
  if (bytes > SIZE_MAX - alignment) throw std::bad_alloc();
  // Twice the alignment would not fit a gap of just the size that is wanted.
  if (wanted != nullptr && reinterpret_cast<std::uintptr_t>(wanted) % alignment == 0 &&
      mmap(wanted, bytes, PROT_NONE, kAddressesOnly | MAP_FIXED_NOREPLACE, -1, 0) == wanted) {
    return wanted;
  }
  void* mapped = mmap(nullptr, bytes + alignment, PROT_NONE, kAddressesOnly, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  auto* start = static_cast<std::byte*>(mapped);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % alignment;
  if (skipped > 0) munmap(start, skipped);
  munmap(start + skipped + bytes, alignment - skipped);
  return start + skipped;
}

void free_addresses(std::byte* start, std::size_t bytes) { munmap(start, bytes); }

void unmap_pages(std::byte* start, std::size_t bytes) {
  expect(mmap(start, bytes, PROT_NONE, kAddressesOnly | MAP_FIXED, -1, 0) == start,
         "cannot unmap memory");
}

PageFile PageFile::create(std::size_t bytes) {
  PageFile file(memfd_create("anywarp", MFD_CLOEXEC), bytes);
  expect(file.descriptor_ >= 0 && ftruncate(file.descriptor_, static_cast<off_t>(bytes)) == 0,
         "cannot make memory to map");
  return file;
}

PageFile PageFile::from_descriptor(int descriptor) {
  struct stat status{};
  expect(fstat(descriptor, &status) == 0, "cannot import memory");
  PageFile file(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), status.st_size);
  expect(file.descriptor_ >= 0, "cannot import memory");
  return file;
}

PageFile::~PageFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

int PageFile::new_descriptor() const {
  const int descriptor = dup(descriptor_);
  expect(descriptor >= 0, "cannot export memory");
  return descriptor;
}

void PageFile::map(std::byte* start, std::size_t bytes) const {
  expect(mmap(start, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, descriptor_, 0) == start,
         "cannot map memory");
}

}  // namespace anywarp::os
