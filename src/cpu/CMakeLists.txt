anywarp_library(cpu USES anywarp_jit anywarp_producers anywarp_support Threads::Threads)
anywarp_sanitize(anywarp_cpu)
target_include_directories(anywarp_cpu SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/toolkit/include)
