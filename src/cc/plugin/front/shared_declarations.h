// Marks the kernels and device variables that host and device share with what the passes of
// ../shared_symbols.h need to know about them.
#pragma once

#include <clang/AST/Mangle.h>

#include <memory>

namespace anywarp::cc {

class SharedDeclarations {
 public:
  explicit SharedDeclarations(clang::ASTContext& context);

  /// Marks those that the declaration is or holds. Clang must not have made code for it yet.
  void mark(clang::Decl& declaration);

 private:
  void describe(clang::ValueDecl& declaration, clang::GlobalDecl symbol, const std::string& layout);
  void mark_kernel(clang::FunctionDecl& kernel);
  void mark_variable(clang::VarDecl& variable);

  clang::ASTContext& context_;
  std::unique_ptr<clang::MangleContext> mangler_;
  unsigned value_count_ = 0;
};

}  // namespace anywarp::cc
