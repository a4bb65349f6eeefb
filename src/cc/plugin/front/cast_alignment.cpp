// Clang gives `*(float4*)&array[i]` only the alignment of the array's elements, which splits the
// access that the cast was written to get. It forgets the array if the pointer passes through
// void*.
#include "cc/plugin/front/cast_alignment.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace anywarp::cc {
namespace {

using namespace clang;

Expr* convert(const ASTContext& context, Expr* pointer, QualType type) {
  return ImplicitCastExpr::Create(context, type, CK_BitCast, pointer, nullptr, VK_PRValue, {});
}

Expr* apply(const ASTContext& context, UnaryOperatorKind kind, Expr* operand, QualType type) {
  return UnaryOperator::Create(context, operand, kind, type,
                               kind == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary,
                               operand->getExprLoc(), false, {});
}

bool is_more_aligned(const ASTContext& context, QualType to, QualType from) {
  const auto is_plain = [](QualType type) {
    return !type.isNull() && type->isObjectType() && !type->isIncompleteType() &&
           !type->containsErrors() && !type.hasAddressSpace();
  };
  return is_plain(to) && is_plain(from) && context.getTypeAlign(to) > context.getTypeAlign(from);
}

void rewrite(const ASTContext& context, ExplicitCastExpr& cast) {
  Expr* source = cast.getSubExpr();
  const QualType to = cast.getType();
  const QualType from = source->getType();
  if (cast.getCastKind() == CK_BitCast &&
      is_more_aligned(context, to->getPointeeType(), from->getPointeeType())) {
    cast.setSubExpr(convert(context, source, context.VoidPtrTy));
  } else if (cast.getCastKind() == CK_LValueBitCast && source->isLValue() &&
             is_more_aligned(context, to, from)) {
    Expr* address = apply(context, UO_AddrOf, source, context.getPointerType(from));
    address =
        convert(context, convert(context, address, context.VoidPtrTy), context.getPointerType(to));
    cast.setSubExpr(apply(context, UO_Deref, address, to));
  }
}

}  // namespace

void trust_cast_alignment(const ASTContext& context, Stmt& statement) {
  auto* cast = dyn_cast<ExplicitCastExpr>(&statement);
  if (cast != nullptr && !cast->isInstantiationDependent()) rewrite(context, *cast);
}

}  // namespace anywarp::cc
