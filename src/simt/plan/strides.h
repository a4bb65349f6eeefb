// How addresses move from one iteration of a loop to the next.
#pragma once

#include "simt/plan/plan.h"

namespace anywarp::simt {

/// The loop ends by a counter that differs from lane to lane in a known pattern.
bool counts_by_thread(const llvm::Loop& loop, const Plan& plan);

/// A grid-stride loop or the like: the gangs of a block read or write neighbouring global memory,
/// and then all jump ahead. One gang at a time would use a cache line or two of each page.
bool sweeps_memory(const llvm::Loop& loop, const Plan& plan);

}  // namespace anywarp::simt
