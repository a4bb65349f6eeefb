anywarp_gtest(support USES anywarp_support)
