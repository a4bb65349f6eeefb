anywarp_cuda_library(nccl libnccl.so.2)
