anywarp_library(report USES anywarp_cc anywarp_producers nlohmann_json::nlohmann_json)
# Its templates are slow to optimise, and little time is spent here.
target_compile_options(anywarp_report PRIVATE -O0)
# GCC 12's stable sorts call a function that it has itself deprecated.
target_compile_options(anywarp_report PRIVATE -Wno-deprecated-declarations)
anywarp_headers_once(anywarp_report <fmt/format.h> <nlohmann/json.hpp>)

configure_file(profile.html ${PROJECT_BINARY_DIR}/lib/anywarp/profile.html COPYONLY)
install(FILES profile.html DESTINATION lib/anywarp)
