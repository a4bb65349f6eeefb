// The front end's part in giving `long double` the host's layout; see ../long_double.h.
#pragma once

namespace clang {
class FunctionDecl;
class Sema;
class Stmt;
class TargetInfo;
}  // namespace clang

namespace anywarp::cc {

/// For the device's target, once it has made its macros from the host's format.
void hold_long_double_in_fp128(clang::TargetInfo& target);

/// That also lets `__float128` through, which would silently get a double's precision. This makes
/// an expression of that type an error, if a kernel reaches `function`. Returns whether it was one.
bool refuse_float128(clang::Sema& sema, clang::FunctionDecl& function,
                     const clang::Stmt& statement);

}  // namespace anywarp::cc
