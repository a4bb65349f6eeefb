file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(anywarp_nvvm ${sources}
  ../cc/plugin/for_check.cpp ../cc/plugin/header_lines.cpp)
target_include_directories(anywarp_nvvm SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/toolkit/include)
# The time is spent in LLVM.
target_compile_options(anywarp_nvvm PRIVATE ${ANYWARP_WARNINGS} -O1)
target_link_libraries(anywarp_nvvm PRIVATE anywarp_cc anywarp_llvm)
anywarp_headers_once(anywarp_nvvm)
set_target_properties(anywarp_nvvm PROPERTIES
  OUTPUT_NAME nvvm-compile RUNTIME_OUTPUT_DIRECTORY ${ANYWARP_TOOLKIT}
  ANYWARP_PRIVATE_LLVM ON  # it starts ten times sooner
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS anywarp_nvvm RUNTIME DESTINATION lib/anywarp)
