// Results kept between runs. Any number of threads and processes may share the cache, and one that
// is damaged, full or unwritable only costs time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/hash.h"

namespace anywarp::support {

/// Past this size, the entries that have gone unused the longest are dropped.
constexpr std::uintmax_t kCacheLimitBytes = std::uintmax_t{2} << 30;

/// ANYWARP_CACHE_DIR, else anywarp in XDG_CACHE_HOME or ~/.cache. Empty if none of them is set.
std::string cache_folder();

/// What `store` was given for this kind and key, byte for byte, or nothing. A kind is a lower-case
/// word, such as "kernel". The key must cover all that the bytes depend on, versions included.
std::optional<std::string> load(std::string_view kind, const Hash& key);
/// False if the cache did not take it.
bool store(std::string_view kind, const Hash& key, std::string_view bytes);

/// The size of all entries.
std::uintmax_t cache_bytes();

}  // namespace anywarp::support
