anywarp_cuda_program(on_gpu SOURCES on_gpu.cpp)
anywarp_script_tests(harness)
