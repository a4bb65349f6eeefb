anywarp_library(cc USES anywarp_ptx anywarp_support)
target_include_directories(anywarp_cc SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/toolkit/include)
set_source_files_properties(installation.cpp PROPERTIES
  COMPILE_DEFINITIONS ANYWARP_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

anywarp_tool(anywarp-cc USES anywarp_cc)

add_subdirectory(plugin)
add_dependencies(anywarp-cc anywarp_plugin)
