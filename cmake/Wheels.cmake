# anywarp_wheel(NAME PACKAGE==VERSION SHA256 hash PLATFORM tag PATTERNS path...): downloads a wheel
# with pip, or takes the copy that ANYWARP_NAME_WHEEL names, and unpacks those paths. It sets
# NAME_UNPACKED to their folder, and NAME_IS_NEW unless an earlier run had done all that.
function(anywarp_wheel name package)
  cmake_parse_arguments(ARG "" "SHA256;PLATFORM" "PATTERNS" ${ARGN})
  set(ANYWARP_${name}_WHEEL "" CACHE FILEPATH "A copy of the wheel ${package}, to build offline")
  string(TOLOWER ${name} folder)
  set(unpacked ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  set(${name}_UNPACKED ${unpacked} PARENT_SCOPE)
  if(EXISTS ${unpacked}/${ARG_SHA256})
    return()
  endif()
  file(REMOVE_RECURSE ${unpacked})
  set(wheel ${ANYWARP_${name}_WHEEL})
  if(NOT wheel)
    execute_process(
      COMMAND python3 -m pip download --quiet --disable-pip-version-check --no-deps
              --only-binary=:all: --platform ${ARG_PLATFORM} --python-version 3.11
              --dest ${unpacked} ${package}
      RESULT_VARIABLE failure)
    if(failure)
      message(FATAL_ERROR "pip cannot download ${package}; name a copy in ANYWARP_${name}_WHEEL")
    endif()
    file(GLOB wheel ${unpacked}/*.whl)
  endif()
  file(SHA256 ${wheel} found)
  if(NOT found STREQUAL ARG_SHA256)
    message(FATAL_ERROR "${wheel} is not ${package}: its SHA-256 is ${found}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${unpacked} PATTERNS ${ARG_PATTERNS})
  file(TOUCH ${unpacked}/${ARG_SHA256})
  set(${name}_IS_NEW ON PARENT_SCOPE)
endfunction()
