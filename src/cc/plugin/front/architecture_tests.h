// Where source depends on __CUDA_ARCH__, and so may differ from pass to pass.
#pragma once

#include <clang/Basic/SourceLocation.h>

namespace clang {
class Preprocessor;
}

namespace anywarp::cc {

/// From now on. On request, it also makes a file as soon as the source reads the macro's value.
void watch_architecture_tests(clang::Preprocessor& preprocessor);

/// The start of the innermost `#if` around `place` that names the macro, or an invalid location.
/// `place` must not be in a macro.
clang::SourceLocation enclosing_architecture_test(clang::SourceLocation place);

}  // namespace anywarp::cc
