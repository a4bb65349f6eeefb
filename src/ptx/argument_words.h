// Where pointers may lie among a kernel's arguments. PTX has no types that would say.
#pragma once

#include <cstdint>
#include <vector>

#include "ptx/layout.h"

namespace anywarp::ptx {

/// Eight aligned bytes of the parameters that the kernel may read as one value.
struct ArgumentWord {
  std::uint32_t offset = 0;
  bool is_surely_pointer = false;  ///< the kernel converts it to another state space

  bool operator==(const ArgumentWord&) const = default;
};

/// In ascending order.
std::vector<ArgumentWord> argument_words(const Function& kernel, const KernelLayout& layout);

}  // namespace anywarp::ptx
