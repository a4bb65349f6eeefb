anywarp_library(findings USES anywarp_support nlohmann_json::nlohmann_json)
