# libmath.bc: the device math library, which anywarp-cc links into every module. See docs/reference/math.md.
file(GLOB ocml_folders /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode)
find_file(ANYWARP_OCML ocml.bc NO_CMAKE_FIND_ROOT_PATH
  PATHS ${CMAKE_PREFIX_PATH} ${LLVM_INSTALL_PREFIX} /usr /opt/rocm ${ocml_folders}
  PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode
  DOC "ocml.bc, from the package rocm-device-libs")
if(NOT ANYWARP_OCML)
  message(FATAL_ERROR "ocml.bc is missing: install rocm-device-libs, or set ANYWARP_OCML")
endif()

set(tools ${LLVM_TOOLS_BINARY_DIR})
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.h)
set(parts)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${source} ${headers} VERBATIM
    COMMAND ${tools}/clang++ --target=nvptx64-nvidia-cuda -march=sm_50 -std=c++20 -nogpulib
      -fno-exceptions -fno-convergent-functions -fno-math-errno
      -ffp-contract=off -O2 -Xclang -disable-llvm-passes
      ${ANYWARP_WARNINGS} -Wno-unknown-cuda-version -Wno-return-type-c-linkage
      -emit-llvm -c ${source} -o ${name}.bc)
  list(APPEND parts ${name}.bc)
endforeach()

set(library ${PROJECT_BINARY_DIR}/lib/anywarp/libmath.bc)
add_custom_command(OUTPUT ${library} DEPENDS ${parts} ${ANYWARP_OCML} link.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DTOOLS=${tools} -DOCML=${ANYWARP_OCML} "-DPARTS=${parts}"
    -DOUTPUT=${library} -P ${CMAKE_CURRENT_SOURCE_DIR}/link.cmake)
add_custom_target(anywarp_libmath ALL DEPENDS ${library})
install(FILES ${library} DESTINATION lib/anywarp)
