anywarp_library(explain USES anywarp_jit anywarp_llvm)
