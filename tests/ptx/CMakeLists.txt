anywarp_gtest(ptx USES anywarp_ptx)
