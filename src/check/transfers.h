// The checks on copies and fills: they race like kernels, and pass on which bytes have a value.
#pragma once

#include "check/shared_state.h"
#include "cpu/memory/transfer.h"

namespace anywarp::check {

/// With no source it is a fill.
void check_transfer(SharedState& state, const std::shared_ptr<Job>& job, const cpu::Strided& to,
                    const cpu::Strided& from, cpu::Box box);

/// A library's work is checked as a series of reads and fills.
void check_native_use(SharedState& state, const std::shared_ptr<Job>& job,
                      const abi::NativeRange& range, abi::NativeUse how, const char* argument);

}  // namespace anywarp::check
