// The project's own copy of OpenBLAS, with its LAPACK.
//
// It is loaded privately, so that no other BLAS in the process takes its symbols or lends it any,
// and it starts no threads. Each call runs on the thread that makes it, and the device lets no more
// run at once than it has buffers for. Its sizes are 32-bit.
#pragma once

#include <complex>

// NOLINTBEGIN(readability-identifier-naming): the names that lapack.h asks for
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <cblas.h>
#include <lapacke.h>

/// The function, as in OPENBLAS(cblas_sgemm)(CblasColMajor, ...) or OPENBLAS(LAPACKE_dgetrf_work).
#define OPENBLAS(name)                                                       \
  ([] {                                                                      \
    static auto* const function = reinterpret_cast<decltype(&scipy_##name)>( \
        ::anywarp::libraries::openblas_function("scipy_" #name));            \
    return function;                                                         \
  }())

namespace anywarp::libraries {

/// Throws std::runtime_error. The first call loads it, which is best done when a handle is made.
void* openblas_function(const char* name);

}  // namespace anywarp::libraries
