// Dependency files, which hold a rule for make.
#pragma once

#include <string>
#include <string_view>

#include "cc/words.h"

namespace anywarp::cc {

/// Adds those prerequisites of the first rule in `text` that `files` lacks.
void add_prerequisites(Words& files, std::string_view text);

/// `target` is written as it is. Phony targets are for all prerequisites but the first.
std::string make_rule(const std::string& target, const Words& prerequisites, bool phony_targets);

std::string escape_for_make(std::string_view path);

}  // namespace anywarp::cc
