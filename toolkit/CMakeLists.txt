# The headers are copied to the build folder, where the compiler looks for them.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*)
list(TRANSFORM headers PREPEND ${ANYWARP_INCLUDE_DIR}/ OUTPUT_VARIABLE copies)
foreach(header ${headers})
  add_custom_command(
    OUTPUT ${ANYWARP_INCLUDE_DIR}/${header}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/include/${header}
            ${ANYWARP_INCLUDE_DIR}/${header}
    DEPENDS include/${header})
endforeach()
add_custom_target(anywarp_headers ALL DEPENDS ${copies})
install(DIRECTORY include/ TYPE INCLUDE)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/math/CMakeLists.txt)
  add_subdirectory(math)
endif()
