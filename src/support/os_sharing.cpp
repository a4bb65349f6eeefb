// Linux: memory that processes share. It is a file in memory, which the others open through /proc.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <system_error>

#include "support/os.h"

namespace anywarp::os {
namespace {

bool map_over(const Mapping& mapping, int file) {
  if (mmap(mapping.data(), mapping.size(), PROT_NONE, MAP_SHARED | MAP_FIXED, file, 0) ==
      MAP_FAILED)
    return false;
  mapping.key().protect(mapping.data(), mapping.size());
  return true;
}

/// Pages of zeros stay holes, and take no memory.
bool save(const Mapping& mapping, int file) {
  constexpr std::size_t kStep = 4096;
  const OpenKeys open(mapping.key().set());
  for (std::size_t offset = 0; offset < mapping.size(); offset += kStep) {
    const std::byte* page = mapping.data() + offset;
    if (*page == std::byte{0} && std::memcmp(page, page + 1, kStep - 1) == 0) continue;
    if (pwrite(file, page, kStep, static_cast<off_t>(offset)) != kStep) return false;
  }
  return true;
}

}  // namespace

SharedPages::SharedPages(const Mapping& mapping) {
  const int file = memfd_create("anywarp", MFD_CLOEXEC);
  struct stat status{};
  if (file < 0 || ftruncate(file, static_cast<off_t>(mapping.size())) != 0 ||
      fstat(file, &status) != 0 || !save(mapping, file) || !map_over(mapping, file)) {
    const int error = errno;
    if (file >= 0) close(file);
    throw std::system_error(error, std::generic_category(), "cannot share memory");
  }
  name_ = {getpid(), file, status.st_ino, mapping.size()};
}

SharedPages::~SharedPages() { close(name_.descriptor); }

bool SharedPages::is_own(const Name& name) { return name.process == getpid(); }

std::optional<Mapping> SharedPages::open(const Name& name, Placement placement) {
  const std::string path =
      "/proc/" + std::to_string(name.process) + "/fd/" + std::to_string(name.descriptor);
  // The descriptor may have been closed, and used again for anything.
  const auto is_named = [&](const struct stat& status) {
    return S_ISREG(status.st_mode) && status.st_ino == name.file &&
           static_cast<std::uint64_t>(status.st_size) == name.bytes;
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !is_named(status)) return std::nullopt;
  Mapping mapping(name.bytes, Mapping::Pages::kNormal, placement);
  const int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const bool is_mapped = fstat(file, &status) == 0 && is_named(status) && map_over(mapping, file);
  close(file);
  return is_mapped ? std::optional(std::move(mapping)) : std::nullopt;
}

}  // namespace anywarp::os
