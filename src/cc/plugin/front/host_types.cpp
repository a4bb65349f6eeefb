#include "cc/plugin/front/host_types.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace anywarp::cc {
namespace {

/// Reaches protected members.
struct TargetAccess : clang::TargetInfo {
  static auto has_float128() { return &TargetAccess::HasFloat128; }
  static auto widest_padded_atomic() { return &TargetAccess::MaxAtomicPromoteWidth; }
};

}  // namespace

void widen_atomic_types(clang::TargetInfo& target, const clang::TargetInfo& host) {
  target.*TargetAccess::widest_padded_atomic() = host.getMaxAtomicPromoteWidth();
}

void hold_long_double_in_fp128(clang::TargetInfo& target) {
  // Clang refuses every float of 128 bits unless this is set.
  target.*TargetAccess::has_float128() = true;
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
