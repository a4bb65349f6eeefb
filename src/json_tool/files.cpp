#include "json_tool/files.h"

#include <fmt/format.h>

#include <cassert>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/process.h"

namespace anywarp::json_tool {
namespace {

/// A log gets a line each time, so it gets fewer.
std::chrono::steady_clock::time_point after_pause() {
  return std::chrono::steady_clock::now() +
         std::chrono::seconds(support::errors_go_to_terminal() ? 1 : 10);
}

[[noreturn]] void fail_to(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path), next_progress_(after_pause()) {
  if (path == "-") return;
  opened_.reset(std::fopen(path.c_str(), "rb"));
  if (!opened_) fail_to("open " + path);
  if (std::filesystem::is_regular_file(path)) {
    size_ = static_cast<std::int64_t>(std::filesystem::file_size(path));
  }
}

std::size_t InputFile::read(char* to, std::size_t room) {
  if (!all_ahead_ && ahead_given_ == ahead_.size()) return read_file(to, room);
  const std::size_t size = ahead_.copy(to, room, ahead_given_);
  ahead_given_ += size;
  return size;
}

void InputFile::read_ahead(std::int64_t most) {
  assert(done_ == 0);
  constexpr std::int64_t kStep = 1 << 18;
  while (size_ < 0 && done_ < most) {
    const std::int64_t before = done_;
    const std::int64_t room = std::min(kStep, most - before);
    ahead_.resize(before + room);
    ahead_.resize(before + read_file(ahead_.data() + before, room));
    all_ahead_ = done_ < before + room;
    if (all_ahead_) size_ = done_;
  }
}

void InputFile::rewind() {
  assert(size_ >= 0);
  ahead_given_ = 0;
  if (all_ahead_) return;
  if (std::fseek(opened_.get(), 0, SEEK_SET) != 0) fail_to("read " + name_ + " again");
  done_ = 0;
}

std::size_t InputFile::read_file(char* to, std::size_t room) {
  std::FILE* file = opened_ ? opened_.get() : stdin;
  constexpr std::size_t kBetweenReports = 16 << 20;
  const std::size_t size = std::fread(to, 1, std::min(room, kBetweenReports), file);
  if (std::ferror(file) != 0) fail_to("read " + name_);
  done_ += static_cast<std::int64_t>(size);
  if (size > 0 && std::chrono::steady_clock::now() >= next_progress_) show_progress();
  return size;
}

void InputFile::show_progress() {
  constexpr std::int64_t kMegabyte = 1000000;
  erase_progress();
  progress_stands_ = support::errors_go_to_terminal();
  fmt::print(stderr, "{}{} MB read{}", done_ / kMegabyte,
             size_ < 0 ? "" : fmt::format(" of {}", size_ / kMegabyte),
             progress_stands_ ? "" : "\n");
  next_progress_ = after_pause();
}

void InputFile::erase_progress() {
  if (std::exchange(progress_stands_, false)) std::fputs("\r\33[K", stderr);
}

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    fail_to("write the output");
  }
}

}  // namespace anywarp::json_tool
