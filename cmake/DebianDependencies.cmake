# CPack reads this to add the system's libraries, as new as those of the build. Its own search for
# them examines each header too, which takes a minute.
execute_process(
  COMMAND dpkg-query --show [[--showformat=, ${Package} (>= ${source:Upstream-Version})]]
          libc6 libgcc-s1 libstdc++6 libzstd1 zlib1g
  OUTPUT_VARIABLE libraries COMMAND_ERROR_IS_FATAL ANY)
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${libraries}")
