// Looks at, or stops, another thread that runs generated code inside `os::guarded`.
#pragma once

#include <cstdint>
#include <optional>

namespace anywarp::os {

using ThreadId = std::uintptr_t;
ThreadId this_thread();

/// See Fault.
struct Whereabouts {
  const void* instruction = nullptr;
  const void* call = nullptr;
};

enum class Interruption : bool { kLook, kStop };

/// Gives nothing, and does nothing, if the thread is in the code of the executable or a library,
/// where it may hold a lock. Otherwise kStop ends its `guarded` body with a fault at a null
/// instruction. The thread must receive faults and go on living, and only one thread may call this.
std::optional<Whereabouts> interrupt(ThreadId thread, Interruption what);

}  // namespace anywarp::os
