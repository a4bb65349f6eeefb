// For the generated functions that are linked into a program, and pass each call on.
#pragma once

#include <atomic>
#include <type_traits>

#include "abi/library_front.h"

namespace anywarp::libraries {

/// `found` keeps the answer for the next call.
inline void* target_of(void*& found, const abi::LibraryFront& library, const char* name) {
  void* target = std::atomic_ref(found).load(std::memory_order_acquire);
  if (target != nullptr) return target;
  target = __anywarp_library_function(&library, name);
  std::atomic_ref(found).store(target, std::memory_order_release);
  return target;
}

/// The result of a function that gives no status. Programs print a text without looking at it.
template <class Result>
Result without_library() {
  if constexpr (std::is_same_v<Result, const char*>) {
    return "the library cannot be loaded";
  } else {
    return Result();
  }
}

}  // namespace anywarp::libraries
