anywarp_library(libraries_common USES anywarp_support)
target_include_directories(anywarp_libraries_common SYSTEM PUBLIC
  ${PROJECT_SOURCE_DIR}/toolkit/include ${generated_headers} ${openblas}/include)
target_compile_definitions(anywarp_libraries_common PUBLIC ANYWARP_BUILDING_RUNTIME)
