anywarp_cuda_test(libraries_gemm SOURCES gemm/gemm.cu FLAGS -O1 LIBRARIES -lcublas)
anywarp_cuda_test(libraries_matmul SOURCES gemm/matmul.cu FLAGS -O1 LIBRARIES -lcublasLt -lcublas)

foreach(name libraries_gemm libraries_matmul)
  add_dependencies(${name} anywarp_libraries)
  set(program ${PROJECT_BINARY_DIR}/tests/${name})
  anywarp_checked_test(${name}.checked ${program} 2 150)
  # Each program prints a digest of all its results.
  add_test(NAME ${name}.threads COMMAND sh -c
    [[one=$(ANYWARP_THREADS=1 "$0" 3 200) && five=$(ANYWARP_THREADS=5 "$0" 3 200) && test "$one" = "$five"]]
    ${program})
  set_tests_properties(${name}.threads PROPERTIES ENVIRONMENT ANYWARP_DEVICE=cpu)
endforeach()
