// The sparse solvers' handle, and their way to the caller's arrays.
//
// Most of them exist twice, for arrays on the host and on the device. Both copy their inputs, work
// on the copies, and return when they are done.
#pragma once

#include <cusolverSp.h>

#include <functional>

#include "libraries/common/work.h"
#include "libraries/solver/library.h"
#include "libraries/solver/sparse/csr.h"

namespace anywarp::solver {

struct SparseHandle {
  CUstream stream = nullptr;
};
using SparseHandles = Objects<cusolverSpHandle_t, SparseHandle>;

void create_sparse(cusolverSpHandle_t* handle);
void set_sparse_stream(cusolverSpHandle_t handle, cudaStream_t stream);
void get_sparse_stream(cusolverSpHandle_t handle, cudaStream_t* stream);

/// The index of the first row and column. Refuses all but a general matrix.
int base_of(cusparseMatDescr_t description);

/// A matrix as the caller passes it.
struct CsrArguments {
  CsrArguments(int m, int n, int count, int base, const int* starts, const int* indices)
      : rows(m), columns(n), count(count), base(base), starts(starts), indices(indices) {}
  CsrArguments(int m, int n, int count, cusparseMatDescr_t description, const int* starts,
               const int* indices)
      : CsrArguments(m, n, count, base_of(description), starts, indices) {}

  int rows;
  int columns;
  int count;
  int base;
  const int* starts;
  const int* indices;
};

enum class Place : std::uint8_t { kHost, kDevice };

/// These refuse a null pointer, and indices that are out of range.
class Caller {
 public:
  /// Null for the host's arrays.
  explicit Caller(libraries::Work* work = nullptr) : work_(work) {}

  [[nodiscard]] Numbers read(Array array, std::size_t count, const char* argument) const;
  [[nodiscard]] std::vector<int> read_order(const int* order, int count,
                                            const char* argument) const;
  [[nodiscard]] Csr read_pattern(const CsrArguments& matrix) const;
  [[nodiscard]] Csr read_matrix(const CsrArguments& matrix, Array values) const;
  void write(Array array, const Numbers& values, const char* argument) const;

 private:
  std::vector<int> read_indices(const int* start, std::size_t count, int base,
                                const char* argument) const;

  libraries::Work* work_;
};

/// The device's arrays are used in the stream, and this waits for that.
void with_arrays(Place place, CUstream stream, const std::function<void(Caller)>& body);

/// Into arrays on the host.
void write_pattern(const Csr& matrix, int base, int* starts, int* indices);

}  // namespace anywarp::solver
