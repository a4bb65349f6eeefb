# With a second PTX, for which CUB takes other paths.
anywarp_cuda_test(cccl_algorithms SOURCES algorithms.cu on_host.cpp
  FLAGS --extended-lambda -arch=sm_90)
