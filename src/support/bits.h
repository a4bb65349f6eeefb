// Loops over a mask, such as that of a warp's lanes.
#pragma once

#include <bit>

namespace anywarp::support {

/// Calls `visit` with the position of each bit that is set, from the lowest up.
template <class Bits, class Visit>
void for_each_bit(Bits bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

}  // namespace anywarp::support
