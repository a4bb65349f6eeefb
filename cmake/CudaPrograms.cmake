# CUDA programs built by this build's own anywarp-cc.

# All that anywarp-cc and its programs use.
set(ANYWARP_TOOLCHAIN_PARTS)
foreach(part anywarp-cc anywarp_headers anywarp_libmath anywarp_cudart anywarp_cudart_shared
        anywarp_cpu_driver anywarp_libraries anywarp_stand_ins anywarp_openmp anywarp_library_headers anywarp_nvvm
        anywarp_rtc_shared)
  if(TARGET ${part})
    list(APPEND ANYWARP_TOOLCHAIN_PARTS ${part})
  endif()
endforeach()
add_custom_target(anywarp_toolchain DEPENDS ${ANYWARP_TOOLCHAIN_PARTS})

# anywarp_cuda_object(VARIABLE TARGET SOURCE [FLAG...]): sets the variable to the object's path.
function(anywarp_cuda_object variable target source)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source FILENAME file)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${file}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND anywarp-cc -c ${ARGN} ${source} -o ${object} -MD -MF ${object}.d
    DEPENDS ${source} anywarp-cc anywarp_plugin anywarp_headers anywarp_libmath
            ${PROJECT_BINARY_DIR}/lib/anywarp/libmath.bc
    DEPFILE ${object}.d
    VERBATIM)
  set(${variable} ${object} PARENT_SCOPE)
endfunction()

# anywarp_cuda_program(NAME SOURCES file... [FLAGS flag...] [LIBRARIES file...]): the target NAME,
# which makes the program build/tests/NAME.
function(anywarp_cuda_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;FLAGS;LIBRARIES" ${ARGN})
  set(program ${PROJECT_BINARY_DIR}/tests/${name})
  set(objects)
  foreach(source ${ARG_SOURCES})
    anywarp_cuda_object(object ${name} ${source} ${ARG_FLAGS})
    list(APPEND objects ${object})
  endforeach()
  add_custom_command(
    OUTPUT ${program}
    COMMAND anywarp-cc ${ARG_FLAGS} ${objects} ${ARG_LIBRARIES} -o ${program}
    DEPENDS ${objects} anywarp_cudart
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${program})
  add_dependencies(${name} anywarp_toolchain)
endfunction()

# anywarp_cuda_test(NAME ... [ARGS word...] [CPU_ONLY]): that program
# as the tests NAME.cpu and NAME.gpu, which pass if it exits with 0. Without a GPU, the second
# shows as skipped.
function(anywarp_cuda_test name)
  cmake_parse_arguments(ARG "CPU_ONLY" "" "SOURCES;FLAGS;LIBRARIES;ARGS" ${ARGN})
  anywarp_cuda_program(${name} SOURCES ${ARG_SOURCES} FLAGS ${ARG_FLAGS} LIBRARIES ${ARG_LIBRARIES})
  set(command ${PROJECT_BINARY_DIR}/tests/${name} ${ARG_ARGS})
  add_test(NAME ${name}.cpu COMMAND ${command})
  set_tests_properties(${name}.cpu PROPERTIES TIMEOUT 300
    ENVIRONMENT "ANYWARP_DEVICE=cpu;ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
  if(NOT ARG_CPU_ONLY)
    add_test(NAME ${name}.gpu COMMAND ${PROJECT_BINARY_DIR}/tests/on_gpu ${command})
    set_tests_properties(${name}.gpu PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
      ENVIRONMENT ANYWARP_DEVICE=gpu)
  endif()
endfunction()

# anywarp_checked_test(NAME ARGUMENT...): passes if `anywarp check ARGUMENT...` does.
function(anywarp_checked_test name)
  add_test(NAME ${name} COMMAND anywarp check ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
endfunction()
