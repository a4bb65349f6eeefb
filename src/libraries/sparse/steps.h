// Operations that come as several functions with the same arguments.
//
// Each is written once, as a function that checks the arguments and gives the body. The tables then
// name execute<spmv> for cusparseSpMV, measure<spmv> for its _bufferSize, and so on.
#pragma once

#include "libraries/sparse/pattern.h"

namespace anywarp::sparse {

using Body = std::function<void(Work&)>;

template <auto kOperation, class... Arguments>
void execute(cusparseHandle_t handle, Arguments... arguments) {
  const Handle& own = handle_of(handle);
  run(own, kOperation(own, arguments...));
}

/// A _preprocess function is a hint, and no body here would gain from it.
template <auto kOperation, class... Arguments>
void only_check(cusparseHandle_t handle, Arguments... arguments) {
  kOperation(handle_of(handle), arguments...);
}

template <auto kOperation, class... Arguments>
void measure(cusparseHandle_t handle, Arguments... arguments) {
  only_check<kOperation>(handle, arguments...);
  workspace_size(handle, arguments...);
}

}  // namespace anywarp::sparse
