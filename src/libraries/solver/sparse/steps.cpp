#include "libraries/solver/sparse/steps.h"

#include <numeric>

namespace anywarp::solver {

void Step::require_analysed(int m, int n, int count) const {
  const std::optional<Csr>& matrix = progress_.matrix;
  require(matrix && matrix->rows == m && matrix->columns == n && count > 0);
}

const Factors& Step::factors() const {
  require(progress_.factors.has_value());
  return *progress_.factors;
}

void Step::analyse(const CsrArguments& matrix) const {
  require(matrix.rows >= matrix.columns);
  with_arrays(place_, stream_,
              [&](Caller caller) { progress_ = {.matrix = caller.read_pattern(matrix)}; });
}

void Step::give_sizes(const CsrArguments& matrix, std::size_t* own_bytes,
                      std::size_t* bytes) const {
  require_analysed(matrix.rows, matrix.columns, matrix.count);
  require(bytes != nullptr);
  give(own_bytes, kTokenBytes);
  give(bytes, kTokenBytes);
}

void Step::factor_cholesky(const CsrArguments& matrix, Array values) const {
  require_analysed(matrix.rows, matrix.columns, matrix.count);
  with_arrays(place_, stream_, [&](Caller caller) {
    progress_.factors = cholesky_factors(caller.read_matrix(matrix, values));
  });
}

void Step::factor_lu(const CsrArguments& matrix, Array values, double threshold) const {
  require_analysed(matrix.rows, matrix.columns, matrix.count);
  progress_.factors = lu_factors(Caller().read_matrix(matrix, values), threshold);
}

void Step::set_up_qr(const CsrArguments& matrix, Array values, Number shift) const {
  require_analysed(matrix.rows, matrix.columns, matrix.count);
  with_arrays(place_, stream_, [&](Caller caller) {
    progress_ = {.matrix = shifted(caller.read_matrix(matrix, values), shift)};
  });
}

void Step::factor_qr(int m, int n, int count, Array b, Array x) const {
  require_analysed(m, n, count);
  require(!progress_.matrix->values.empty());
  with_arrays(place_, stream_, [&](Caller) { progress_.factors = qr_factors(*progress_.matrix); });
  if (b.start != nullptr && x.start != nullptr) solve(m, n, b, x);
}

void Step::solve(int m, int n, Array b, Array x) const {
  require_analysed(m, n, 1);
  with_arrays(place_, stream_, [&](Caller caller) {
    caller.write(x, factors().solve(caller.read(b, m, "b")), "x");
  });
}

void Step::solve_batch(const CsrArguments& matrix, Array values, Array b, Array x,
                       int batch) const {
  require_analysed(matrix.rows, matrix.columns, matrix.count);
  require(batch > 0 && values.start != nullptr && b.start != nullptr && x.start != nullptr);
  libraries::submit_and_wait(stream_, [&](libraries::Work& work) {
    const Csr pattern = Caller(&work).read_pattern(matrix);
    const std::size_t bytes = size_of(values.type) * batch;
    work.reads(libraries::bytes_of(values.start, bytes * matrix.count), "csrValA");
    work.reads(libraries::bytes_of(b.start, bytes * matrix.rows), "b");
    work.writes(libraries::bytes_of(x.start, bytes * matrix.columns), "x");
    work.for_each(batch, [&](std::size_t index) {
      const Caller named;  // A part may name no range, and these are named already.
      Csr one = pattern;
      one.is_complex = is_complex(values.type);
      one.values = named.read(values.after(index * matrix.count), matrix.count, "csrValA");
      const Numbers right_side = named.read(b.after(index * matrix.rows), matrix.rows, "b");
      named.write(x.after(index * matrix.columns), qr_factors(one).solve(right_side), "x");
    });
  });
}

void Step::find_zero_pivot(double tolerance, int* position) const {
  give(position, factors().singularity(tolerance));
}

Triangles Step::triangles() const {
  libraries::require(factors().triangles != nullptr, CUSOLVER_STATUS_ZERO_PIVOT);
  return factors().triangles();
}

void Step::count_lu(int* lower_count, int* upper_count) const {
  const Triangles parts = triangles();
  require(upper_count != nullptr);
  give(lower_count, parts.lower.indices.size());
  give(upper_count, parts.upper.indices.size());
}

void Step::extract_lu(int* p, int* q, const CsrOutput& l, const CsrOutput& u) const {
  const auto [lower, upper, row_order] = triangles();
  require(p && q && l.starts && u.starts && u.indices && u.values.start);
  require(lower.indices.empty() || (l.indices && l.values.start));
  std::ranges::copy(row_order, p);
  std::iota(q, q + upper.columns, 0);
  write_pattern(lower, l.base, l.starts, l.indices);
  write_pattern(upper, u.base, u.starts, u.indices);
  if (!lower.values.empty()) Caller().write(l.values, lower.values, "csrValL");
  Caller().write(u.values, upper.values, "csrValU");
}

}  // namespace anywarp::solver
