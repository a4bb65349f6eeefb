#include "libraries/sparse/pivots.h"

#include "libraries/sparse/pattern.h"

namespace anywarp::sparse {

cusparseStatus_t zero_pivot_of(const Handle& handle, const PivotInfo& info, int* position) {
  require(position != nullptr);
  int found = -1;
  run_and_wait(handle, [&](Work& work) {
    if (handle.has_device_scalars()) work.writes(libraries::vector_of(position, 1), "position");
    *position = found = *info.zero_pivot;
  });
  return found < 0 ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_ZERO_PIVOT;
}

void require_policy(cusparseSolvePolicy_t policy) {
  require_among(policy, CUSPARSE_SOLVE_POLICY_NO_LEVEL, CUSPARSE_SOLVE_POLICY_USE_LEVEL);
}

}  // namespace anywarp::sparse
