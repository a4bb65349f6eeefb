// What `anywarp json` was asked to do.
#pragma once

#include <string>

namespace anywarp::json_tool {

struct Request {
  enum class Command : unsigned char { kValidate, kMinify, kGet };

  Command command = Command::kValidate;
  std::string path;
  std::string pointer;
  bool lines = false;
  bool skip_bad = false;
  bool big_integers_as_doubles = false;
};

/// Gives the exit status. Throws if it cannot go on.
int carry_out(const Request& request);

}  // namespace anywarp::json_tool
