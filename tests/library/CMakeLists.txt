set(flags --extended-lambda -I${PROJECT_SOURCE_DIR}/library -Xcompiler=-Wall,-Wextra)
foreach(library GTest::gtest_main GTest::gtest)
  list(APPEND libraries $<TARGET_FILE:${library}>)
endforeach()
get_target_property(gtest_headers GTest::gtest INTERFACE_INCLUDE_DIRECTORIES)
list(FILTER gtest_headers EXCLUDE REGEX "^/usr/include$")
list(TRANSFORM gtest_headers PREPEND -I)

foreach(part ragged tree mutex)
  anywarp_cuda_test(library_${part} SOURCES ${part}.cu FLAGS ${flags} ${gtest_headers}
    LIBRARIES ${libraries})
  anywarp_checked_test(library_${part}.check
    ${PROJECT_BINARY_DIR}/tests/library_${part} --gtest_filter=-*Large*)
endforeach()
