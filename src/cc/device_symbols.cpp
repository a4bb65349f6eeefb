// Clang writes each declaration at the start of a line, so this needs no full parser.
#include "cc/device_symbols.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>
#include <vector>

#include "cc/words.h"

namespace anywarp::cc {
namespace {

struct Declaration {
  std::string name;
  Linkage linkage;
};

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

/// Names and numbers, as parts of `line`.
std::vector<std::string_view> tokens(std::string_view line) {
  std::vector<std::string_view> found;
  for (const auto* start = line.begin(); start != line.end();) {
    const auto* end = std::find_if_not(start, line.end(), is_name_character);
    if (end != start) found.emplace_back(start, end);
    start = std::find_if(end, line.end(), is_name_character);
  }
  return found;
}

std::optional<Declaration> declaration(std::string_view line) {
  Linkage linkage = Linkage::kUndefined;
  if (line.starts_with(".visible ")) {
    linkage = Linkage::kStrong;
  } else if (line.starts_with(".weak ") || line.starts_with(".common ")) {
    linkage = Linkage::kWeak;
  } else if (!line.starts_with(".extern ") || line.starts_with(".extern .shared ")) {
    return std::nullopt;
  }
  if (const std::size_t result = line.find("retval0"); result != std::string_view::npos) {
    line.remove_prefix(line.find(')', result) + 1);
  }
  const auto words = tokens(line.substr(0, line.find_first_of("([=;")));
  if (words.empty()) return std::nullopt;
  return Declaration{.name = std::string(words.back()), .linkage = linkage};
}

bool device_supplies(const std::string& name, bool relocatable) {
  // See cuda_device_runtime_api.h.
  const bool is_device_runtime = name.starts_with("__cudaCDP2");
  return name == "cudaGraphSetConditional" || name == "vprintf" || name == "malloc" ||
         name == "free" || name == "__assertfail" || (relocatable && is_device_runtime);
}

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  char* text = __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  const std::string readable = text != nullptr ? text : name;
  std::free(text);
  return readable;
}

std::optional<std::string> first_use(std::string_view ptx, std::string_view name) {
  std::vector<std::string_view> location;  // loc, file, line, column
  bool found = false;
  for (const std::string_view line : split_lines(ptx)) {
    if (!line.starts_with('\t')) continue;
    const auto words = tokens(line);
    if (!found && line.starts_with("\t.loc\t") && words.size() >= 4 && words[2] != "0") {
      location = words;
    }
    found = found || (!location.empty() && std::ranges::count(words, name) != 0);
    if (found && line.starts_with(fmt::format("\t.file\t{} ", location[1]))) {
      return fmt::format("{}:{}:{}", split_words(line, " \t").back(), location[2], location[3]);
    }
  }
  return std::nullopt;
}

}  // namespace

DeviceSymbols device_symbols(std::string_view ptx, bool relocatable) {
  DeviceSymbols symbols;
  for (const std::string_view line : split_lines(ptx)) {
    const std::optional<Declaration> found = declaration(line);
    if (!found) continue;
    if (found->linkage == Linkage::kUndefined && device_supplies(found->name, relocatable))
      continue;
    symbols[found->name] = std::max(symbols[found->name], found->linkage);
  }
  return symbols;
}

std::string describe_undefined(std::string_view ptx, const std::string& source) {
  std::string errors;
  for (const auto& [name, linkage] : device_symbols(ptx, false)) {
    if (linkage != Linkage::kUndefined) continue;
    errors += fmt::format(
        "{}: error: device code uses '{}', which this file does not define; "
        "to link device code across files, build with -rdc=true\n",
        first_use(ptx, name).value_or(source), demangle(name));
  }
  return errors;
}

std::string host_stand_ins(const DeviceSymbols& symbols) {
  std::string assembly =
      ".section .note.GNU-stack,\"\",%progbits\n"
      ".section .data.rel.ro.anywarp,\"awR\",%progbits\n.balign 8\n";
  for (const auto& [name, linkage] : symbols) {
    // Linkers show a suffix after a mangled name like this: "f(int) (.device)".
    const std::string label = fmt::format("\"{}.device\"", name);
    if (linkage == Linkage::kUndefined) {
      assembly += fmt::format(".hidden {0}\n.quad {0}\n", label);
    } else {
      assembly += fmt::format(".{1} {0}\n.hidden {0}\n{0}:\n.quad 0\n", label,
                              linkage == Linkage::kWeak ? "weak" : "globl");
    }
  }
  return assembly;
}

std::string repair_static_names(std::string_view ptx) {
  const DeviceSymbols symbols = device_symbols(ptx, true);
  std::map<std::string, std::string, std::less<>> new_names;
  for (const auto& [name, linkage] : symbols) {
    const std::string old_name =
        name.substr(0, std::min(name.rfind("__static__"), name.rfind("__intern__")));
    const auto old = symbols.find(old_name);
    if (old_name != name && old != symbols.end() && old->second == Linkage::kUndefined) {
      new_names[old_name] = name;
    }
  }
  if (new_names.empty()) return std::string(ptx);

  std::string repaired;
  for (std::string_view line : split_lines(ptx)) {
    const std::optional<Declaration> found = declaration(line);
    if (found && new_names.contains(found->name)) continue;
    for (const std::string_view token : tokens(line)) {
      const auto renamed = new_names.find(token);
      if (renamed == new_names.end()) continue;
      repaired.append(line.begin(), token.begin()).append(renamed->second);
      line = {token.end(), line.end()};
    }
    repaired.append(line).append("\n");
  }
  return repaired;
}

}  // namespace anywarp::cc
