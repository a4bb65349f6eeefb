add_library(ptx_fuzz_entry OBJECT fuzz.cpp)
target_link_libraries(ptx_fuzz_entry PRIVATE anywarp_lower)
anywarp_gtest(lower USES anywarp_lower ptx_fuzz_entry)

# Built only on request, with its own instrumented copy of both folders. See docs/reference/ptx.md.
file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/ptx/*.cpp ${PROJECT_SOURCE_DIR}/src/lower/*.cpp)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
add_executable(ptx_fuzz EXCLUDE_FROM_ALL $<TARGET_OBJECTS:ptx_fuzz_entry> ${fuzzed})
set_target_properties(ptx_fuzz PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(ptx_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(ptx_fuzz PRIVATE -O1 -gline-tables-only ${sanitizers})
target_link_options(ptx_fuzz PRIVATE ${sanitizers})
target_link_libraries(ptx_fuzz PRIVATE anywarp_llvm fmt::fmt-header-only)
