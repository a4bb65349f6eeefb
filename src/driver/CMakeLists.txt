anywarp_library(driver USES anywarp_check anywarp_profile anywarp_cpu anywarp_explain)
anywarp_sanitize(anywarp_driver)

add_library(anywarp_cpu_driver SHARED main.cpp)
target_sources(anywarp_cpu_driver PRIVATE $<TARGET_OBJECTS:anywarp_driver>)
target_link_libraries(anywarp_cpu_driver PRIVATE anywarp_check anywarp_profile anywarp_cpu anywarp_explain)
target_link_options(anywarp_cpu_driver PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic
  LINKER:-z,nodelete)
set_target_properties(anywarp_cpu_driver PROPERTIES
  OUTPUT_NAME anywarp_cpu
  ANYWARP_PRIVATE_LLVM ON
  LINKER_LANGUAGE CXX
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS anywarp_cpu_driver LIBRARY DESTINATION lib)
