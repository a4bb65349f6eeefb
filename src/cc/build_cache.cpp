// `anywarp run main.cu` should not compile again while main.cu and its headers stay the same. But
// only a build can say which headers those are. So the cache has two levels: a command's key finds
// the list of the files that its last build read, and that key with what those files now hold finds
// the program. A new header that would be found before one on the list changes the key too.
#include "cc/build_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "cc/installation.h"
#include "support/disk_cache.h"
#include "support/files.h"
#include "support/os.h"

namespace anywarp::cc {
namespace {

namespace fs = std::filesystem;
using support::Hash;

constexpr std::string_view kInputsKind = "inputs";
constexpr std::string_view kProgramKind = "program";
constexpr int kShadowDepth = 3;

/// For files that are too large to read on each run, and that nobody edits.
std::string stamp(const std::string& path) {
  std::error_code ignored;
  return fmt::format("{} {} {}", path, fs::file_size(path, ignored),
                     fs::last_write_time(path, ignored).time_since_epoch().count());
}

/// Adds the entries of `folder` that have one of these names, and those of such folders in it.
void find_names(const fs::path& folder, const std::set<fs::path>& names, int depth,
                std::set<fs::path>& found) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!names.contains(entry->path().filename())) continue;
    found.insert(entry->path());
    if (depth > 1) find_names(entry->path(), names, depth - 1, found);
  }
}

/// The user's files that could stand in for one that was read, by coming earlier in the search.
std::set<fs::path> namesakes(const Options& options, const Words& files) {
  std::set<fs::path> names;
  for (const fs::path file : files) names.insert(file.begin(), file.end());
  Words folders = options.include_folders;
  append(folders, options.system_include_folders);
  for (const Input& input : options.inputs) {
    folders.push_back(fs::absolute(input.path).parent_path());
  }
  std::set<fs::path> found;
  for (const std::string& folder : folders) find_names(folder, names, kShadowDepth, found);
  return found;
}

/// A header that `__has_include` did not find is not among the files read, but may appear later.
Hash with_probed_headers(Hash key, const Options& options, const std::string& file,
                         std::string_view text) {
  constexpr std::string_view kProbe = "__has_include";
  for (std::size_t at = text.find(kProbe); at != std::string_view::npos;
       at = text.find(kProbe, at + 1)) {
    const std::size_t open = text.find_first_of("<\"\n", at);
    if (open == std::string_view::npos || text[open] == '\n') continue;
    const std::string_view name =
        text.substr(open + 1, text.find_first_of(">\"\n", open + 1) - open - 1);
    Words folders{fs::path(file).parent_path(), "/usr/include", "/usr/local/include"};
    append(folders, options.include_folders);
    append(folders, options.system_include_folders);
    std::error_code ignored;
    for (const fs::path folder : folders)
      key = key.with(fs::exists(folder / name, ignored) ? "found" : "absent");
  }
  return key;
}

Hash program_key(Hash key, const Options& options, const Words& files) {
  for (const std::string& file : files) {
    const std::optional<std::string> bytes = support::read_file(file);
    key = key.with(file).with(bytes ? "holds" : "is missing").with(bytes.value_or(""));
    if (bytes) key = with_probed_headers(key, options, file, *bytes);
  }
  for (const fs::path& path : namesakes(options, files)) key = key.with(path.string());
  return key;
}

bool any_changed_since(const Words& files, fs::file_time_type time) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    std::error_code error;
    const fs::file_time_type changed = fs::last_write_time(file, error);
    return error || (changed >= time && changed <= fs::file_time_type::clock::now());
  });
}

}  // namespace

std::string cached_build(Hash command, const Options& options,
                         const std::function<BuildProduct()>& build) {
  command = command.with(ANYWARP_VERSION)
                .with(stamp(os::locate_code(reinterpret_cast<const void*>(&cached_build)).image))
                .with(stamp(llvm_tool("clang")))
                .with(fs::current_path().string());
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    const char* value = std::getenv(variable);
    command = command.with(value != nullptr ? value : "");
  }
  if (const std::optional<std::string> list = support::load(kInputsKind, command)) {
    const std::vector<std::string_view> lines = split_lines(*list);
    const Hash key = program_key(command, options, Words(lines.begin(), lines.end()));
    if (std::optional<std::string> image = support::load(kProgramKind, key)) return *image;
  }

  const fs::file_time_type start = fs::file_time_type::clock::now();
  const BuildProduct built = build();
  const Hash key = program_key(command, options, built.files_read);
  // A file that was saved during the build may not hold what the compiler saw.
  if (!any_changed_since(built.files_read, start)) {
    support::store(kProgramKind, key, built.image);
    support::store(kInputsKind, command, fmt::format("{}", fmt::join(built.files_read, "\n")));
  }
  return built.image;
}

}  // namespace anywarp::cc
