anywarp_library(ptx USES anywarp_support)

# The runtime, which is linked into users' programs, needs these and should not get the parser too.
set_source_files_properties(lexer.cpp migration.cpp module.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
