// PTX text to a syntax tree.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "ptx/module.h"

namespace anywarp::ptx {

constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30;
/// Of scopes, initialisers, operands and constant expressions.
constexpr unsigned kMaxNesting = 128;
constexpr std::size_t kMaxVariableBytes = std::size_t{1} << 36;
constexpr std::size_t kMaxInitializerBytes = std::size_t{1} << 28;

/// Checks the syntax and resolves names; instructions are checked when they are lowered. The module
/// keeps a copy of `text`, up to its first NUL. `name` is for messages. Throws Error.
Module parse(std::string_view text, std::string name);

}  // namespace anywarp::ptx
