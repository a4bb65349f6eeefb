anywarp_library(check USES anywarp_cpu anywarp_findings)
# GCC 12's stable sorts call a function that it has itself deprecated.
target_compile_options(anywarp_check PRIVATE -Wno-deprecated-declarations)
