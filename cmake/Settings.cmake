option(ANYWARP_TESTS "Build the tests" ON)
# Names must therefore be unique within a folder, also in anonymous namespaces.
option(ANYWARP_UNITY "Compile each folder as one file: faster from scratch, slower after an edit" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# Assertions stay on: a stop is better than a wrong answer.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# The build folder has the layout of an installed tree.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# CUDA's own names stay in this folder, where they shadow nothing of NVIDIA's.
set(ANYWARP_TOOLKIT ${PROJECT_BINARY_DIR}/lib/anywarp)
set(ANYWARP_INCLUDE_DIR ${ANYWARP_TOOLKIT}/include)

add_compile_definitions(ANYWARP_VERSION="${PROJECT_VERSION}")

set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
  ${CMAKE_CURRENT_LIST_DIR}/TestEnvironment.cmake)
