// Threads that compile better code while kernels run.
#pragma once

#include <functional>

namespace anywarp::cpu {

/// Runs the job, which must not throw, in its turn. When the process exits, it waits a few seconds
/// for the jobs that are `worth_finishing`, and leaves the others undone.
void compile_in_background(std::function<void()> job, bool worth_finishing);

}  // namespace anywarp::cpu
