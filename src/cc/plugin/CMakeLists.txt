# Clang loads this, and supplies the symbols of its own that it uses. The files in front/ act on
# CUDA source as it is parsed, and those here on LLVM's IR.
file(GLOB front_sources CONFIGURE_DEPENDS front/*.cpp)
file(GLOB pass_sources CONFIGURE_DEPENDS *.cpp)
add_library(anywarp_plugin_front OBJECT ${front_sources})
add_library(anywarp_plugin MODULE ${pass_sources})
foreach(target anywarp_plugin_front anywarp_plugin)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Clang has no sanitizer's runtime, even in a build that asks for one.
  target_compile_options(${target} PRIVATE ${ANYWARP_WARNINGS} -O1 -fno-sanitize=all)
  anywarp_headers_once(${target})
  target_link_libraries(${target} PRIVATE anywarp_llvm)
endforeach()
target_link_libraries(anywarp_plugin PRIVATE anywarp_plugin_front)
set_target_properties(anywarp_plugin PROPERTIES
  OUTPUT_NAME clang_plugin LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/anywarp)
install(TARGETS anywarp_plugin LIBRARY DESTINATION lib/anywarp)
