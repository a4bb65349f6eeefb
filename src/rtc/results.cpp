#include "rtc/results.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "abi/tool_request.h"
#include "support/files.h"

namespace anywarp::rtc {

int run_tool(const support::Command& command, const support::ScratchFolder& folder,
             std::string& log) {
  const int status = support::Child(command, {.error_file = folder.file("log")}).wait();
  log += support::read_file(folder.file("log")).value_or("");
  return status;
}

std::string write_input(const support::ScratchFolder& folder, const std::string& name,
                        std::string_view bytes) {
  const std::string path = folder.file(name);
  if (!support::write_file(path, bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
  return path;
}

bool is_checked() {
  const char* tool = std::getenv(abi::kToolVariable);
  return tool != nullptr && std::string_view(tool) == "check";
}

}  // namespace anywarp::rtc
