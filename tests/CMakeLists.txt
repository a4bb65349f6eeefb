find_package(GTest REQUIRED)

if(TARGET anywarp_cudart)
  anywarp_cuda_program(on_gpu SOURCES on_gpu.cpp)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
