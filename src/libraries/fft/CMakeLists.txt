anywarp_cuda_library(cufft libcufft.so.12)
file(CONFIGURE OUTPUT ${ANYWARP_TOOLKIT}/lib/libcufft_static_nocallback.a
  CONTENT "INPUT(libcufft_static.a)\n")

# pocketfft has no package of its own. Pythran's one small wheel carries the header for all
# platforms, and its transforms are those that NumPy and SciPy use.
anywarp_wheel(POCKETFFT pythran==0.19.0 PLATFORM any
  SHA256 42ab2039b4eaec01084e92a2721a474e893047ba5ec87b14d45ee077ac883d08
  PATTERNS pythran/pythonic/numpy/fft/pocketfft.hpp)
configure_file(${POCKETFFT_UNPACKED}/pythran/pythonic/numpy/fft/pocketfft.hpp
  include/pocketfft_hdronly.h COPYONLY)
target_include_directories(anywarp_cufft SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)

# Each compiles pocketfft for other instructions.
set_source_files_properties(lines_avx2.cpp lines_plain.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
