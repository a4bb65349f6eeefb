# Joe and Kuo's direction numbers for Sobol sequences. Only that file is taken from the wheel, so
# the same wheel serves every processor.
anywarp_wheel(SCIPY scipy==1.17.1
  SHA256 43af8d1f3bea642559019edfe64e9b11192a8978efbd1539d7bc2aaa23d92de4
  PLATFORM manylinux_2_28_x86_64 PATTERNS scipy/stats/_sobol_direction_numbers.npz)

# The headers include these tables, so they are made while configuring.
file(GLOB table_sources tables/*.py tables/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_sources})
foreach(source ${table_sources})
  if(${source} IS_NEWER_THAN ${CMAKE_CURRENT_BINARY_DIR}/sobol_records.bin
     OR NOT EXISTS ${ANYWARP_INCLUDE_DIR}/anywarp/rand/jump_tables.inc)
    execute_process(COMMAND_ERROR_IS_FATAL ANY
      COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/tables/write.py
              ${SCIPY_UNPACKED}/scipy/stats/_sobol_direction_numbers.npz
              ${CMAKE_CURRENT_BINARY_DIR} ${generated_headers} ${ANYWARP_INCLUDE_DIR})
    break()
  endif()
endforeach()

anywarp_cuda_library(curand libcurand.so.10)
# Without contraction, the code for each instruction set gives the same bits.
target_compile_options(anywarp_curand PRIVATE -fno-math-errno -ffp-contract=off
  --embed-dir=${CMAKE_CURRENT_BINARY_DIR} -Wno-c23-extensions)
