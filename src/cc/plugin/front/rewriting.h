// Walks finished declarations, before Clang makes code for them, and rewrites their expressions.
#pragma once

namespace clang {
class Decl;
class Sema;
}  // namespace clang

namespace anywarp::cc {

/// In the functions and variables that the declaration is or holds.
void rewrite_expressions(clang::Sema& sema, clang::Decl& declaration);

}  // namespace anywarp::cc
