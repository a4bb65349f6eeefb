find_package(CLI11 REQUIRED)

anywarp_library(cli USES anywarp_cc anywarp_report anywarp_runtime)
anywarp_tool(anywarp USES anywarp_cli CLI11::CLI11)
# The runtime finds the CPU device's library by this path.
set_target_properties(anywarp PROPERTIES BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
