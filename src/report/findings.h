// Findings as the user sees them: from all processes, grouped by source line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/files.h"

namespace anywarp::report {

struct Location {
  bool is_culprit = false;
  std::string label;
  std::string file;  ///< empty if unknown
  unsigned line = 0;
  unsigned column = 0;
  std::string function;  ///< of host code that has no line
};

struct Finding {
  std::string kind, kernel, message, advice;
  unsigned reach = 0;  ///< see findings::Finding
  bool is_note = false;
  std::uint64_t count = 1;
  std::vector<Location> locations;  ///< culprits first
};

std::vector<Finding> gather_findings(const std::string& folder);

std::string as_text(const Finding& finding);
Json as_json(const Finding& finding);
/// A finding with no source line is placed in the file `program`.
Json as_sarif(const std::vector<Finding>& findings, const std::string& program);

}  // namespace anywarp::report
