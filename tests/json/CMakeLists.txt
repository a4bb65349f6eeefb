find_package(simdjson REQUIRED)

add_library(json_reference STATIC reference.cpp)
target_link_libraries(json_reference PRIVATE simdjson::simdjson)
target_compile_options(json_reference PRIVATE -O0)

anywarp_cuda_test(json_parser SOURCES parser.cu FLAGS ${LIBRARY_TEST_FLAGS}
  LIBRARIES $<TARGET_FILE:json_reference> $<TARGET_LINKER_FILE:simdjson::simdjson>
            ${GTEST_LIBRARY_FILES})
add_dependencies(json_parser json_reference)
anywarp_checked_test(json_parser.check
  env ANYWARP_TEST_ROUNDS=-30 ${PROJECT_BINARY_DIR}/tests/json_parser)

anywarp_cuda_program(json_columns.so SOURCES columns.cu
  FLAGS -shared -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR}/library)
add_test(NAME json_columns COMMAND ${TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/columns.py
  ${PROJECT_BINARY_DIR}/tests/json_columns.so)
set_tests_properties(json_columns PROPERTIES FIXTURES_REQUIRED python
  ENVIRONMENT ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)

anywarp_script_tests(json)
