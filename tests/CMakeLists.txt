find_package(GTest REQUIRED)

# For GoogleTest programs that anywarp-cc builds.
set(GTEST_LIBRARY_FILES $<TARGET_FILE:GTest::gtest_main> $<TARGET_FILE:GTest::gtest>)
get_target_property(gtest_headers GTest::gtest INTERFACE_INCLUDE_DIRECTORIES)
list(FILTER gtest_headers EXCLUDE REGEX "^/usr/include$")
list(TRANSFORM gtest_headers PREPEND -I)
set(LIBRARY_TEST_FLAGS
  --extended-lambda -I${PROJECT_SOURCE_DIR}/library -Xcompiler=-Wall,-Wextra ${gtest_headers})

# Tests that require the fixture `python` may run this, which has the packages of requirements.txt.
set(TEST_PYTHON ${CMAKE_CURRENT_BINARY_DIR}/venv/bin/python)
add_test(NAME python_packages COMMAND sh -c [[python3 -m venv venv && venv/bin/pip install -qr "$0"]]
  ${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt)
set_tests_properties(python_packages PROPERTIES FIXTURES_SETUP python LABELS long)

# These take long to build or to run, so only `./dev test --long` does either. A single test of
# another suite may have the label too.
set(long_suites cccl clients examples instructions json libraries library math projects)
add_custom_target(long_tests)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  if(NOT folder IN_LIST long_suites)
    add_subdirectory(${folder})
    continue()
  endif()
  add_subdirectory(${folder} EXCLUDE_FROM_ALL)
  set_property(DIRECTORY ${folder} PROPERTY LABELS long)
  get_directory_property(programs DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  if(programs)
    add_dependencies(long_tests ${programs})
  endif()
endforeach()
