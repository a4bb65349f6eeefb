anywarp_library(producers USES anywarp_ptx)
