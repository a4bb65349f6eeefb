cmake_minimum_required(VERSION 3.25)
project(anywarp VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder uses only those before it.
foreach(folder abi support ptx lower simt instrument jit explain findings cpu check profile driver runtime cc report cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt)
    add_subdirectory(src/${folder})
  endif()
endforeach()
if(EXISTS ${PROJECT_SOURCE_DIR}/toolkit/CMakeLists.txt)
  add_subdirectory(toolkit)
endif()
add_subdirectory(library)
include(cmake/CudaPrograms.cmake)
include(cmake/Package.cmake)

if(ANYWARP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
