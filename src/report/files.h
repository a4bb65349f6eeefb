// The files that reports read and write: results, source and outputs.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace anywarp::report {

using Json = nlohmann::ordered_json;

/// Of each process, the lines of its results file. Throws cc::Error if there is no process.
std::vector<std::vector<Json>> read_results(const std::string& folder);

/// Source need not be UTF-8; what is not becomes U+FFFD.
std::string to_text(const Json& value, int indent = -1);
/// Throws cc::Error.
void write_output(const std::string& path, std::string_view bytes);

/// As support::read_source_lines, but each file is read once.
const std::vector<std::string>& source_lines(const std::string& path);

/// `void ns::f<int>(float*)` is `ns::f<int>`; a very long list of template arguments is left out.
std::string short_kernel_name(std::string_view name);

}  // namespace anywarp::report
