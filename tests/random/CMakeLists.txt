file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(random_kernels ${sources})
set_target_properties(random_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
anywarp_headers_once(random_kernels)
target_compile_options(random_kernels PRIVATE -O0 ${ANYWARP_WARNINGS})
target_link_libraries(random_kernels PRIVATE fmt::fmt-header-only anywarp_xxhash ${CMAKE_DL_LIBS})
# It needs nothing beside it, so it can be copied to a machine that has a GPU.
target_link_options(random_kernels PRIVATE -static-libstdc++ -static-libgcc)

set(driver $<TARGET_FILE:anywarp_cpu_driver>)
set(answers ${CMAKE_CURRENT_SOURCE_DIR}/answers.txt)
file(GLOB cases CONFIGURE_DEPENDS cases/*.ptx)
add_test(NAME random.answers COMMAND random_kernels replay ${driver} ${answers} 200)
add_test(NAME random.widths COMMAND random_kernels compare ${driver} 2500 50)
add_test(NAME random.tiled COMMAND random_kernels compare ${driver} 1000000 100)
add_test(NAME random.indices COMMAND random_kernels compare ${driver} 2000000 84)
add_test(NAME random.cases COMMAND random_kernels check ${driver} ${cases})
add_test(NAME random.gpu COMMAND ${PROJECT_BINARY_DIR}/tests/on_gpu
  $<TARGET_FILE:random_kernels> replay libcuda.so.1 ${answers} 300)
set_tests_properties(random.gpu PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(random.answers random.widths random.tiled random.indices random.cases
  random.gpu PROPERTIES TIMEOUT 900)
set_tests_properties(random.tiled PROPERTIES LABELS long)
