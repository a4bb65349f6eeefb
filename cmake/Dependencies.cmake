find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_library(anywarp_llvm INTERFACE)
target_include_directories(anywarp_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(anywarp_llvm INTERFACE LLVM)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(anywarp_xxhash INTERFACE)
target_include_directories(anywarp_xxhash SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
