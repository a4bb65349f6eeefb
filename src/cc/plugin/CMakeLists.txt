# Clang loads this for device code.
add_library(anywarp_plugin MODULE plugin.cpp small_copies.cpp)
target_include_directories(anywarp_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(anywarp_plugin PRIVATE ${ANYWARP_WARNINGS} -O1)
target_link_libraries(anywarp_plugin PRIVATE anywarp_llvm)
set_target_properties(anywarp_plugin PROPERTIES
  OUTPUT_NAME device_passes LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/anywarp)
install(TARGETS anywarp_plugin LIBRARY DESTINATION lib/anywarp)
