// The options and reports of the functions that NVIDIA's library does by Jacobi's method.
//
// Here they use LAPACK's direct methods, which make no sweeps, always reach full precision, and
// always sort. So the options have no effect. The residual is found only when it is asked for,
// from a copy of the matrix.
#pragma once

#include <functional>
#include <mutex>

#include "libraries/solver/dense/call.h"

namespace anywarp::solver {

/// Shared with the bodies, which may outlive the info object.
class Jacobi {
 public:
  /// From a body. `measure` is empty after a batch, which has no report.
  void keep(std::function<double()> measure) {
    const std::scoped_lock lock(mutex_);
    measure_ = std::move(measure);
  }

  /// These wait for the handle's stream.
  void get_residual(cusolverDnHandle_t handle, double* residual);
  void get_sweeps(cusolverDnHandle_t handle, int* sweeps);

 private:
  std::function<double()> finished_measure(cusolverDnHandle_t handle);

  std::mutex mutex_;
  std::function<double()> measure_ = [] { return 0.0; };
};

struct JacobiInfo {
  std::shared_ptr<Jacobi> shared = std::make_shared<Jacobi>();
};
template <class Info>
using JacobiInfos = Objects<Info, JacobiInfo>;

template <class Info>
std::shared_ptr<Jacobi> jacobi_of(Info info) {
  return JacobiInfos<Info>::find(info).shared;
}

template <class Info>
void accept_option(Info info, double /*value*/) {
  JacobiInfos<Info>::find(info);
}

}  // namespace anywarp::solver
