// The file in which one process leaves a tool's results, for the `anywarp` command to gather.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace llvm::json {
class OStream;
}

namespace anywarp::findings {

/// JSON Lines. Usable until the process ends, also after static destructors.
class ResultsFile {
 public:
  /// Makes a new file in `folder`. Throws std::system_error.
  explicit ResultsFile(const std::string& folder);

  /// An object, which is on disk when this returns, since the program may crash next.
  void add(const std::function<void(llvm::json::OStream&)>& write_members);

 private:
  int descriptor_ = -1;
};

/// A path need not be UTF-8, and JSON must be.
void write_text(llvm::json::OStream& json, std::string_view key, std::string_view text);

}  // namespace anywarp::findings
