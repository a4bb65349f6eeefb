// How the part of a library that is linked into a program finds the part that does the work.
#pragma once

namespace anywarp::abi {

struct LibraryFront {
  const char* title;
  const char* const* sonames;  ///< ours first, then NVIDIA's earlier ones, and a null
  const char* package;         ///< NVIDIA's, on PyPI
};

}  // namespace anywarp::abi

/// In the runtime. The function of anywarp's library on the CPU, and of NVIDIA's on a GPU. Null,
/// after a message, if there is none.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void* __anywarp_library_function(
    const anywarp::abi::LibraryFront* library, const char* name);
