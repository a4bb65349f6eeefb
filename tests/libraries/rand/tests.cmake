foreach(api device host)
  anywarp_cuda_test(libraries_rand_${api} SOURCES rand/${api}_api.cu FLAGS -O1 LIBRARIES -lcurand)
  anywarp_checked_test(libraries_rand_${api}.check
    ${PROJECT_BINARY_DIR}/tests/libraries_rand_${api} 2 10)
endforeach()
add_test(NAME libraries.rand_headers COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/headers.sh)
set_tests_properties(libraries.rand_headers PROPERTIES
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
