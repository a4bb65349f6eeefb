// What `anywarp check` and `anywarp profile` say, once the program has ended.
#pragma once

#include <string>
#include <vector>

namespace anywarp::report {

/// Findings that the user has chosen not to hear of.
struct Suppression {
  std::string kind;     ///< or "*"
  std::string pattern;  ///< for a kernel's name, a file or a file:line
};

/// Throws cc::Error.
std::vector<Suppression> read_suppressions(const std::string& path);

/// Each is empty if it is not wanted.
struct Outputs {
  std::string json, sarif, html;
};

// These read the results that each process has left in `folder`, print to standard error and write
// the outputs. They throw cc::Error, also if no process has left any.

/// Whether there is a finding. `program` is the file to name for one that has no source line.
bool report_findings(const std::string& folder, const std::vector<Suppression>& suppressions,
                     const Outputs& outputs, const std::string& program);
void report_profile(const std::string& folder, const Outputs& outputs);

}  // namespace anywarp::report
