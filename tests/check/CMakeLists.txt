anywarp_script_tests(check)
anywarp_gtest(journal USES anywarp_check)
anywarp_gtest(knowledge USES anywarp_check)
set_tests_properties(check.cub PROPERTIES LABELS long)
