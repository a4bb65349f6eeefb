// What the three compiler libraries share: handing out text, and running a tool.
#pragma once

#include <cstddef>
#include <cstring>
#include <exception>
#include <string>

#include "support/process.h"

namespace anywarp::rtc {

/// These libraries have a pair of calls for each text: one for its size, and one to fill a buffer.
inline bool give_size(const std::string& text, std::size_t* bytes) {
  if (bytes != nullptr) *bytes = text.size() + 1;
  return bytes != nullptr;
}

inline bool give_text(const std::string& text, void* buffer) {
  if (buffer != nullptr) std::memcpy(buffer, text.c_str(), text.size() + 1);
  return buffer != nullptr;
}

/// Compilers run as programs, so they share no LLVM with the caller, and a crash is only an error.
/// Appends what it says to the log, and returns its status.
int run_tool(const support::Command& command, const support::ScratchFolder& folder,
             std::string& log);

/// Returns the path. Throws std::system_error.
std::string write_input(const support::ScratchFolder& folder, const std::string& name,
                        std::string_view bytes);

/// Whether the process runs under `anywarp check`.
bool is_checked();

}  // namespace anywarp::rtc
