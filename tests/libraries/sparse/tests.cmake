file(GLOB sparse_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sparse/*.cpp)
anywarp_cuda_test(libraries_sparse SOURCES ${sparse_sources} FLAGS -O1 -std=c++20 LIBRARIES -lcusparse)
anywarp_checked_test(libraries_sparse.checked ${PROJECT_BINARY_DIR}/tests/libraries_sparse 2 30)

add_test(NAME libraries_sparse.damaged COMMAND ${PROJECT_BINARY_DIR}/tests/libraries_sparse 3 20 damaged)
set_tests_properties(libraries_sparse.damaged PROPERTIES PASS_REGULAR_EXPRESSION
  "cusparseSpMV: index [0-9]+ of matA is [-0-9]+, which is not between .* 0 failures")
add_test(NAME libraries_sparse.threads COMMAND sh -ec [[
  one=$(ANYWARP_THREADS=1 "$0" 4 3 digest); many=$(ANYWARP_THREADS=5 "$0" 4 3 digest)
  test "$one" = "$many"]] ${PROJECT_BINARY_DIR}/tests/libraries_sparse)
set_tests_properties(libraries_sparse.damaged libraries_sparse.threads PROPERTIES TIMEOUT 300
  ENVIRONMENT ANYWARP_DEVICE=cpu)
