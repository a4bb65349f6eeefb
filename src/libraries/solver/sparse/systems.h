// Solving a sparse system in one call.
#pragma once

#include "libraries/solver/sparse/caller.h"

namespace anywarp::solver {

enum class Method : std::uint8_t { kCholesky, kLu, kQr };

void solve_system(cusolverSpHandle_t handle, Method method, Place place, const CsrArguments& a,
                  Array values, Array b, double tolerance, int reorder, Array x, int* singularity);

}  // namespace anywarp::solver
