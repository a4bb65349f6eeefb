anywarp_library(rtc USES anywarp_cc anywarp_producers)
target_include_directories(anywarp_rtc SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/toolkit/include)
target_compile_definitions(anywarp_rtc PRIVATE ANYWARP_LLVM_MAJOR=${LLVM_VERSION_MAJOR})

# One library answers to the names of NVRTC, libNVVM and nvJitLink; see toolkit/Layout.cmake.
add_library(anywarp_rtc_shared SHARED $<TARGET_OBJECTS:anywarp_rtc>)
target_link_libraries(anywarp_rtc_shared PRIVATE anywarp_cc anywarp_producers)
target_link_options(anywarp_rtc_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(anywarp_rtc_shared PROPERTIES
  OUTPUT_NAME anywarp_rtc LINKER_LANGUAGE CXX NO_SONAME ON)
install(TARGETS anywarp_rtc_shared LIBRARY DESTINATION lib)
