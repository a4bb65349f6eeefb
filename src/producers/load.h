// The way into the CPU device for PTX from any producer.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ptx/module.h"

namespace anywarp::producers {

/// If the text declares a producer that writes no marks itself, the text with those marks added.
/// Lines keep their numbers. `name` is for messages. Throws ptx::Error.
std::optional<std::string> with_marks(std::string_view text, const std::string& name);

/// As ptx::parse, with the facts that marks give.
ptx::Module load(std::string_view text, const std::string& name);

}  // namespace anywarp::producers
