// Sparse factorisations one step at a time, with an info object that keeps what is done so far.
#pragma once

#include <cusolverSp_LOWLEVEL_PREVIEW.h>

#include <optional>

#include "libraries/solver/sparse/caller.h"
#include "libraries/solver/sparse/factors.h"

namespace anywarp::solver {

struct Progress {
  std::optional<Csr> matrix;  ///< the pattern after the analysis, and with values after QR's setup
  std::optional<Factors> factors;
};
template <class Info>
using Infos = Objects<Info, Progress>;

struct CsrOutput {
  int base;
  Array values;
  int* starts;
  int* indices;
};

/// One call with such an object. Its type says where the arrays lie.
class Step {
 public:
  template <class Info>
  Step(cusolverSpHandle_t handle, Info info)
      : stream_(SparseHandles::find(handle).stream),
        place_(std::is_same_v<Info, csrcholInfo_t> || std::is_same_v<Info, csrqrInfo_t>
                   ? Place::kDevice
                   : Place::kHost),
        progress_(Infos<Info>::find(info)) {}

  void analyse(const CsrArguments& matrix) const;
  void give_sizes(const CsrArguments& matrix, std::size_t* own_bytes, std::size_t* bytes) const;
  void factor_cholesky(const CsrArguments& matrix, Array values) const;
  void factor_lu(const CsrArguments& matrix, Array values, double threshold) const;
  void set_up_qr(const CsrArguments& matrix, Array values, Number shift) const;
  void factor_qr(int m, int n, int count, Array b, Array x) const;
  void solve(int m, int n, Array b, Array x) const;
  void solve_batch(const CsrArguments& matrix, Array values, Array b, Array x, int batch) const;
  void find_zero_pivot(double tolerance, int* position) const;
  void count_lu(int* lower_count, int* upper_count) const;
  void extract_lu(int* p, int* q, const CsrOutput& l, const CsrOutput& u) const;

 private:
  void require_analysed(int m, int n, int count) const;
  [[nodiscard]] const Factors& factors() const;
  [[nodiscard]] Triangles triangles() const;

  CUstream stream_;
  Place place_;
  Progress& progress_;
};

}  // namespace anywarp::solver
