// Whole files as strings, and their names in messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace anywarp::support {

/// Nothing, with errno set, if the file cannot be read.
std::optional<std::string> read_file(const std::string& path);

/// False, with errno set, if the file cannot be written in full.
[[nodiscard]] bool write_file(const std::string& path, std::string_view bytes);

/// Relative to the current folder, if it lies in that.
std::string short_path(const std::string& path);

}  // namespace anywarp::support
