anywarp_cuda_test(compilers CPU_ONLY SOURCES compilers.cpp
  FLAGS ${LIBRARY_TEST_FLAGS} -lnvrtc -lnvvm -lnvJitLink LIBRARIES ${GTEST_LIBRARY_FILES})

anywarp_script_tests(clients)
set_tests_properties(clients.numba clients.pycuda PROPERTIES
  FIXTURES_REQUIRED python ENVIRONMENT TEST_PYTHON=${TEST_PYTHON})
set_tests_properties(clients.pycuda PROPERTIES TIMEOUT 600 COST 100)
