file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cu)
foreach(example ${examples})
  cmake_path(GET example STEM name)
  anywarp_cuda_test(example_${name} SOURCES ${example} FLAGS -O1)
endforeach()

# These take long to compile, so on the CPU one checked run stands for both kinds.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/library/*.cu)
foreach(example ${examples})
  cmake_path(GET example STEM name)
  anywarp_checked_test(example_${name}.check ${example})
  add_test(NAME example_${name}.gpu
    COMMAND ${PROJECT_BINARY_DIR}/tests/on_gpu $<TARGET_FILE:anywarp> run ${example})
  set_tests_properties(example_${name}.gpu PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()
