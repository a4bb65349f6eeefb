#include "producers/host_code.h"

#include <algorithm>
#include <vector>

#include "producers/cub.h"
#include "producers/mangled_name.h"

namespace anywarp::producers {
namespace {

/// C++ reserves names with two underscores, so no function of the user's starts like this.
bool is_kernel_stub(std::string_view name) { return name.starts_with("__device_stub__"); }

/// A user may have a namespace called thrust or cuda too, but not what CCCL nests in those.
bool opens_cccl(std::string_view outer, std::string_view inner) {
  if (outer == "cuda") return inner == "std" || inner.starts_with("__");
  return (outer == "thrust" || outer == "cub") && is_cccl_version(inner);
}

}  // namespace

bool is_library_host_function(std::string_view function) {
  const std::string_view outermost = outermost_name(function);
  const std::vector<std::string_view> names = leading_names(function);
  return outermost == "std" || outermost == "__gnu_cxx" || outermost == "anywarp" ||
         is_kernel_stub(outermost) || std::ranges::any_of(names, is_kernel_stub) ||
         std::ranges::adjacent_find(names, opens_cccl) != names.end();
}

}  // namespace anywarp::producers
