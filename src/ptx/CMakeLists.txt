anywarp_library(ptx)
