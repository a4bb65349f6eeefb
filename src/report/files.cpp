#include "report/files.h"

#include <filesystem>
#include <map>

#include "cc/error.h"
#include "cc/words.h"
#include "support/files.h"
#include "support/source_file.h"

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
  static std::map<std::string, std::vector<std::string>> files;
  const auto [file, is_new] = files.try_emplace(path);
  if (is_new) file->second = support::read_source_lines(path);
  return file->second;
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
