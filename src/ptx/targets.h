// Which GPU architectures have an instruction or a special register.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace anywarp::ptx {

struct Target {
  unsigned number = 0;      ///< 90 for sm_90a
  std::string_view suffix;  ///< "a" for sm_90a

  [[nodiscard]] std::string name() const;
};

/// What an opcode or a special register needs that the target is not, as in "sm_80 or later".
std::optional<std::string> unmet_target(std::string_view word, Target target);

bool is_special_register(std::string_view name);

}  // namespace anywarp::ptx
