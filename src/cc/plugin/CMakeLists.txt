# Clang loads this for CUDA source, and supplies the symbols of its own that it uses.
add_library(anywarp_plugin MODULE plugin.cpp cast_alignment.cpp debug_marks.cpp dialect.cpp
  for_check.cpp header_lines.cpp managed.cpp nested_launches.cpp registration.cpp respelling.cpp small_copies.cpp)
target_include_directories(anywarp_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src)
# Clang has no sanitizer's runtime, even in a build that asks for one.
target_compile_options(anywarp_plugin PRIVATE ${ANYWARP_WARNINGS} -O1 -fno-sanitize=all)
# Clang's headers are slow to optimise, and little time is spent here.
set_source_files_properties(cast_alignment.cpp dialect.cpp PROPERTIES COMPILE_OPTIONS -O0)
anywarp_headers_once(anywarp_plugin)
target_link_libraries(anywarp_plugin PRIVATE anywarp_llvm)
set_target_properties(anywarp_plugin PROPERTIES
  OUTPUT_NAME clang_plugin LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/anywarp)
install(TARGETS anywarp_plugin LIBRARY DESTINATION lib/anywarp)
