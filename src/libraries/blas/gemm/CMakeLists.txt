# The matrix product that cuBLAS and cuBLASLt share.
anywarp_library(products USES anywarp_libraries_common)
