foreach(part arguments devices transforms)
  anywarp_cuda_test(libraries_fft_${part} SOURCES fft/${part}.cu FLAGS -O1 LIBRARIES -lcufft)
endforeach()
anywarp_cuda_test(libraries_fft_callbacks CPU_ONLY SOURCES fft/callbacks.cu FLAGS -O1 -rdc=true
  LIBRARIES -lcufft_static)
foreach(part arguments callbacks devices transforms)
  add_dependencies(libraries_fft_${part} anywarp_cufft_cpu anywarp_cufft_front)
  anywarp_checked_test(libraries_fft_${part}.check ${PROJECT_BINARY_DIR}/tests/libraries_fft_${part})
endforeach()
set_property(TEST libraries_fft_devices.cpu libraries_fft_devices.check
  APPEND PROPERTY ENVIRONMENT ANYWARP_CPU_DEVICES=2)

add_executable(libraries_fft_plain_lines fft/plain_lines_test.cpp)
set_target_properties(libraries_fft_plain_lines PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(libraries_fft_plain_lines PRIVATE -O0)
target_link_libraries(libraries_fft_plain_lines PRIVATE GTest::gtest_main anywarp_cufft)
add_test(NAME libraries_fft_plain_lines COMMAND libraries_fft_plain_lines)
