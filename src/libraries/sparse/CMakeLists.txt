anywarp_cuda_library(cusparse libcusparse.so.12)
