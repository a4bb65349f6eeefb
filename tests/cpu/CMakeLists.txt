anywarp_gtest(cpu USES anywarp_driver)
set_tests_properties(cpu PROPERTIES TIMEOUT 300
  ENVIRONMENT ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
anywarp_script_tests(cpu)
