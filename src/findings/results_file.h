// The file in which one process leaves a tool's results, for the `anywarp` command to gather.
#pragma once

#include <cstdio>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace anywarp::findings {

using Json = nlohmann::ordered_json;

/// JSON Lines. Usable until the process ends, also after static destructors.
class ResultsFile {
 public:
  /// Makes a new file in `folder`. Throws std::system_error.
  explicit ResultsFile(const std::string& folder);

  /// It is on disk when this returns, since the program may crash next.
  void add(const Json& object);

 private:
  std::FILE* file_;
};

}  // namespace anywarp::findings
