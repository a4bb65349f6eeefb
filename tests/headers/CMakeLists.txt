foreach(name atomics groups halves integers language memory warp)
  anywarp_cuda_test(headers_${name} SOURCES ${name}.cu FLAGS -std=c++17)
endforeach()
anywarp_cuda_test(headers_old_code SOURCES old_code.cu FLAGS -std=c++11 -arch=sm_52)
anywarp_cuda_test(headers_debug_build SOURCES language.cu FLAGS -std=c++20 -G)
anywarp_cuda_test(headers_flushing SOURCES flushing.cu FLAGS -std=c++17 -ftz=true)
# NVIDIA's assembler may take a weak load out of its loop, so a GPU need not pass.
anywarp_cuda_test(headers_polling SOURCES polling.cu FLAGS -std=c++17 CPU_ONLY)
anywarp_cuda_test(headers_annotations SOURCES annotations.c CPU_ONLY)
