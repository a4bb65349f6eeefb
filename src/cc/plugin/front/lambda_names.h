// Names for lambdas that the host's pass and the device's agree on.
//
// A kernel that takes a lambda has the lambda's type in its name, and a launch finds the kernel by
// that name. The C++ ABI tells a function's lambdas apart by counting them. But a pass that sees
// one lambda more, say in a logging macro for the host, then counts differently, and the launch
// finds another lambda's kernel. So we number a lambda by its place instead.
#pragma once

#include <clang/AST/Mangle.h>

#include <memory>

namespace clang {
class Preprocessor;
}

namespace anywarp::cc {

/// Call it before parsing. It records the conditionals that `agreed_place` asks about.
void watch_alternatives(clang::Preprocessor& preprocessor);

/// It mangles as Clang's own does, but for the numbers of lambdas.
std::unique_ptr<clang::MangleContext> make_agreed_mangler(clang::ASTContext& context);

/// Where both passes take the lambda to be.
clang::SourceLocation agreed_place(const clang::CXXRecordDecl& lambda);

}  // namespace anywarp::cc
