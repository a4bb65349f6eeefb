// One run of Clang over one source.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cc/unit.h"

namespace anywarp::cc {

class Pass {
 public:
  /// Starts it. `goal` says what to make, and where.
  Pass(const SourceUnit& unit, Words command, const Words& goal, bool piped_input = false);

  [[nodiscard]] bool has_ended() const;
  /// Waits for it.
  bool succeeds();
  void feed(std::string_view bytes);

  /// Waits for all and reports their diagnostics, each once. Returns the files that they read, or
  /// throws StepFailed.
  static Words finish(const SourceUnit& unit, const std::vector<Pass*>& passes);

 private:
  std::string report_;
  std::string rule_;
  std::unique_ptr<support::Child> step_;
  std::optional<bool> succeeded_;
};

}  // namespace anywarp::cc
