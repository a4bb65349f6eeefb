// Reports the failures of launches and calls that a program never looks at.
//
// A failure comes here only if its caller drops the result. The program may still ask
// cudaGetLastError, or it may crash before it would have. So the failure is reported at once, and
// withdrawn if the same thread then fetches its code. The thread has then noticed that something
// went wrong, which covers the other failures since it last asked. But fetching another code, as it
// does to clear the error of a call that it did look at, covers nothing.
//
// A kernel's failed assertion or trap is likewise reported at once. It is withdrawn when a call
// returns its error, and restored if that call's result turns out to be dropped.
#pragma once

#include "check/shared_state.h"
#include "cpu/module.h"
#include "cpu/schedule/grid.h"

namespace anywarp::check {

// These speak of the calling thread's current call of the driver, and need no lock.

void forget_cause_of_failure();
/// The call is about to fail for a reason that is a finding already.
void note_reported_failure();
void note_refused_shape(const cpu::Function& function, std::string_view reason);

// As in abi::HostWatch.

void check_failed_call(SharedState& state, const char* function, int code, bool is_last_error);
void note_returned_error(SharedState& state, int code);
void withdraw_fetched_failures(SharedState& state, int code);

}  // namespace anywarp::check
