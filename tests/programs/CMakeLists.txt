# Whole programs, built as a user would build them. run.py says what each folder's must do.
function(program_test name expectation source)
  add_test(NAME ${name}
    COMMAND ${ARGN} python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${expectation} ${source})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin)
  if(ARGN)
    set(device gpu)
  else()
    set(device cpu)
  endif()
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "ANYWARP_DEVICE=${device};ANYWARP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS */*.cu)
foreach(source ${sources})
  cmake_path(GET source STEM stem)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set(name programs.${folder}.${stem})
  if(folder STREQUAL "bugs")
    program_test(${name} has_bug ${source})
  elseif(folder STREQUAL "counters")
    program_test(${name} counts ${source})
  else()
    program_test(${name}.cpu passes ${source})
    program_test(${name}.gpu passes ${source} ${PROJECT_BINARY_DIR}/tests/on_gpu)
  endif()
  # These synchronise in ways that a checker could easily take for races.
  if(folder STREQUAL "threads")
    program_test(${name}.check is_clean ${source})
  endif()
endforeach()
