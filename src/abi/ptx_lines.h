// From a line of PTX to the line of source that it came from, for messages about PTX that does not
// parse. It reads the text, since there is no syntax tree then.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace anywarp::abi {

/// As in "main.cu:3", or empty if the PTX does not say. `ptx_line` counts from 1.
inline std::string source_of_ptx_line(std::string_view ptx, std::uint32_t ptx_line) {
  const auto take = [](std::string_view& text, std::string_view separators) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
  };
  std::string_view file;
  std::string_view source_line;
  std::string_view rest = ptx;
  for (std::uint32_t number = 1; number <= ptx_line && !rest.empty(); ++number) {
    std::string_view line = take(rest, "\n");
    // A position holds no further than the start of the next function.
    if (line.find(".entry ") != line.npos || line.find(".func ") != line.npos) file = {};
    if (take(line, " \t") != ".loc") continue;
    const std::string_view its_file = take(line, " \t");
    const std::string_view its_line = take(line, " \t");
    if (its_line == "0") continue;
    file = its_file;
    source_line = its_line;
  }
  for (rest = ptx; !file.empty() && !rest.empty();) {
    std::string_view line = take(rest, "\n");
    if (take(line, " \t") != ".file" || take(line, " \t") != file) continue;
    // A folder may stand before the name, in quotes of its own.
    line = line.substr(0, line.rfind('"'));
    return std::string(line.substr(line.rfind('"') + 1)) + ":" + std::string(source_line);
  }
  return {};
}

}  // namespace anywarp::abi
