// CUB, the part of CCCL that has the algorithms for a block. It reads ahead in its tiles of shared
// memory, and drops what it finds past their ends.
//
// CUB's functions are known by their namespace. Anyone may open a namespace called cub, but CUB
// keeps its own code in an inline namespace within it, as in cub::CUB_300001_SM_800::BlockScan.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "producers/mangled_name.h"

namespace anywarp::producers {

/// CCCL's releases spell their inline namespace as CUB_300001_SM_800, THRUST_300001_SM_800_NS or
/// _V_300103_SM_800.
inline bool is_cccl_version(std::string_view name) {
  constexpr std::size_t kDigits = 6;
  if (!name.starts_with("CUB_") && !name.starts_with("THRUST_") && !name.starts_with("_V_"))
    return false;
  name.remove_prefix(name.find('_', 1) + 1);
  return name.find_first_not_of("0123456789") == kDigits && name[kDigits] == '_';
}

/// Tells CUB's functions from the others of one translation unit, by their mangled names.
class CubFunctions {
 public:
  /// Takes each function of the unit before any is judged. A build may turn the inline namespace
  /// off, and then the template that wraps all of CUB's shared memory shows that cub is CUB's.
  void notice(std::string_view function) {
    lacks_version_ = lacks_version_ || name_within_cub(function) == "Uninitialized";
  }

  [[nodiscard]] bool contain(std::string_view function) const {
    const std::string_view name = name_within_cub(function);
    return lacks_version_ ? !name.empty() : is_cccl_version(name);
  }

 private:
  /// A build may wrap namespaces of its own around cub.
  static std::string_view name_within_cub(std::string_view function) {
    const std::vector<std::string_view> names = leading_names(function);
    const auto cub = std::ranges::find(names, "cub");
    return names.end() - cub < 2 ? "" : cub[1];
  }

  bool lacks_version_ = false;
};

}  // namespace anywarp::producers
