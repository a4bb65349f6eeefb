// What `anywarp json` was asked to do.
#pragma once

#include <string>

namespace anywarp::json_tool {

enum class Layout : unsigned char { kSingle, kLines, kConcatenated };

/// How the text is to be read.
struct Dialect {
  Layout layout = Layout::kSingle;
  bool allow_nan = false;
  bool big_integers_as_doubles = false;
};

constexpr const char* kLinesOption = "--lines";
constexpr const char* kConcatenatedOption = "--concatenated";
constexpr const char* kAllowNanOption = "--allow-nan";
constexpr const char* kRoundBigIntegersOption = "--round-big-integers";

struct Request {
  enum class Command : unsigned char { kValidate, kMinify, kGet };

  Command command = Command::kValidate;
  std::string path;
  std::string pointer;
  Dialect dialect;
  bool skip_bad = false;
};

/// Gives the exit status. Throws if it cannot go on.
int carry_out(const Request& request);

}  // namespace anywarp::json_tool
