file(GLOB sparse_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sparse/*.cpp)
anywarp_cuda_test(libraries_sparse SOURCES ${sparse_sources} FLAGS -std=c++20 LIBRARIES -lcusparse)
anywarp_checked_test(libraries_sparse.checked ${PROJECT_BINARY_DIR}/tests/libraries_sparse 2 30)
