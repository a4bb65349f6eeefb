anywarp_gtest(producers USES anywarp_producers)
