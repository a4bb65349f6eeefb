# The library is only headers. They go beside the toolkit's, where anywarp-cc looks by itself, and
# also into a folder of their own, for nvcc.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} anywarp/*)
list(TRANSFORM headers PREPEND ${ANYWARP_INCLUDE_DIR}/ OUTPUT_VARIABLE copies)
foreach(header ${headers})
  add_custom_command(
    OUTPUT ${ANYWARP_INCLUDE_DIR}/${header}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${header}
            ${ANYWARP_INCLUDE_DIR}/${header}
    DEPENDS ${header})
endforeach()
add_custom_target(anywarp_library_headers ALL DEPENDS ${copies})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/anywarp ${PROJECT_BINARY_DIR}/include/anywarp SYMBOLIC)
install(DIRECTORY anywarp DESTINATION include)
