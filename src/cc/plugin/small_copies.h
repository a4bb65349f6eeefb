// Small copies and fills as loads and stores.
#pragma once

namespace llvm {
class Function;
}

namespace anywarp::cc {

void expand_small_copies(llvm::Function& function);

}  // namespace anywarp::cc
