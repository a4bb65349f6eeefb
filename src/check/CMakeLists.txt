anywarp_library(check USES anywarp_cpu anywarp_findings)
