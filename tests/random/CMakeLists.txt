file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(random_kernels ${sources})
set_target_properties(random_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(random_kernels PRIVATE -O0 ${ANYWARP_WARNINGS})
target_link_libraries(random_kernels PRIVATE fmt::fmt-header-only anywarp_xxhash ${CMAKE_DL_LIBS})
# It needs nothing beside it, so it can be copied to a machine that has a GPU.
target_link_options(random_kernels PRIVATE -static-libstdc++ -static-libgcc)

set(driver $<TARGET_FILE:anywarp_cpu_driver>)
add_test(NAME random.widths COMMAND random_kernels compare ${driver} 0 30)
set_tests_properties(random.widths PROPERTIES TIMEOUT 600)
file(GLOB cases CONFIGURE_DEPENDS cases/*.ptx)
add_test(NAME random.cases COMMAND random_kernels check ${driver} ${cases})
