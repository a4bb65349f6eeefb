// Facts that only the front end knows reach the passes as annotations on functions and variables.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace llvm {
class Constant;
class GlobalValue;
class Module;
}  // namespace llvm

namespace anywarp::cc {

/// Followed by the name that both passes are to use, or by none if Clang's own will do, and then
/// by the fields of abi/interface_file.h from the place on. A tab stands before each.
constexpr llvm::StringRef kInterfaceAnnotation = "anywarp.interface";
/// On the host's stand-in for a const device variable. Its first argument is the initial value.
constexpr llvm::StringRef kValueAnnotation = "anywarp.value";
/// From __maxnreg__, whose argument it has.
constexpr llvm::StringRef kRegistersAnnotation = "anywarp.maxnreg";

struct Annotation {
  llvm::GlobalValue* target;
  llvm::StringRef rest;  ///< of its text
  llvm::SmallVector<llvm::Constant*> arguments;
};

/// Removes those whose text starts with `kind`, since they would keep their targets alive. The
/// arguments are constants with no user, which `removeDeadConstantUsers` would destroy.
std::vector<Annotation> take_annotations(llvm::Module& module, llvm::StringRef kind);

}  // namespace anywarp::cc
