// CUDA's own names for the calls that fill in a structure whose layout anywarp 0.1 had wrong.
//
// Code that includes today's headers calls these functions by other link names, and never comes
// here. Two kinds of caller do. A library that was built against NVIDIA's headers, or a binding
// that looks the name up, has CUDA 13's layouts, and is served. An object from anywarp 0.1 has a
// smaller structure, which the call would overrun, and is told to rebuild. The executable or
// library that holds the caller shows which of the two it is.
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>

#include "runtime/call.h"
#include "support/os.h"

// Each object that included the headers of anywarp 0.1 defines this.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char* __anywarp_header;

namespace anywarp::runtime {
namespace {

bool has_old_layouts(const void* caller, const std::string& function) {
  if (os::image_of(caller) == os::image_of(reinterpret_cast<const void*>(&has_old_layouts))) {
    return &__anywarp_header != nullptr;
  }
  const auto names = [&](const std::string& name) {
    return os::linked_names(caller).find(name + '\0') != std::string_view::npos;
  };
  // The dynamic linker may send an old library here although it has a runtime of its own.
  const bool has_old_runtime =
      names("__cuda_source_needs_anywarp_runtime") && !names(function + "_13");
  // What is built against NVIDIA's toolkit asks for libcudart.so.13 instead.
  return names(function) && (names("libanywarp_cudart.so") || has_old_runtime);
}

/// Ends the process, and gives no error code, because few programs test these calls. They would go
/// on to size their grids from a structure that was never filled in.
void refuse_if_old(const void* caller, const char* function) {
  // Looking an image up is slow, and some libraries ask about pointers all the time.
  [[clang::no_destroy]] static std::mutex mutex;
  [[clang::no_destroy]] static std::set<std::pair<const void*, const char*>> admitted;
  if (const std::scoped_lock lock(mutex); admitted.contains({caller, function})) return;
  if (has_old_layouts(caller, function)) {
    complain(os::locate_code(caller).image + " calls " + function +
             " with a structure of an older anywarp, which is not CUDA 13's; "
             "rebuild all of its objects");
    std::exit(EXIT_FAILURE);
  }
  const std::scoped_lock lock(mutex);
  admitted.emplace(caller, function);
}

}  // namespace

// NOLINTBEGIN(*-macro-parentheses, *-identifier-naming)
#define ANYWARP_PLAIN_NAME(name, First, Second)                      \
  ANYWARP_EXPORT cudaError_t plain_##name(First, Second) asm(#name); \
  cudaError_t plain_##name(First first, Second second) {             \
    refuse_if_old(__builtin_return_address(0), #name);               \
    return name(first, second);                                      \
  }

ANYWARP_PLAIN_NAME(cudaChooseDevice, int*, const cudaDeviceProp*)
ANYWARP_PLAIN_NAME(cudaGetDeviceProperties, cudaDeviceProp*, int)
ANYWARP_PLAIN_NAME(cudaPointerGetAttributes, cudaPointerAttributes*, const void*)
ANYWARP_PLAIN_NAME(cudaFuncGetAttributes, cudaFuncAttributes*, const void*)
ANYWARP_PLAIN_NAME(cudaGetTextureObjectResourceDesc, cudaResourceDesc*, cudaTextureObject_t)
ANYWARP_PLAIN_NAME(cudaGetTextureObjectResourceViewDesc, cudaResourceViewDesc*, cudaTextureObject_t)
ANYWARP_PLAIN_NAME(cudaGetSurfaceObjectResourceDesc, cudaResourceDesc*, cudaSurfaceObject_t)
// NOLINTEND(*-macro-parentheses, *-identifier-naming)

}  // namespace anywarp::runtime
