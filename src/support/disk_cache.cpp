// An entry is the file v1/S/KEY.KIND: its bytes, then a checksum of them and of its name. S, the
// key's first digit, picks one of 16 shards, so that a store lists only a part of the cache.
#include "support/disk_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <vector>

#include "support/files.h"

namespace anywarp::support {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormatVersion = "v1";
constexpr std::string_view kShards = "0123456789abcdef";
constexpr std::uintmax_t kShardLimitBytes = kCacheLimitBytes / kShards.size();
constexpr std::size_t kChecksumDigits = 32;

struct Entry {
  fs::file_time_type last_use;
  std::uintmax_t bytes;
  fs::path path;
};

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path shard_path(const std::string& folder, char shard) {
  return fs::path(folder) / kFormatVersion / std::string(1, shard);
}

fs::path entry_path(const std::string& folder, std::string_view kind, const Hash& key) {
  const std::string digits = key.hex();
  return shard_path(folder, digits.front()) / fmt::format("{}.{}", digits, kind);
}

std::string checksum(std::string_view kind, const Hash& key, std::string_view bytes) {
  return key.with(kind).with(bytes).hex();
}

std::vector<Entry> list_entries(const fs::path& shard) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(shard, error), end; !error && file != end;
       file.increment(error)) {
    std::error_code vanished;
    const std::uintmax_t bytes = file->file_size(vanished);
    if (!vanished) entries.push_back({file->last_write_time(vanished), bytes, file->path()});
  }
  return entries;
}

void drop_oldest(const fs::path& shard) {
  std::vector<Entry> entries = list_entries(shard);
  std::ranges::sort(entries, std::greater{}, &Entry::last_use);
  std::uintmax_t total = 0;
  std::error_code ignored;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > kShardLimitBytes) fs::remove(entry.path, ignored);
  }
}

}  // namespace

std::string cache_folder() {
  if (std::string folder = environment("ANYWARP_CACHE_DIR"); !folder.empty()) return folder;
  if (const std::string xdg = environment("XDG_CACHE_HOME"); !xdg.empty()) return xdg + "/anywarp";
  if (const std::string home = environment("HOME"); !home.empty()) return home + "/.cache/anywarp";
  return {};
}

std::optional<std::string> load(std::string_view kind, const Hash& key) {
  const std::string folder = cache_folder();
  if (folder.empty()) return std::nullopt;
  const fs::path path = entry_path(folder, kind, key);
  std::optional<std::string> bytes = read_file(path);
  if (!bytes || bytes->size() < kChecksumDigits) return std::nullopt;

  const std::string stored_checksum = bytes->substr(bytes->size() - kChecksumDigits);
  bytes->resize(bytes->size() - kChecksumDigits);
  if (stored_checksum != checksum(kind, key, *bytes)) return std::nullopt;

  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return bytes;
}

bool store(std::string_view kind, const Hash& key, std::string_view bytes) {
  const std::string folder = cache_folder();
  if (folder.empty() || bytes.size() + kChecksumDigits > kShardLimitBytes) return false;
  const fs::path path = entry_path(folder, kind, key);
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);

  std::random_device random;
  const fs::path draft = fmt::format("{}.{:08x}{:08x}", path.string(), random(), random());
  const bool is_written = write_file(draft, std::string(bytes) + checksum(kind, key, bytes));
  std::error_code not_renamed;
  if (is_written) fs::rename(draft, path, not_renamed);
  fs::remove(draft, ignored);
  drop_oldest(path.parent_path());
  return is_written && !not_renamed;
}

std::uintmax_t cache_bytes() {
  const std::string folder = cache_folder();
  if (folder.empty()) return 0;
  std::uintmax_t total = 0;
  for (const char shard : kShards) {
    for (const Entry& entry : list_entries(shard_path(folder, shard))) total += entry.bytes;
  }
  return total;
}

}  // namespace anywarp::support
