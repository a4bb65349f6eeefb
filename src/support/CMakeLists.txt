anywarp_library(support USES anywarp_xxhash ${CMAKE_DL_LIBS})
