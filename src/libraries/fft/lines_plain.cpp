#include "libraries/fft/vector_lines.h"

namespace anywarp::fft {

std::unique_ptr<LineTransform> plan_plain_lines(const LineKind& kind) {
  return plan_vector_lines<16>(kind);
}

}  // namespace anywarp::fft
