// Finds the loops that poll with ld.cg.
#pragma once

#include <llvm/IR/Function.h>

namespace anywarp::simt {

/// Makes a load with abi::kUncached a relaxed atomic one if it may decide when a loop ends, and no
/// counter would end that loop anyway. The others stay plain, and so become vector accesses.
void order_polling_loads(llvm::Function& function);

}  // namespace anywarp::simt
