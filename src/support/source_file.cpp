#include "support/source_file.h"

#include <algorithm>
#include <filesystem>

#include "support/files.h"

namespace anywarp::support {

std::vector<std::string> read_source_lines(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  // A line table may name anything, such as a pipe that would never end.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  const std::string bytes = read_file(path).value_or("");
  std::string_view rest = bytes;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return lines;
}

}  // namespace anywarp::support
