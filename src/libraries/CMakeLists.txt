# cuBLAS and its kin. docs/internals/libraries.md says how the parts fit together.
set(generated_headers ${CMAKE_CURRENT_BINARY_DIR}/include)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/tables)
file(GLOB generator_sources ${generator}/*.py)
add_custom_target(anywarp_libraries)

# OpenBLAS, as NumPy and SciPy build it: recent enough to know today's CPUs, safe to call from many
# threads, and with no Fortran runtime. Debian's serial build is neither of the first two.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(openblas_sha256 af9132d200ce89868e09c15d73ec941f85fab6dca44e533b1be1c2248e139558)
else()
  set(openblas_sha256 b4001180d73ecec8b787857ed6116286ea6b078f51bb5ea1812c3009376a4981)
endif()
anywarp_wheel(OPENBLAS scipy-openblas32==0.3.34.481.8 SHA256 ${openblas_sha256}
  PLATFORM manylinux_2_28_${CMAKE_SYSTEM_PROCESSOR} PATTERNS scipy_openblas32)
set(openblas ${OPENBLAS_UNPACKED}/scipy_openblas32)
configure_file(${openblas}/lib/libscipy_openblas.so ${ANYWARP_TOOLKIT}/openblas.so COPYONLY)
install(FILES ${ANYWARP_TOOLKIT}/openblas.so DESTINATION lib/anywarp)

# anywarp_cuda_library(NAME SONAME [USES target...]): from this folder's tables and sources,
#  - anywarp_NAME, the code as a static library;
#  - anywarp_NAME_cpu, the library that the CPU device has under NVIDIA's name;
#  - anywarp_NAME_front, which is what -lNAME links, and passes each call to ours or NVIDIA's.
function(anywarp_cuda_library name soname)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB tables CONFIGURE_DEPENDS *.api)
  # The headers must be there for the first compile of anything, so this runs while configuring.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables} ${generator_sources})
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND python3 -B ${generator}/generate.py code ${CMAKE_CURRENT_SOURCE_DIR}
            ${CMAKE_CURRENT_BINARY_DIR} ${generated_headers} ${ANYWARP_INCLUDE_DIR})

  anywarp_library(${name} USES anywarp_libraries_common ${ARG_USES})

  add_library(anywarp_${name}_cpu SHARED ${CMAKE_CURRENT_BINARY_DIR}/entries.cpp)
  target_link_libraries(anywarp_${name}_cpu PRIVATE anywarp_${name} anywarp_cpu_driver)
  target_link_options(anywarp_${name}_cpu PRIVATE LINKER:-soname,${soname} LINKER:-Bsymbolic
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map LINKER:-z,nodelete
    LINKER:-z,defs LINKER:--gc-sections)
  set_target_properties(anywarp_${name}_cpu PROPERTIES
    OUTPUT_NAME ${soname} PREFIX "" SUFFIX "" NO_SONAME ON LINK_DEPENDS_NO_SHARED ON
    LIBRARY_OUTPUT_DIRECTORY ${ANYWARP_TOOLKIT}/run/cpu
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../../..)
  file(MAKE_DIRECTORY ${ANYWARP_TOOLKIT}/run/cpu ${ANYWARP_TOOLKIT}/lib)
  file(CREATE_LINK ${soname} ${ANYWARP_TOOLKIT}/run/cpu/lib${name}.so SYMBOLIC)

  add_library(anywarp_${name}_front STATIC ${CMAKE_CURRENT_BINARY_DIR}/front.cpp)
  target_include_directories(anywarp_${name}_front PRIVATE
    $<TARGET_PROPERTY:anywarp_libraries_common,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(anywarp_${name}_front PRIVATE -ffunction-sections -fdata-sections)
  set_target_properties(anywarp_${name}_front PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${ANYWARP_TOOLKIT}/lib)
  # Linker scripts. A program then needs no file of anywarp's to run on a GPU.
  foreach(file lib${name}.so lib${name}_static.a)
    if(IS_SYMLINK ${ANYWARP_TOOLKIT}/lib/${file})
      file(REMOVE ${ANYWARP_TOOLKIT}/lib/${file})
    endif()
    file(CONFIGURE OUTPUT ${ANYWARP_TOOLKIT}/lib/${file}
      CONTENT "INPUT(libanywarp_${name}_front.a libcudart_static.a AS_NEEDED(-lstdc++ -lm))\n")
  endforeach()
  add_dependencies(anywarp_libraries anywarp_${name}_cpu anywarp_${name}_front)
endfunction()

# Each uses only those before it.
foreach(folder common blas blaslt rand fft sparse solver nccl)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
