// Finds the options with which a refused text can be read, by trying them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "json_tool/request.h"

namespace anywarp::json_tool {

struct Fault {
  /// What may get past it.
  enum class Remedy : unsigned char { kNone, kAllowNan, kRoundBigIntegers, kOtherLayout };

  std::string message;
  std::int64_t offset = 0;
  std::int64_t line = 0;
  Remedy remedy = Remedy::kNone;
};

/// Reads the whole text again in that way, and gives its first fault.
using Trial = std::function<std::optional<Fault>(const Dialect&)>;

// Each of these gives words to go after the fault's message, or none.

/// Where the text cannot be read again: the option that reads the refused token.
std::string advise_on_token(const Fault& fault);
/// All the options that the text needs. If it has a fault that none mends, this names that too.
std::string advise_on_text(const Fault& fault, const Dialect& given, const Trial& trial);

/// For text that was refused as JSON Lines: a sentence of advice if it is documents in a row.
std::string advise_against_lines(const Dialect& given, const Trial& trial);

}  // namespace anywarp::json_tool
