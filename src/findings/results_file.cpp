#include "findings/results_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>
#include <system_error>

namespace anywarp::findings {

ResultsFile::ResultsFile(const std::string& folder) {
  std::random_device random;
  file_ =
      std::fopen(fmt::format("{}/{:08x}{:08x}.jsonl", folder, random(), random()).c_str(), "wxe");
  if (file_ == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot write in " + folder);
  }
}

void ResultsFile::add(const Json& object) {
  // A path need not be UTF-8, and JSON must be.
  const std::string line = object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  if (std::fputs(line.c_str(), file_) < 0 || std::fflush(file_) != 0) {
    // Going on would let a run pass whose findings were lost.
    std::perror("anywarp: cannot write the results");
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace anywarp::findings
