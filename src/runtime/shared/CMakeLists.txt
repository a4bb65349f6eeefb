# The runtime as a shared library, with what only that form of it needs.
add_library(anywarp_cudart_shared SHARED
  absent_functions.cpp nvcc_programs.cpp $<TARGET_OBJECTS:anywarp_runtime>)
target_compile_options(anywarp_cudart_shared PRIVATE ${ANYWARP_WARNINGS})
target_compile_definitions(anywarp_cudart_shared PRIVATE ANYWARP_BUILDING_RUNTIME)
target_include_directories(anywarp_cudart_shared SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/toolkit/include)
target_link_libraries(anywarp_cudart_shared PRIVATE anywarp_ptx anywarp_support Threads::Threads)
target_link_options(anywarp_cudart_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../exports.map)
