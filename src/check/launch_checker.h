// The checks on one launch.
#pragma once

#include <memory>

#include "check/shared_state.h"
#include "cpu/observer.h"

namespace anywarp::check {

/// `kernel` is its readable name.
std::unique_ptr<cpu::GridObserver> check_launch(SharedState& state, unsigned seed,
                                                std::shared_ptr<const std::string> kernel,
                                                cpu::Function& function,
                                                const cpu::LaunchShape& shape,
                                                const jit::KernelCode& code);

}  // namespace anywarp::check
