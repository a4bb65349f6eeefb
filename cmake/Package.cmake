# What an installation holds besides the tools and the toolkit, and the Debian package.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/anywarp)
configure_file(cmake/anywarpConfig.cmake ${package}/anywarpConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/anywarpConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${package} DESTINATION lib/cmake)

install(FILES LICENSE DESTINATION share/doc/anywarp RENAME copyright)
install(FILES README.md LICENSE DESTINATION share/doc/anywarp)
install(DIRECTORY docs examples licenses DESTINATION share/doc/anywarp)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The anywarp authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA toolchain whose programs run on a GPU or on the CPU")
set(CPACK_PACKAGE_DESCRIPTION "anywarp-cc compiles unmodified CUDA C++ with no NVIDIA toolkit.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDependencies.cmake)
# What anywarp-cc runs. CMake projects link with g++.
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm}, g++, libllvm${llvm}, lld-${llvm}, llvm-${llvm}")
include(CPack)
