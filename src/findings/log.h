// One process's findings, as lines of its results file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "findings/finding.h"
#include "findings/results_file.h"

namespace anywarp::findings {

class Log {
 public:
  explicit Log(const std::string& folder) : file_(folder) {}

  /// With a count of 1. Gives the finding's number.
  std::size_t add(const Finding& finding);
  /// A count of 0 withdraws it.
  void set_count(std::size_t number, std::uint64_t count);

 private:
  ResultsFile file_;
  std::size_t added_ = 0;
};

}  // namespace anywarp::findings
