# CPack reads this to add the libraries that our programs need. Its own search examines each header
# too, which takes a minute.
set(work ${CPACK_ANYWARP_BUILD}/shlibdeps)
file(WRITE ${work}/debian/control "")
file(GLOB binaries ${CPACK_ANYWARP_BUILD}/bin/* ${CPACK_ANYWARP_BUILD}/lib/*.so
     ${CPACK_ANYWARP_BUILD}/lib/anywarp/*.so)
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0 ${binaries}
  WORKING_DIRECTORY ${work} OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "shlibs:Depends=" ", " libraries "${libraries}")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${libraries}")
