anywarp_library(lower USES anywarp_ptx anywarp_llvm)
