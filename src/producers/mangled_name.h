// The namespaces in a function's name, as the Itanium C++ ABI mangles it.
#pragma once

#include <algorithm>
#include <charconv>
#include <memory>
#include <string_view>
#include <vector>

namespace anywarp::producers {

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
    std::size_t length = 0;
    const char* start = std::to_address(mangled.begin());
    const char* end = std::from_chars(start, start + mangled.size(), length).ptr;
    mangled.remove_prefix(end - start);
    if (length == 0 || length > mangled.size()) return names;
    names.push_back(mangled.substr(0, length));
    mangled.remove_prefix(length);
  }
}

}  // namespace anywarp::producers
