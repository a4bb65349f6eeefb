find_package(ZLIB REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_library(anywarp_llvm INTERFACE)
target_include_directories(anywarp_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# A target with the property ANYWARP_PRIVATE_LLVM has a hidden copy, so that it can share a process
# with any other LLVM.
llvm_map_components_to_libnames(llvm_archives
  debuginfodwarf irreader linker native NVPTX orcdebugging orcjit passes)
add_library(anywarp_llvm_archives INTERFACE)
target_link_libraries(anywarp_llvm_archives INTERFACE ${llvm_archives})
target_link_options(anywarp_llvm_archives INTERFACE
  LINKER:--gc-sections LINKER:--as-needed)
target_link_libraries(anywarp_llvm INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:ANYWARP_PRIVATE_LLVM>>,anywarp_llvm_archives,LLVM>)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(anywarp_xxhash INTERFACE)
target_include_directories(anywarp_xxhash SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
