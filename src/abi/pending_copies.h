// The gang services (see block.h) behind cp.async. The device makes a copy at the last moment that
// PTX allows, so that a kernel which lacks a wait reads the old data, as it may on a GPU.
#pragma once

namespace anywarp::abi {

/// (i32 size, i64 to, i64 from, i64 bytes to read): the rest of the size is filled with zeros.
constexpr const char* kStartCopyService = "start_copy";
/// (): the thread's copies since its last commit form a group.
constexpr const char* kCommitCopiesService = "commit_copies";
/// (i32 groups): makes the copies of all the thread's groups but the last so many.
constexpr const char* kAwaitCopiesService = "await_copies";
/// (i64 mbarrier): the thread's copies so far are due when some thread passes that barrier.
constexpr const char* kTieCopiesService = "tie_copies";
/// (i64 mbarrier, or 0 if its phase goes on)
constexpr const char* kPassBarrierService = "pass_barrier";

}  // namespace anywarp::abi
