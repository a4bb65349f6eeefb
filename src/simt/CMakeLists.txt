anywarp_library(simt USES anywarp_support anywarp_llvm)
