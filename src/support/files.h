// Whole files as strings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace anywarp::support {

/// Nothing, with errno set, if the file cannot be read.
std::optional<std::string> read_file(const std::string& path);

/// False, with errno set, if the file cannot be written in full.
[[nodiscard]] bool write_file(const std::string& path, std::string_view bytes);

}  // namespace anywarp::support
