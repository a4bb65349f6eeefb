// The older API's "info" objects, which tell of the first zero on a diagonal.
#pragma once

#include <atomic>
#include <optional>

#include "libraries/sparse/numbers.h"
#include "libraries/sparse/objects.h"

namespace anywarp::sparse {

struct PivotInfo {
  /// A pivot no larger than the tolerance is replaced by the value.
  struct Boost {
    Factor tolerance;
    Factor value;
  };

  /// For a body. The row counts from 0, and is -1 for none.
  void report(int row, int base) const { *zero_pivot = row < 0 ? row : row + base; }

  std::shared_ptr<std::atomic<int>> zero_pivot = std::make_shared<std::atomic<int>>(-1);
  std::optional<Boost> boost;
};

template <class Tag>
using PivotInfos = Objects<Tag, PivotInfo>;

template <class Tag>
void create_info(Tag** info) {
  PivotInfos<Tag>::create(info);
}

template <class Tag>
void destroy_info(Tag* info) {
  PivotInfos<Tag>::destroy(info);
}

/// It waits for the stream.
cusparseStatus_t zero_pivot_of(const Handle& handle, const PivotInfo& info, int* position);

template <class Tag>
cusparseStatus_t zero_pivot(cusparseHandle_t handle, Tag* info, int* position) {
  return zero_pivot_of(handle_of(handle), PivotInfos<Tag>::find(info), position);
}

void require_policy(cusparseSolvePolicy_t policy);

}  // namespace anywarp::sparse
