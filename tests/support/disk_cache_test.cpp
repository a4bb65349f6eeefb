// The disk cache gives back what was stored, or nothing.
#include "support/disk_cache.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

#include "support/files.h"
#include "support/process.h"

namespace anywarp::support {
namespace {

namespace fs = std::filesystem;

class DiskCache : public testing::Test {
 protected:
  DiskCache() { setenv("ANYWARP_CACHE_DIR", folder.c_str(), 1); }

  [[nodiscard]] fs::path only_entry() const {
    std::vector<fs::path> entries;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) entries.push_back(entry.path());
    }
    EXPECT_EQ(entries.size(), 1);
    return entries.at(0);
  }

  ScratchFolder scratch;
  std::string folder = scratch.file("caché with spaces");
  Hash key = hash("key");
};

TEST(Hash, DependsOnWherePartsEnd) {
  EXPECT_NE(hash("a").with("bc"), hash("ab").with("c"));
  EXPECT_NE(hash("a").with(""), hash("a"));
}

TEST_F(DiskCache, KeepsBytesByKindAndKey) {
  const std::string bytes("\0a\n\xff", 4);
  EXPECT_EQ(load("kind", key), std::nullopt);
  store("kind", key, bytes);
  store("empty", key, "");
  EXPECT_EQ(load("kind", key), bytes);
  EXPECT_EQ(load("empty", key), "");
  EXPECT_EQ(load("kind", hash("other")), std::nullopt);
}

TEST_F(DiskCache, IgnoresEveryTruncationAndChangedByte) {
  store("kind", key, "contents");
  const fs::path path = only_entry();
  const std::string intact = read_file(path).value();
  for (std::size_t i = 0; i < intact.size(); ++i) {
    std::string changed = intact;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, intact.substr(0, i)}) {
      ASSERT_TRUE(write_file(path, damaged));
      EXPECT_EQ(load("kind", key), std::nullopt) << damaged;
    }
  }
  EXPECT_TRUE(store("kind", key, "contents"));
  EXPECT_EQ(load("kind", key), "contents");
}

TEST_F(DiskCache, DoesWithoutAFolder) {
  ASSERT_TRUE(write_file(folder, "a file is in the way"));
  EXPECT_FALSE(store("kind", key, "contents"));
  EXPECT_EQ(load("kind", key), std::nullopt);
  EXPECT_EQ(cache_bytes(), 0);
}

TEST_F(DiskCache, DropsTheOldestEntryWhenFull) {
  store("old", key, "contents");
  const fs::path old = only_entry();
  fs::resize_file(old, kCacheLimitBytes);
  fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(1));
  store("new", key, "contents");
  EXPECT_FALSE(fs::exists(old));
  EXPECT_EQ(load("new", key), "contents");
}

TEST_F(DiskCache, NeverShowsAHalfWrittenEntry) {
  constexpr std::size_t kBytes = 100000;
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([this, letter] {
      for (int round = 0; round < 20; ++round) {
        store("kind", key, std::string(kBytes, letter));
        const std::string bytes = load("kind", key).value_or("missing");
        EXPECT_TRUE(bytes == std::string(kBytes, bytes.front()));
      }
    });
  }
}

}  // namespace
}  // namespace anywarp::support
