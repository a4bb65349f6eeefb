add_subdirectory(gemm)
anywarp_cuda_library(cublas libcublas.so.13 USES anywarp_products)
