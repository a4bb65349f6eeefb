anywarp_cuda_test(cccl SOURCES algorithms.cu FLAGS --extended-lambda -I${PROJECT_SOURCE_DIR}/tests)
