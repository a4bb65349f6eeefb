// What build systems ask of nvcc about itself and its toolkit.
#include "cc/toolkit.h"

#include <fmt/format.h>

#include <filesystem>

#include "cc/installation.h"
#include "support/files.h"

namespace anywarp::cc {

std::string toolkit_path(std::string_view relative) {
  const std::filesystem::path toolkit = installed_path("lib/anywarp");
  return relative.empty() ? toolkit : toolkit / relative;
}

std::string toolkit_library_flag() { return "-L" + toolkit_path("lib64"); }

bool is_absent_library(const std::string& name) {
  const char* extension = name.ends_with("_static") ? "a" : "so";
  const std::string path = toolkit_path(fmt::format("lib64/lib{}.{}", name, extension));
  return support::read_file(path).value_or("").find("does not provide") != std::string::npos;
}

std::string version_text() {
  // CMake needs the second line as it is. Scripts take numbers from the fourth, or from the last.
  return "anywarp-cc " ANYWARP_VERSION
         ", which is not NVIDIA's, and stands in for\n"
         "nvcc: NVIDIA (R) Cuda compiler driver\n"
         "with the interface of\n"
         "Cuda compilation tools, release 13.0, V13.0.0\n"
         "Build cuda_13.0.r13.0/anywarp\n";
}

std::string settings_text(const Options& options) {
  return fmt::format(
      "#$ _HERE_={}\n#$ TOP={}\n#$ INCLUDES={}\n#$ LIBRARIES={}\n"
      "#$ ARCHITECTURE=-arch compute_{}\n",
      toolkit_path("bin"), toolkit_path(),
      shell_line({"-I" + toolkit_path("include"), "-I" + toolkit_path("include/cccl")}),
      shell_line({toolkit_library_flag()}), options.images.back().architecture.number);
}

}  // namespace anywarp::cc
