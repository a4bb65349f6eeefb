find_package(Python3 3.11 REQUIRED)

add_executable(print_ptx_table print_table.cpp)
set_target_properties(print_ptx_table PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(print_ptx_table PRIVATE anywarp_lower)
set(table ${PROJECT_BINARY_DIR}/tests/ptx_table.json)
add_custom_command(TARGET print_ptx_table POST_BUILD COMMAND print_ptx_table > ${table})

set(python ${Python3_EXECUTABLE} -B)
add_test(NAME instructions.manual
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/manual.py ${table} --check)
if(TARGET anywarp_cpu_driver)
  set(suite ${python} ${CMAKE_CURRENT_SOURCE_DIR}/suite.py ${table})
  add_test(NAME instructions.cpu COMMAND ${suite} $<TARGET_FILE:anywarp_cpu_driver>)
  add_test(NAME instructions.flush_mode
    COMMAND ${suite} $<TARGET_FILE:anywarp_cpu_driver> --flush-mode)
  set_tests_properties(instructions.cpu instructions.flush_mode PROPERTIES TIMEOUT 900 PROCESSORS 2
    ENVIRONMENT ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
  add_test(NAME instructions.gpu COMMAND ${PROJECT_BINARY_DIR}/tests/on_gpu ${suite} libcuda.so.1)
  set_tests_properties(instructions.gpu PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT ANYWARP_DEVICE=gpu)
endif()
