anywarp_cuda_library(cublasLt libcublasLt.so.13 USES anywarp_products)
