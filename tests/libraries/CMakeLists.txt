anywarp_script_tests(libraries)
add_test(NAME libraries.manual COMMAND sh -c [[python3 -B "$0" manual page.md && diff page.md "$1"]]
  ${PROJECT_SOURCE_DIR}/src/libraries/tables/generate.py
  ${PROJECT_SOURCE_DIR}/docs/reference/library-functions.md)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */tests.cmake)
foreach(suite ${suites})
  include(${suite})
endforeach()

anywarp_cuda_test(libraries_changes SOURCES changes.cu FLAGS -O1 LIBRARIES -lcublas -lcuda CPU_ONLY)
add_dependencies(libraries_changes anywarp_libraries)
set_property(TEST libraries_changes.cpu APPEND PROPERTY ENVIRONMENT ANYWARP_CPU_DEVICES=2)

anywarp_cuda_test(libraries_crowded SOURCES crowded.cu FLAGS -O1 LIBRARIES -lcublas CPU_ONLY)
add_dependencies(libraries_crowded anywarp_libraries)
set_property(TEST libraries_crowded.cpu APPEND PROPERTY ENVIRONMENT ANYWARP_THREADS=256)
set_tests_properties(libraries_crowded.cpu PROPERTIES FAIL_REGULAR_EXPRESSION OpenBLAS)
