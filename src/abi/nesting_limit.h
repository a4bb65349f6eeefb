// How deep source may nest, which anywarp-cc provides the stack for and its plugin enforces.
#pragma once

#include <cstddef>

namespace anywarp::abi {

constexpr std::size_t kParserStackBytes = std::size_t{64} << 20;
/// Later stages take more for each level than the parser does.
constexpr std::size_t kCompilerStackBytes = 8 * kParserStackBytes;

constexpr const char* kNestingLimit =
    "the source nests too deeply: the limit is 2048 levels of brackets, and no less than 10000 of "
    "operators or of statements such as `else if`";

}  // namespace anywarp::abi
