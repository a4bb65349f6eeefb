# For this project's own programs.
anywarp_library(runtime USES anywarp_ptx anywarp_support Threads::Threads)
anywarp_sanitize(anywarp_runtime)
target_compile_definitions(anywarp_runtime PRIVATE ANYWARP_BUILDING_RUNTIME)
target_include_directories(anywarp_runtime SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/toolkit/include)

# The archive for users holds one object, so a program or library gets all of the runtime or none.
# Parts of two copies could otherwise meet at run time, each with its own table of kernels.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/anywarp_cudart.o)
add_custom_command(
  OUTPUT ${whole}
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -fuse-ld=lld -o ${whole}
          $<TARGET_OBJECTS:anywarp_runtime> $<TARGET_FILE:anywarp_ptx> $<TARGET_FILE:anywarp_support>
  DEPENDS anywarp_runtime anywarp_ptx anywarp_support
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(anywarp_cudart STATIC ${whole})

add_subdirectory(shared)

set_target_properties(anywarp_cudart anywarp_cudart_shared PROPERTIES
  OUTPUT_NAME anywarp_cudart
  LINKER_LANGUAGE CXX
  NO_SONAME ON
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  BUILD_RPATH $ORIGIN
  INSTALL_RPATH $ORIGIN)
install(TARGETS anywarp_cudart anywarp_cudart_shared ARCHIVE DESTINATION lib LIBRARY DESTINATION lib)
