anywarp_cuda_library(cusparse libcusparse.so.12)
# Complex products as a GPU has them, with no call to recover an infinity from a NaN.
target_compile_options(anywarp_cusparse PRIVATE -fcx-fortran-rules)
