// The side table: what the compiler knows of one PTX text, for those who do not parse that text.
//
// The compiler's plugin writes it from the IR. anywarp-cc and NVRTC read it from a file, and the
// runtime from the bundle. It is text, with one fact on each line and spaces between fields:
//
//     kernel strong _Z4walk4Listi
//     parameter 24 0 16
//     parameter 4
//     function undefined _Z4stepi /src/main.cu:7:12
//
// Readers skip lines whose first word they do not know. docs/internals/bundle.md lists all lines.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abi/bundle.h"

namespace anywarp::abi {

struct SideTable {
  enum class Kind : std::uint8_t {
    kKernel,  ///< only where it is defined; to other units it is a function
    kFunction,
    kVariable,
    kManagedRecord,  ///< see managed.h
  };
  enum class Linkage : std::uint8_t { kUndefined, kWeak, kStrong };

  struct Parameter {
    std::uint32_t size = 0;
    /// Where each of its 8-byte pointers starts, in ascending order. Pointers to functions count.
    /// A pointer in a union does not, since the union may hold something else.
    std::vector<std::uint32_t> pointer_offsets;

    bool operator==(const Parameter&) const = default;
  };

  struct Symbol {
    Kind kind = Kind::kFunction;
    Linkage linkage = Linkage::kUndefined;
    std::string name;       ///< as in the PTX
    std::string first_use;  ///< file:line:column, for an undefined symbol; may be empty
    /// Of a kernel. Empty for one from a bundle of version 1, which does not say.
    std::vector<Parameter> parameters;

    bool operator==(const Symbol&) const = default;
  };

  /// Those that the PTX offers to other units, or needs from them or from the device.
  std::vector<Symbol> symbols;
  /// For each variable in kAddressSection, the symbol that it pointed to.
  std::map<std::string, std::string> addresses;

  bool operator==(const SideTable&) const = default;
};

/// NVRTC learns the symbol of an expression by putting its address in a variable of this section.
/// Such a variable appears in the table, and not in the PTX.
inline constexpr char kAddressSection[] = "anywarp.address";

/// Whether kernels call it to use the runtime API. See cuda_device_runtime_api.h for the names.
inline bool is_device_runtime(std::string_view name) { return name.starts_with("__cudaCDP2"); }

namespace side_table_format {

constexpr std::array<std::string_view, 4> kKinds = {"kernel", "function", "variable", "managed"};
constexpr std::array<std::string_view, 3> kLinkages = {"undefined", "weak", "strong"};

inline void require_intact(bool holds) {
  if (!holds) throw BundleError("the device code's side table is damaged");
}

inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

inline std::uint32_t take_number(std::string_view& line) {
  const std::string_view digits = take_until(line, ' ');
  const char* end = digits.data() + digits.size();
  std::uint32_t number = 0;
  const auto result = std::from_chars(digits.data(), end, number);
  require_intact(result.ec == std::errc() && result.ptr == end);
  return number;
}

inline SideTable::Parameter read_parameter(std::string_view line) {
  SideTable::Parameter parameter{.size = take_number(line)};
  while (!line.empty()) {
    const std::uint32_t offset = take_number(line);
    require_intact(offset + sizeof(std::uint64_t) <= parameter.size);
    parameter.pointer_offsets.push_back(offset);
  }
  return parameter;
}

inline SideTable::Symbol read_symbol(SideTable::Kind kind, std::string_view line) {
  const auto* linkage = std::ranges::find(kLinkages, take_until(line, ' '));
  const std::string_view name = take_until(line, ' ');
  require_intact(linkage != kLinkages.end() && !name.empty());
  return {.kind = kind,
          .linkage = static_cast<SideTable::Linkage>(linkage - kLinkages.begin()),
          .name = std::string(name),
          .first_use = std::string(line)};
}

}  // namespace side_table_format

inline std::string write_side_table(const SideTable& table) {
  using namespace side_table_format;
  std::string text;
  for (const SideTable::Symbol& symbol : table.symbols) {
    text.append(kKinds[static_cast<std::size_t>(symbol.kind)]).append(" ");
    text.append(kLinkages[static_cast<std::size_t>(symbol.linkage)]).append(" " + symbol.name);
    std::string place = symbol.first_use;
    std::ranges::replace(place, '\n', ' ');  // a path may hold one
    text += place.empty() ? "\n" : " " + place + "\n";
    for (const SideTable::Parameter& parameter : symbol.parameters) {
      text += "parameter " + std::to_string(parameter.size);
      for (const std::uint32_t offset : parameter.pointer_offsets) {
        text += " " + std::to_string(offset);
      }
      text += '\n';
    }
  }
  for (const auto& [holder, target] : table.addresses) {
    text += "address " + holder + " " + target + "\n";
  }
  return text;
}

/// Throws BundleError.
inline SideTable read_side_table(std::string_view text) {
  using namespace side_table_format;
  SideTable table;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    const std::string_view word = take_until(line, ' ');
    if (const auto* kind = std::ranges::find(kKinds, word); kind != kKinds.end()) {
      table.symbols.push_back(
          read_symbol(static_cast<SideTable::Kind>(kind - kKinds.begin()), line));
    } else if (word == "parameter") {
      require_intact(!table.symbols.empty() &&
                     table.symbols.back().kind == SideTable::Kind::kKernel);
      table.symbols.back().parameters.push_back(read_parameter(line));
    } else if (word == "address") {
      const std::string_view holder = take_until(line, ' ');
      require_intact(!line.empty());
      table.addresses.emplace(holder, line);
    }
  }
  return table;
}

}  // namespace anywarp::abi
