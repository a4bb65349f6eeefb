anywarp_script_tests(libraries)
add_test(NAME libraries.manual COMMAND sh -c [[python3 -B "$0" manual page.md && diff page.md "$1"]]
  ${PROJECT_SOURCE_DIR}/src/libraries/tables/generate.py
  ${PROJECT_SOURCE_DIR}/docs/reference/library-functions.md)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */tests.cmake)
foreach(suite ${suites})
  include(${suite})
endforeach()
