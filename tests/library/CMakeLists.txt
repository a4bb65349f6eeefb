foreach(part ragged tree mutex)
  anywarp_cuda_test(library_${part} SOURCES ${part}.cu FLAGS ${LIBRARY_TEST_FLAGS}
    LIBRARIES ${GTEST_LIBRARY_FILES})
  anywarp_checked_test(library_${part}.check
    ${PROJECT_BINARY_DIR}/tests/library_${part} --gtest_filter=-*Large*)
endforeach()
