// Undocumented functions that only nvcc's output calls. A program built with `nvcc -cudart shared`
// meets them under `anywarp run`, and hears what to do. The archive lacks them, so that linking
// nvcc's objects fails at once.
#include <cstdlib>

#include "runtime/call.h"

namespace anywarp::runtime {
namespace {

[[noreturn]] void refuse_nvcc_program() {
  complain("this program's kernels were compiled by nvcc; rebuild it from source with anywarp-cc");
  std::exit(EXIT_FAILURE);
}

}  // namespace

extern "C" {

ANYWARP_EXPORT void __cudaGetKernel() { refuse_nvcc_program(); }
ANYWARP_EXPORT void __cudaInitModule() { refuse_nvcc_program(); }
ANYWARP_EXPORT void __cudaLaunchKernel() { refuse_nvcc_program(); }
ANYWARP_EXPORT void __cudaLaunchKernel_ptsz() { refuse_nvcc_program(); }
ANYWARP_EXPORT void __cudaRegisterManagedVar() { refuse_nvcc_program(); }

}  // extern "C"
}  // namespace anywarp::runtime
