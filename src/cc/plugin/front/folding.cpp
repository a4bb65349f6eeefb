#include "cc/plugin/front/folding.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace anywarp::cc {

bool define_constant_shift(const clang::ASTContext& context, clang::Stmt& statement) {
  auto* shift = llvm::dyn_cast<clang::BinaryOperator>(&statement);
  if (shift == nullptr || !shift->isShiftOp() || shift->isInstantiationDependent() ||
      !shift->getType()->isIntegerType()) {
    return false;
  }
  const unsigned width = context.getIntWidth(shift->getType());
  clang::Expr::EvalResult count;
  if (!shift->getRHS()->EvaluateAsInt(count, context) ||
      (count.Val.getInt().isNonNegative() && count.Val.getInt().ult(width))) {
    return false;
  }
  // Two shifts that are in range do what the one would.
  const clang::SourceLocation place = shift->getOperatorLoc();
  const auto literal = [&](unsigned value) {
    return clang::IntegerLiteral::Create(
        context, llvm::APInt(context.getIntWidth(context.IntTy), value), context.IntTy, place);
  };
  shift->setLHS(clang::BinaryOperator::Create(context, shift->getLHS(), literal(width - 1),
                                              shift->getOpcode(), shift->getType(),
                                              clang::VK_PRValue, clang::OK_Ordinary, place, {}));
  shift->setRHS(literal(1));
  return true;
}

bool define_narrow_conversion(const clang::ASTContext& context, clang::Stmt& statement) {
  auto* conversion = llvm::dyn_cast<clang::CastExpr>(&statement);
  if (conversion == nullptr || conversion->getCastKind() != clang::CK_FloatingToIntegral ||
      conversion->isInstantiationDependent() ||
      context.getIntWidth(conversion->getType()) >= context.getIntWidth(context.IntTy)) {
    return false;
  }
  const bool is_signed = conversion->getType()->isSignedIntegerOrEnumerationType();
  conversion->setSubExpr(clang::ImplicitCastExpr::Create(
      context, is_signed ? context.IntTy : context.UnsignedIntTy, clang::CK_FloatingToIntegral,
      conversion->getSubExpr(), nullptr, clang::VK_PRValue, {}));
  conversion->setCastKind(clang::CK_IntegralCast);
  return true;
}

}  // namespace anywarp::cc
