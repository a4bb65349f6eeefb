// Linux: memory that processes share. It is a file in memory, which the others open through /proc.
#include "support/os_sharing.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <sstream>
#include <string>
#include <system_error>

#include "support/files.h"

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

[[noreturn]] void fail_to_share(int file) {
  const int error = errno;
  if (file >= 0) close(file);
  throw std::system_error(error, std::generic_category(), "cannot share memory");
}

SharedPages::Name create_shared_file(std::size_t bytes) {
  const int file = memfd_create("anywarp", MFD_CLOEXEC);
  struct stat status{};
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0 || fstat(file, &status) != 0)
    fail_to_share(file);
  return {getpid(), file, status.st_ino, bytes};
}

struct ProcessStatus {
  char state = 0;
  long threads = 0;
  std::uint64_t born_at = 0;
};

/// Nothing, with errno set, if it cannot be read.
std::optional<ProcessStatus> status_of_process(std::int64_t number) {
  errno = 0;
  const auto text = support::read_file("/proc/" + std::to_string(number) + "/stat");
  // The fields follow the command, which is in parentheses and may hold any character.
  const std::size_t end = text ? text->rfind(')') : std::string::npos;
  if (end == std::string::npos) return std::nullopt;
  constexpr int kFieldsBeforeThreads = 16;
  std::istringstream fields(text->substr(end + 1));
  ProcessStatus status;
  std::string skipped;
  fields >> status.state;
  for (int i = 0; i < kFieldsBeforeThreads; ++i) fields >> skipped;
  fields >> status.threads >> skipped >> status.born_at;
  return fields ? std::optional(status) : std::nullopt;
}

}  // namespace

SharedFile::SharedFile(std::size_t bytes) : name_(create_shared_file(bytes)) {}

SharedFile::~SharedFile() { close(name_.descriptor); }

ProcessId ProcessId::own() {
  return {getpid(), status_of_process(getpid()).value_or(ProcessStatus{}).born_at};
}

bool ProcessId::has_ended() const {
  const std::optional<ProcessStatus> status = status_of_process(number);
  if (!status) return errno == ENOENT || errno == ESRCH;
  // The state is the first thread's, which may end before the others.
  return status->born_at != born_at || (status->state == 'Z' && status->threads <= 1);
}

SharedPages::SharedPages(const Mapping& mapping) : name_(create_shared_file(mapping.size())) {
  if (!save(mapping, name_.descriptor) || !map_over(mapping, name_.descriptor))
    fail_to_share(name_.descriptor);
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
