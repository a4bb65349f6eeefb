// Clang parses by recursion, so source that nests without end would overflow its stack.
#pragma once

namespace clang {
class Preprocessor;
}

namespace anywarp::cc {

/// From now on, too deep a nesting is an error at its line.
void limit_nesting(clang::Preprocessor& preprocessor);

}  // namespace anywarp::cc
