// A library that was built elsewhere does not load unless every function that it names exists, even
// those that it never calls. So each function that anywarp lacks is here, and fails when called.
namespace anywarp::runtime {
namespace {
int refuse_absent(const char* name);
}  // namespace
}  // namespace anywarp::runtime

// They read no argument, so one signature serves.
// NOLINTBEGIN(*-macro-parentheses, *-identifier-naming)
#define ANYWARP_ABSENT(name)                             \
  extern "C" [[gnu::visibility("default")]] int name() { \
    return anywarp::runtime::refuse_absent(#name);       \
  }                                                      \
  static_assert(true)
// The forms that code built with per-thread default streams calls.
ANYWARP_ABSENT(cudaMemDiscardAndPrefetchBatchAsync_ptsz);
ANYWARP_ABSENT(cudaMemDiscardBatchAsync_ptsz);
ANYWARP_ABSENT(cudaMemPrefetchBatchAsync_ptsz);
ANYWARP_ABSENT(cudaMemcpy3DBatchAsync_ptsz);
ANYWARP_ABSENT(cudaSignalExternalSemaphoresAsync_ptsz);
ANYWARP_ABSENT(cudaWaitExternalSemaphoresAsync_ptsz);
#include <anywarp/absent_functions.h>
// NOLINTEND(*-macro-parentheses, *-identifier-naming)

#include "runtime/call.h"

namespace anywarp::runtime {
namespace {

int refuse_absent(const char* name) {
  complain(std::string("anywarp does not provide ") + name);
  return remember(cudaErrorNotSupported);
}

}  // namespace
}  // namespace anywarp::runtime
