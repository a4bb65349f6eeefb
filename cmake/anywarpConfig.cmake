# find_package(anywarp). See docs/guide/ci.md.
get_filename_component(_anywarp "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(anywarp_TOOLKIT_ROOT "${_anywarp}/lib/anywarp")

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${_anywarp}/bin/anywarp-cc")
  set(CUDAToolkit_ROOT "${anywarp_TOOLKIT_ROOT}")
endif()

if(NOT TARGET anywarp::cudart)
  foreach(_anywarp_tool anywarp anywarp-cc)
    add_executable(anywarp::${_anywarp_tool} IMPORTED)
    set_target_properties(anywarp::${_anywarp_tool} PROPERTIES
      IMPORTED_LOCATION "${_anywarp}/bin/${_anywarp_tool}")
  endforeach()

  add_library(anywarp::cudart SHARED IMPORTED)
  set_target_properties(anywarp::cudart PROPERTIES
    IMPORTED_LOCATION "${_anywarp}/lib/libanywarp_cudart.so" IMPORTED_NO_SONAME ON)
  add_library(anywarp::cudart_static STATIC IMPORTED)
  set_target_properties(anywarp::cudart_static PROPERTIES
    IMPORTED_LOCATION "${_anywarp}/lib/libanywarp_cudart.a"
    INTERFACE_LINK_LIBRARIES "stdc++;m;dl;pthread")
  set_property(TARGET anywarp::cudart anywarp::cudart_static PROPERTY INTERFACE_INCLUDE_DIRECTORIES
    "${anywarp_TOOLKIT_ROOT}/include" "${anywarp_TOOLKIT_ROOT}/include/cccl")

  add_library(anywarp::library INTERFACE IMPORTED)
  set_target_properties(anywarp::library PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_anywarp}/include"
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>")
endif()
unset(_anywarp)
