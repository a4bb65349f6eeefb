find_package(CLI11 REQUIRED)

# A program of its own, so that the other commands need not wait for its kernels to compile.
anywarp_library(json_tool USES anywarp_runtime)
anywarp_tool(anywarp-json USES anywarp_json_tool CLI11::CLI11)
anywarp_cuda_object(object anywarp-json commands.cu -O2 -I${PROJECT_SOURCE_DIR}/src
  -I${PROJECT_SOURCE_DIR}/library -Xcompiler=-fPIC,-Wall,-Wextra,-Werror)
target_sources(anywarp-json PRIVATE ${object})
# The runtime finds the CPU device's library by this path.
set_target_properties(anywarp-json PROPERTIES
  BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(anywarp-json anywarp_cpu_driver)
