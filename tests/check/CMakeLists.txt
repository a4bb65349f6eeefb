anywarp_script_tests(check)
anywarp_gtest(knowledge USES anywarp_check)
