set(ANYWARP_WARNINGS -Wall -Wextra -Werror -Wno-missing-designated-field-initializers)

# anywarp_headers_once(TARGET [HEADER...]): saves parsing the same headers for each of its sources.
function(anywarp_headers_once target)
  if(ANYWARP_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  elseif(ARGN)
    target_precompile_headers(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# anywarp_library(NAME [USES target...]): the sources in this folder and below it as the static
# library anywarp_NAME. A subfolder with a CMakeLists.txt of its own is left out.
function(anywarp_library name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB separate RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list_file ${separate})
    cmake_path(GET list_file PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  list(FILTER sources EXCLUDE REGEX "^main\\.cpp$")
  add_library(anywarp_${name} STATIC ${sources})
  target_include_directories(anywarp_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(anywarp_${name} PRIVATE ${ANYWARP_WARNINGS})
  target_link_libraries(anywarp_${name} PUBLIC fmt::fmt-header-only ${ARG_USES})
  if(anywarp_llvm IN_LIST ARG_USES)
    set(heavy_headers
      <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/PassManager.h>
      <llvm/Analysis/LoopInfo.h> <fmt/format.h>)
  endif()
  anywarp_headers_once(anywarp_${name} ${heavy_headers})
endfunction()

# anywarp_tool(NAME [USES target...]): this folder's main.cpp as the installed program NAME.
function(anywarp_tool name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  add_executable(${name} main.cpp)
  target_compile_options(${name} PRIVATE ${ANYWARP_WARNINGS})
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  install(TARGETS ${name})
endfunction()

# anywarp_gtest(NAME [USES target...]): this folder's *_test.cpp files as the program NAME_test.
function(anywarp_gtest name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main GTest::gmock ${ARG_USES})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# anywarp_script_tests(NAME): this folder's SCRIPT.sh files as the tests NAME.SCRIPT.
function(anywarp_script_tests name)
  file(GLOB scripts CONFIGURE_DEPENDS *.sh)
  foreach(script ${scripts})
    cmake_path(GET script STEM stem)
    add_test(NAME ${name}.${stem} COMMAND bash ${script})
    set_tests_properties(${name}.${stem} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
  endforeach()
endfunction()

set(ANYWARP_SANITIZE "" CACHE STRING
    "Sanitizers for the runtime, the CPU device and their tests: address,undefined or thread")
option(ANYWARP_SANITIZE_EVERYTHING "Sanitize all C++ code; then only the unit tests can run" OFF)
if(ANYWARP_SANITIZE)
  # Programs pass numbers that an enumeration lacks, and get an error code for it.
  set(ANYWARP_SANITIZE_FLAGS
      -g -fsanitize=${ANYWARP_SANITIZE} -fno-sanitize=enum,function,vptr -fno-sanitize-recover=all)
endif()
if(ANYWARP_SANITIZE_EVERYTHING)
  add_compile_options(${ANYWARP_SANITIZE_FLAGS} -gline-tables-only)
  add_link_options(${ANYWARP_SANITIZE_FLAGS})
  set(ANYWARP_SANITIZE_FLAGS)
endif()

# anywarp_sanitize(TARGET): builds it, and links what uses it, as ANYWARP_SANITIZE says.
function(anywarp_sanitize target)
  target_compile_options(${target} PUBLIC ${ANYWARP_SANITIZE_FLAGS})
  target_link_options(${target} PUBLIC ${ANYWARP_SANITIZE_FLAGS})
endfunction()
