// The namespaces in a function's name, as the Itanium C++ ABI mangles it.
#pragma once

#include <algorithm>
#include <charconv>
#include <memory>
#include <string_view>
#include <vector>

namespace anywarp::producers {

/// Removes a name such as `3cub` from the front, and gives `cub`. It is empty if there is none.
inline std::string_view take_identifier(std::string_view& mangled) {
  std::size_t length = 0;
  const char* start = std::to_address(mangled.begin());
  mangled.remove_prefix(std::from_chars(start, start + mangled.size(), length).ptr - start);
  if (length > mangled.size()) return {};
  const std::string_view name = mangled.substr(0, length);
  mangled.remove_prefix(length);
  return name;
}

/// The parts of a qualified name, up to the first that is not a plain identifier. For
/// `_ZN1a1bIiE1cEv`, which is `a::b<int>::c()`, they are a and b. A lambda has those of the
/// function around it, and a name in no namespace has none.
inline std::vector<std::string_view> leading_names(std::string_view mangled) {
  const auto skip = [&](std::string_view letters) {
    mangled.remove_prefix(std::min(mangled.find_first_not_of(letters), mangled.size()));
  };
  std::vector<std::string_view> names;
  if (!mangled.starts_with("_Z")) return names;
  skip("_Z");
  if (!mangled.starts_with('N')) return names;
  skip("NrVKRO");  // the qualifiers of a member function
  while (true) {
    skip("L");  // internal linkage
    const std::string_view name = take_identifier(mangled);
    if (name.empty()) return names;
    names.push_back(name);
  }
}

/// The first part of any function's name: its outermost namespace or class, or else the function
/// itself. It is `std` for the standard library, whose names the ABI abbreviates.
inline std::string_view outermost_name(std::string_view function) {
  if (!function.starts_with("_Z")) return function.substr(0, function.find('<'));
  function.remove_prefix(std::min(function.find_first_not_of("_ZNrVKROL"), function.size()));
  if (function.starts_with('S')) return "std";
  return take_identifier(function);
}

}  // namespace anywarp::producers
