// Threads that compile better code while kernels run.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace anywarp::cpu {

std::size_t most_compiler_threads();

/// Runs the job, which must not throw, in its turn. When the process exits, it waits for the job
/// for up to `patience`, and leaves it undone if that is zero. `kernel` is the name in the PTX.
void compile_in_background(std::function<void()> job, std::string_view kernel,
                           std::chrono::nanoseconds patience);

}  // namespace anywarp::cpu
