#include "report/files.h"

#include <filesystem>
#include <map>

#include "cc/error.h"
#include "cc/words.h"
#include "support/files.h"

namespace anywarp::report {

namespace fs = std::filesystem;

std::vector<std::vector<Json>> read_results(const std::string& folder) {
  std::multimap<fs::file_time_type, fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") files.emplace(entry.last_write_time(), entry.path());
  }
  if (files.empty()) {
    throw cc::Error(
        "nothing used anywarp's CPU device, so there is nothing to report; was the program built "
        "by anywarp-cc, or does it load libcuda.so.1?");
  }
  std::vector<std::vector<Json>> processes;
  for (const auto& [time, path] : files) {
    std::vector<Json>& records = processes.emplace_back();
    const std::string bytes = support::read_file(path).value_or("");
    for (const std::string_view line : cc::split_lines(bytes)) {
      // The last line is cut short if the process was killed just then.
      if (Json record = Json::parse(line, nullptr, false); record.is_object())
        records.push_back(std::move(record));
    }
  }
  return processes;
}

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_output(const std::string& path, std::string_view bytes) {
  if (!support::write_file(path, bytes))
    throw cc::Error("cannot write {}: {}", path, std::generic_category().message(errno));
}

const std::vector<std::string>& source_lines(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  static std::map<std::string, std::vector<std::string>> files;
  const auto [file, is_new] = files.try_emplace(path);
  if (!is_new || !fs::is_regular_file(path)) return file->second;
  const std::string bytes = support::read_file(path).value_or("");
  std::string_view rest = bytes;
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    file->second.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return file->second;
}

bool is_library_file(const std::string& path) {
  const std::string normal = fs::path(path).lexically_normal();
  return normal.starts_with("/usr/include/") || normal.starts_with("/usr/lib/") ||
         normal.find("/lib/anywarp/include/") != std::string::npos;
}

std::string short_kernel_name(std::string_view name) {
  constexpr std::size_t kMaxLength = 72;
  if (name.starts_with("void ")) name.remove_prefix(5);
  if (name.ends_with(')')) {
    for (int depth = 0; !name.empty();) {
      depth += name.back() == ')' ? 1 : 0;
      depth -= name.back() == '(' ? 1 : 0;
      name.remove_suffix(1);
      if (depth == 0) break;
    }
  }
  const std::size_t arguments = name.find('<');
  if (name.size() <= kMaxLength || arguments == std::string_view::npos) return std::string(name);
  name = name.substr(0, arguments);
  return std::string(name.substr(name.rfind(':') + 1)) + "<...>";
}

}  // namespace anywarp::report
