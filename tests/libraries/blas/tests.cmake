file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
anywarp_cuda_test(libraries_blas SOURCES ${sources} FLAGS -std=c++17 -O1 LIBRARIES -lcublas)
anywarp_cuda_test(libraries_blas_old_api SOURCES blas/old_api.c LIBRARIES -lcublas)
add_dependencies(libraries_blas anywarp_libraries)
add_dependencies(libraries_blas_old_api anywarp_libraries)

set(program ${PROJECT_BINARY_DIR}/tests/libraries_blas)
anywarp_checked_test(libraries_blas.check ${program} 10000 1000)
add_test(NAME libraries_blas.threads COMMAND sh -ec
  [[one=$(ANYWARP_THREADS=1 "$0" 20000 800) && test "$one" = "$(ANYWARP_THREADS=5 "$0" 20000 800)"]]
  ${program})
set_tests_properties(libraries_blas.threads PROPERTIES ENVIRONMENT ANYWARP_DEVICE=cpu)
