anywarp_script_tests(check)
anywarp_gtest(checker USES anywarp_check)
set_tests_properties(check.cub PROPERTIES LABELS long)
