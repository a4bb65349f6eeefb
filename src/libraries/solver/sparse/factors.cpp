#include "libraries/solver/sparse/factors.h"

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen/SparseQR>
#include <limits>
#include <memory>
#include <new>
#include <string>

namespace anywarp::solver {
namespace {

template <class T>
using Sparse = Eigen::SparseMatrix<T>;
template <class T>
using Column = Eigen::Matrix<T, Eigen::Dynamic, 1>;
using InOrder = Eigen::NaturalOrdering<int>;
template <class T>
using Lu = Eigen::SparseLU<Sparse<T>, InOrder>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
T narrowed(Number value) {
  if constexpr (std::is_same_v<T, double>) {
    return value.real();
  } else {
    return value;
  }
}

/// The whole diagonal is stored, since Eigen's LU and its ordering go wrong on an empty column.
template <class T>
Sparse<T> for_eigen(const Csr& matrix) {
  std::vector<Eigen::Triplet<T>> triplets;
  for (const Entry& entry : matrix.entries()) {
    triplets.emplace_back(entry.row, entry.column, narrowed<T>(entry.value));
  }
  for (int i = 0; i < std::min(matrix.rows, matrix.columns); ++i) triplets.emplace_back(i, i, 0);
  Sparse<T> result(matrix.rows, matrix.columns);
  result.setFromTriplets(triplets.begin(), triplets.end());
  return result;
}

template <class Method>
auto solver_of(const std::shared_ptr<Method>& method, int unknowns) {
  using T = Method::Scalar;
  return [=, has_failed = method->info() != Eigen::Success](const Numbers& right_side) {
    if (has_failed) return Numbers(unknowns, std::numeric_limits<double>::quiet_NaN());
    Column<T> b(right_side.size());
    std::transform(right_side.begin(), right_side.end(), b.data(), narrowed<T>);
    const Column<T> x = method->solve(b);
    return Numbers(x.data(), x.data() + x.size());
  };
}

/// As L D L^H, since Eigen's L L^H does not tell where it broke down.
template <class T>
Factors cholesky_in(const Csr& matrix) {
  const auto method = std::make_shared<Eigen::SimplicialLDLT<Sparse<T>, Eigen::Lower, InOrder>>();
  method->compute(for_eigen<T>(matrix));
  Factors factors{.solve = solver_of(method, matrix.columns)};
  for (const T pivot : method->vectorD()) {
    const bool is_positive = std::real(pivot) > 0;
    factors.pivots.push_back(is_positive ? std::sqrt(std::real(pivot)) : -kInfinity);
    if (!is_positive) break;
  }
  return factors;
}

/// Eigen keeps U's blocks on the diagonal with L, and the rest of U apart.
template <class T>
Triangles triangles_of(const Lu<T>& method) {
  const auto& blocks = method.matrixU().m_mapL;
  const auto& rest = method.matrixU().m_mapU;
  const int n = method.cols();
  std::vector<Entry> lower;
  std::vector<Entry> upper;
  for (int column = 0; column < n; ++column) {
    for (typename Lu<T>::SCMatrix::InnerIterator at(blocks, column); at; ++at) {
      (at.row() > column ? lower : upper)
          .push_back({static_cast<int>(at.row()), column, at.value()});
    }
    for (int at = rest.outerIndexPtr()[column]; at < rest.outerIndexPtr()[column + 1]; ++at) {
      upper.push_back({rest.innerIndexPtr()[at], column, rest.valuePtr()[at]});
    }
  }
  const Csr shape{.rows = n, .columns = n, .is_complex = std::is_same_v<T, Number>};
  return {shape.with_entries(std::move(lower)), shape.with_entries(std::move(upper)),
          inverse_of({method.rowsPermutation().indices().data(), static_cast<std::size_t>(n)})};
}

/// Only the text of its error tells which column had no pivot. The other errors are of memory.
int failed_column(const std::string& message) {
  if (message.find("ZERO COLUMN") == std::string::npos) throw std::bad_alloc();
  return std::stoi(message.substr(message.find_first_of("0123456789"))) - 1;
}

template <class T>
Factors lu_in(const Csr& matrix, double threshold) {
  const auto method = std::make_shared<Lu<T>>();
  method->isSymmetric(true);  // This only stops it from reordering the columns.
  method->setPivotThreshold(threshold);
  method->compute(for_eigen<T>(matrix));
  Factors factors;
  if (!method->lastErrorMessage().empty()) {
    factors.pivots.assign(failed_column(method->lastErrorMessage()), kInfinity);
    factors.pivots.push_back(-kInfinity);
  } else {
    for (int column = 0; column < matrix.columns; ++column) {
      typename Lu<T>::SCMatrix::InnerIterator at(method->matrixU().m_mapL, column);
      while (at.row() != column) ++at;
      factors.pivots.push_back(std::abs(at.value()));
      factors.has_exchanged_rows |= method->rowsPermutation().indices()[column] != column;
    }
    factors.triangles = [method] { return triangles_of<T>(*method); };
  }
  factors.solve = solver_of(method, matrix.columns);
  return factors;
}

template <class T>
Factors qr_in(const Csr& matrix) {
  const auto method = std::make_shared<Eigen::SparseQR<Sparse<T>, InOrder>>();
  method->setPivotThreshold(0);  // It would move a column with a smaller pivot to the end.
  method->compute(for_eigen<T>(matrix));
  Factors factors{.solve = solver_of(method, matrix.columns)};
  if (method->info() == Eigen::Success) {
    factors.pivots.resize(matrix.columns);
    for (int column = 0; column < matrix.columns; ++column) {
      for (typename Sparse<T>::InnerIterator at(method->matrixR(), column); at; ++at) {
        if (at.row() == column) factors.pivots[column] = std::abs(at.value());
      }
    }
  } else {
    factors.pivots = {-kInfinity};
  }
  return factors;
}

}  // namespace

int Factors::singularity(double tolerance) const {
  for (int column = 0; column < std::ssize(pivots); ++column) {
    if (!(pivots[column] > tolerance)) return column;
  }
  return -1;
}

Factors cholesky_factors(const Csr& matrix) {
  return matrix.is_complex ? cholesky_in<Number>(matrix) : cholesky_in<double>(matrix);
}

Factors lu_factors(const Csr& matrix, double threshold) {
  return matrix.is_complex ? lu_in<Number>(matrix, threshold) : lu_in<double>(matrix, threshold);
}

Factors qr_factors(const Csr& matrix) {
  return matrix.is_complex ? qr_in<Number>(matrix) : qr_in<double>(matrix);
}

std::vector<int> minimum_degree_order(const Csr& matrix) {
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(for_eigen<double>(matrix), order);
  return {order.indices().data(), order.indices().data() + order.size()};
}

}  // namespace anywarp::solver
