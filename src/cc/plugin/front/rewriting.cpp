#include "cc/plugin/front/rewriting.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Sema/Sema.h>

#include "cc/plugin/front/cast_alignment.h"
#include "cc/plugin/front/folding.h"
#include "cc/plugin/front/host_types.h"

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
    // These stand for expressions that are written elsewhere, and have no children.
    if (auto* argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(statement)) {
      left.push_back(argument->getExpr());
    } else if (auto* member = llvm::dyn_cast<clang::CXXDefaultInitExpr>(statement)) {
      left.push_back(member->getExpr());
    } else if (auto* list = llvm::dyn_cast<clang::InitListExpr>(statement)) {
      left.push_back(list->getArrayFiller());
    }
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
  auto* body = llvm::dyn_cast<clang::CompoundStmt>(function.getBody());
  if (body == nullptr || function.isNoReturn() || function.isDefaulted() ||
      (!body->body_empty() && llvm::isa<clang::ReturnStmt>(body->body_back()))) {
    return;
  }
  if (result->isReferenceType()) {
    function.setHasImplicitReturnZero(true);
  } else if (result.isDestructedType()) {
    // To Clang's code generator, a `return` with no value leaves the result as it is.
    const clang::ASTContext& context = function.getASTContext();
    llvm::SmallVector<clang::Stmt*> statements(body->body());
    statements.push_back(clang::ReturnStmt::Create(context, body->getRBracLoc(), nullptr, nullptr));
    function.setBody(clang::CompoundStmt::Create(context, statements,
                                                 body->getStoredFPFeaturesOrDefault(),
                                                 body->getLBracLoc(), body->getRBracLoc()));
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
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(function)) {
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
      rewrite_within(sema, initializer->getInit(), is_device_code ? function : nullptr);
    }
  }
}

}  // namespace anywarp::cc
