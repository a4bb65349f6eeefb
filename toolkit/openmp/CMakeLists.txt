# Host OpenMP: the header that Clang sees, and the bitcode that turns its calls into libgomp's.
configure_file(omp.h ${ANYWARP_TOOLKIT}/openmp/omp.h COPYONLY)
set(bitcode ${ANYWARP_TOOLKIT}/openmp/on_gomp.bc)
add_custom_command(OUTPUT ${bitcode} DEPENDS on_gomp.cpp omp.h VERBATIM
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -O1 -fPIC -fno-exceptions ${ANYWARP_WARNINGS}
    -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/on_gomp.cpp -o ${bitcode})
add_custom_target(anywarp_openmp ALL DEPENDS ${bitcode})
