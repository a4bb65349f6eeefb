anywarp_script_tests(simt)
anywarp_cuda_test(simt_threads SOURCES threads.cu)
foreach(width 1 8)
  add_test(NAME simt_threads.width${width} COMMAND ${PROJECT_BINARY_DIR}/tests/simt_threads)
  set_tests_properties(simt_threads.width${width} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "ANYWARP_DEVICE=cpu;ANYWARP_WIDTH=${width};ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endforeach()
anywarp_cuda_test(simt_halos SOURCES halos.cu FLAGS -O2 -std=c++17)
add_test(NAME simt_halos.tuned COMMAND ${PROJECT_BINARY_DIR}/tests/simt_halos)
set_tests_properties(simt_halos.tuned PROPERTIES TIMEOUT 300 ENVIRONMENT
  "ANYWARP_DEVICE=cpu;ANYWARP_TIER=tuned;ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
anywarp_cuda_test(simt_short_floats SOURCES short_floats.cu FLAGS -O2 -arch=sm_80)
anywarp_gtest(simt USES anywarp_simt)
add_test(NAME simt.verifiers_are_on COMMAND sh -c [[test "$ANYWARP_VERIFY" = 1]])
