// LLVM's code generator for PTX, which both Clang and nvcc use.
#pragma once

#include <string_view>

namespace anywarp::producers::nvptx {

/// It packs all the local arrays of a function into one variable, which has this name and a number.
inline bool is_whole_frame(std::string_view local_variable) {
  constexpr std::string_view kName = "__local_depot";
  return local_variable.starts_with(kName) && local_variable.size() > kName.size() &&
         local_variable.find_first_not_of("0123456789", kName.size()) == std::string_view::npos;
}

}  // namespace anywarp::producers::nvptx
