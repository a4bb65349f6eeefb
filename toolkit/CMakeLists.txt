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

# Each of the toolkit's headers that anywarp lacks gets a stand-in that says so. Without one, the
# compiler could find NVIDIA's own in a system folder.
file(STRINGS absent_headers.txt absent_headers)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS absent_headers.txt)
foreach(header ${absent_headers})
  if(NOT header IN_LIST headers)
    # Compilers go on after an #error, and would bury it under others.
    file(CONFIGURE OUTPUT ${ANYWARP_INCLUDE_DIR}/${header}
         CONTENT "#error \"anywarp does not provide <${header}>\"\n#include <absent/${header}>\n")
  endif()
endforeach()

include(Cccl.cmake)
include(Layout.cmake)
foreach(part bin include lib nvvm openmp python run)
  install(DIRECTORY ${ANYWARP_TOOLKIT}/${part} DESTINATION lib/anywarp)
endforeach()
install(FILES ${ANYWARP_TOOLKIT}/lib64 DESTINATION lib/anywarp)

add_subdirectory(math)
add_subdirectory(openmp)
