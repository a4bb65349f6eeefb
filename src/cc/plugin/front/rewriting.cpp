#include "cc/plugin/front/rewriting.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Sema/Sema.h>

#include "cc/plugin/front/cast_alignment.h"
#include "cc/plugin/front/folding.h"
#include "cc/plugin/front/wide_floats.h"

namespace anywarp::cc {
namespace {

/// Returns whether a value changed. `device_function` is null outside device code.
bool rewrite_within(clang::Sema& sema, clang::Stmt* root, clang::FunctionDecl* device_function) {
  const clang::ASTContext& context = sema.Context;
  bool changed = false;
  for (llvm::SmallVector<clang::Stmt*> left{root}; !left.empty();) {
    clang::Stmt* statement = left.pop_back_val();
    if (statement == nullptr) continue;
    if (device_function != nullptr && refuse_float128(sema, *device_function, *statement)) continue;
    llvm::append_range(left, statement->children());
    changed |= define_constant_shift(context, *statement);
    if (context.getLangOpts().CUDAIsDevice)
      changed |= define_narrow_conversion(context, *statement);
    if (device_function != nullptr) trust_cast_alignment(context, *statement);
  }
  return changed;
}

/// Clang takes the end of such a function for unreachable even under -fno-strict-return, so an
/// `operator=` that forgets `return *this` would take its callers' code along.
void let_end_return(clang::FunctionDecl& function) {
  const clang::QualType result = function.getReturnType();
  const auto* body = llvm::dyn_cast<clang::CompoundStmt>(function.getBody());
  if (body == nullptr || function.isNoReturn() || function.isDefaulted() ||
      (!body->body_empty() && llvm::isa<clang::ReturnStmt>(body->body_back()))) {
    return;
  }
  // This makes it fill its result with zeros first, which an object should not pay for in vain.
  const auto returns = [](const clang::Stmt* root) {
    for (llvm::SmallVector<const clang::Stmt*> left{root}; !left.empty();) {
      const clang::Stmt* statement = left.pop_back_val();
      if (llvm::isa_and_nonnull<clang::ReturnStmt>(statement)) return true;
      if (statement != nullptr) llvm::append_range(left, statement->children());
    }
    return false;
  };
  if (result->isReferenceType() || (result.isDestructedType() && !returns(body))) {
    function.setHasImplicitReturnZero(true);
  }
}

}  // namespace

void rewrite_expressions(clang::Sema& sema, clang::Decl& declaration) {
  if (declaration.isInvalidDecl() || declaration.isTemplated()) return;
  if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
    if (!llvm::isa<clang::ParmVarDecl>(variable) &&
        rewrite_within(sema, variable->getInit(), nullptr)) {
      // Clang has kept the value that it folded.
      variable->ensureEvaluatedStmt()->WasEvaluated = false;
    }
  }
  if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* member : scope->decls()) rewrite_expressions(sema, *member);
  }
  auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  if (function == nullptr || !function->doesThisDeclarationHaveABody()) return;
  let_end_return(*function);
  const bool is_device_code =
      sema.getLangOpts().CUDAIsDevice &&
      (function->hasAttr<clang::CUDADeviceAttr>() || function->hasAttr<clang::CUDAGlobalAttr>());
  rewrite_within(sema, function->getBody(), is_device_code ? function : nullptr);
}

}  // namespace anywarp::cc
