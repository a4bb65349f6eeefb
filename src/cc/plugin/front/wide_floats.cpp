#include "cc/plugin/front/wide_floats.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace anywarp::cc {

void hold_long_double_in_fp128(clang::TargetInfo& target) {
  // Clang refuses every float of 128 bits unless this protected member is set.
  struct Access : clang::TargetInfo {
    static auto has_float128() { return &Access::HasFloat128; }
  };
  target.*Access::has_float128() = true;
  target.LongDoubleFormat = &llvm::APFloat::IEEEquad();
}

bool refuse_float128(clang::Sema& sema, clang::FunctionDecl& function,
                     const clang::Stmt& statement) {
  const auto* value = llvm::dyn_cast<clang::Expr>(&statement);
  if (value == nullptr || value->getType().isNull() || !value->isPRValue() ||
      !value->getType()->isFloat128Type()) {
    return false;
  }
  const clang::Sema::ContextRAII within(sema, &function);
  sema.CUDA().DiagIfDeviceCode(
      value->getExprLoc(),
      sema.Diags.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                 "__float128 is not supported in device code"));
  return true;
}

}  // namespace anywarp::cc
