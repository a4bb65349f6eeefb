anywarp_cuda_library(cublas libcublas.so.13)
