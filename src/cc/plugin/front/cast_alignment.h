// With nvcc, a cast to `float4*` promises that type's alignment.
#pragma once

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace anywarp::cc {

/// Rewrites the statement if it is such a cast.
void trust_cast_alignment(const clang::ASTContext& context, clang::Stmt& statement);

}  // namespace anywarp::cc
