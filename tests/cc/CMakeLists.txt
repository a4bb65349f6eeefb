anywarp_gtest(cc USES anywarp_cc)
anywarp_script_tests(cc)
