#include "report/library_code.h"

#include <filesystem>

#include "cc/installation.h"
#include "producers/host_code.h"
#include "producers/mangled_name.h"
#include "support/os.h"

namespace anywarp::report {
namespace {

/// The program may have been built by an anywarp that lay elsewhere, so only the part of the path
/// within the installed tree is compared with ours.
bool is_toolkit_header(const std::string& path) {
  const std::size_t tree_end = path.rfind("/lib/anywarp/include/");
  std::error_code ignored;
  return tree_end != std::string::npos &&
         std::filesystem::exists(cc::installed_path(path.substr(tree_end + 1)), ignored);
}

/// The runtime is usually linked into the program. Its shared form exports exactly the API's names.
bool is_api_function(const std::string& name) {
  static void* const runtime = [] {
    std::string ignored;
    return os::load_library(cc::installed_path("lib/libanywarp_cudart.so").c_str(), ignored);
  }();
  if (runtime == nullptr) return false;
  // The search also covers the libraries that the runtime depends on.
  const void* function = os::find_symbol(runtime, name.c_str());
  return function != nullptr &&
         os::image_of(function) == os::image_of(os::find_symbol(runtime, "cudaMalloc"));
}

}  // namespace

bool is_library_file(const std::string& path) {
  const std::string normal = std::filesystem::path(path).lexically_normal();
  return normal.starts_with("/usr/include/") || normal.starts_with("/usr/lib/") ||
         is_toolkit_header(normal) || normal.find("/anywarp/run/cpu/") != std::string::npos;
}

bool is_library_function(const std::string& function) {
  // The lambdas in the API's functions are named after those. So are all of its templates that
  // allocate, copy or launch, but for one.
  const std::string name(producers::outermost_name(function));
  return producers::is_library_host_function(function) || is_api_function(name) ||
         name == "cudaLaunchKernelEx";
}

}  // namespace anywarp::report
