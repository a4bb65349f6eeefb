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
set_tests_properties(python_packages PROPERTIES FIXTURES_SETUP python)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
