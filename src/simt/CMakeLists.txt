anywarp_library(simt USES anywarp_llvm)
