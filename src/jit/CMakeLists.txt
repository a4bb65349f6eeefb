anywarp_library(jit USES anywarp_lower anywarp_instrument anywarp_support anywarp_llvm)

# Cached machine code is only good for the compiler that made it, so its key has a hash of that
# compiler's sources.
set(compiler_sources)
foreach(folder abi ptx producers lower simt instrument jit)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*)
  list(APPEND compiler_sources ${sources})
endforeach()
set(fingerprint ${CMAKE_CURRENT_BINARY_DIR}/fingerprint.cpp)
add_custom_command(
  OUTPUT ${fingerprint}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${fingerprint} "-DSOURCES=${compiler_sources}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/Fingerprint.cmake
  DEPENDS ${compiler_sources}
  VERBATIM)
target_sources(anywarp_jit PRIVATE ${fingerprint})
set_source_files_properties(${fingerprint} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
