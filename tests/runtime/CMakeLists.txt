anywarp_cuda_test(runtime_api
  SOURCES harness.cpp device.cpp memory.cpp streams.cu launches.cu progress.cu faults.cu)
anywarp_cuda_test(runtime_nested
  SOURCES harness.cpp nested.cu nested_other.cu FLAGS -rdc=true --default-stream per-thread)
