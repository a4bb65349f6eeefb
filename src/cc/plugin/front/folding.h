// Clang's front end folds some expressions whose value C++ leaves undefined, before any pass of
// ../undefined_behavior.h could see them. These rewrite such an expression into one that is
// defined, and return whether the statement was one.
#pragma once

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace anywarp::cc {

/// `(1u << 32) - 1` is all ones with nvcc and with g++, and templates on a width come to it.
bool define_constant_shift(const clang::ASTContext& context, clang::Stmt& statement);

/// On a GPU, a float becomes a `char` or a `short` by way of an `int`.
bool define_narrow_conversion(const clang::ASTContext& context, clang::Stmt& statement);

}  // namespace anywarp::cc
