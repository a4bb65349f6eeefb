// Links separately compiled PTX modules into the text of one.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace anywarp::ptx {

struct LinkInput {
  std::string_view text;
  std::string name;  ///< for messages
};

struct Linked {
  /// Self-contained PTX, which parse() and a GPU's driver both take. It has line tables but no
  /// other debug data. The same inputs always give the same text.
  std::string text;
  /// For each input, the new names of its internal symbols that clashed with another's.
  std::vector<std::map<std::string, std::string>> renamed;
  /// The names that some input declares and none defines.
  std::set<std::string, std::less<>> undefined;
};

/// A .visible definition beats .weak and .common ones; the first .weak and the largest .common win
/// among their kind. What no input defines stays .extern. Throws Error for a duplicate definition.
Linked link(std::span<const LinkInput> inputs);

}  // namespace anywarp::ptx
