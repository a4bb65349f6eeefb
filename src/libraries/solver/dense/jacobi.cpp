#include "libraries/solver/dense/jacobi.h"

namespace anywarp::solver {

std::function<double()> Jacobi::finished_measure(cusolverDnHandle_t handle) {
  libraries::submit_and_wait(DenseHandles::find(handle).stream, [](Work&) {});
  const std::scoped_lock lock(mutex_);
  libraries::require(measure_ != nullptr, CUSOLVER_STATUS_NOT_SUPPORTED);
  return measure_;
}

void Jacobi::get_residual(cusolverDnHandle_t handle, double* residual) {
  give(residual, finished_measure(handle)());
}

void Jacobi::get_sweeps(cusolverDnHandle_t handle, int* sweeps) {
  finished_measure(handle);
  give(sweeps, 0);
}

}  // namespace anywarp::solver
