// Gives the device's built-in types the host's layouts, where no flag of Clang's does.
#pragma once

namespace clang {
class FunctionDecl;
class Sema;
class Stmt;
class TargetInfo;
}  // namespace clang

namespace anywarp::cc {

/// The host pads and aligns an `_Atomic` struct of up to 16 bytes to a power of two.
void widen_atomic_types(clang::TargetInfo& target, const clang::TargetInfo& host);

/// For the device's target, once it has made its macros from the host's format. See
/// ../long_double.h.
void hold_long_double_in_fp128(clang::TargetInfo& target);

/// That also lets `__float128` through, which would silently get a double's precision. This makes
/// an expression of that type an error, if a kernel reaches `function`. Returns whether it was one.
bool refuse_float128(clang::Sema& sema, clang::FunctionDecl& function,
                     const clang::Stmt& statement);

}  // namespace anywarp::cc
