// Dense arrays of any element type.
//
// The arithmetic exists only for float, double and their complex forms. Other types, and layouts
// that a loop does not want, are copied into temporary arrays and back.
#pragma once

#include <complex>
#include <memory>
#include <span>

#include "libraries/sparse/handle.h"

namespace anywarp::sparse {

/// Holds a value of any type exactly.
using Number = std::complex<double>;

/// 0 for a type that no function takes.
std::size_t size_of(cudaDataType type);
bool is_complex(cudaDataType type);
/// The generic API has no conjugate transposition of real numbers.
void require_operation(cusparseOperation_t operation, cudaDataType type);
/// Whether the arithmetic exists for it.
bool is_working_type(cudaDataType type);
/// The type in which `type` is computed. Sums of integers are exact in a double.
cudaDataType working_type(cudaDataType type);
Number load_number(const void* from, cudaDataType type);
void store_number(Number number, void* to, cudaDataType type);

/// Calls `visit` with a zero of a working type.
template <class Visit>
void with_type(cudaDataType type, Visit visit) {
  if (type == CUDA_R_32F) return visit(float{});
  if (type == CUDA_R_64F) return visit(double{});
  if (type == CUDA_C_32F) return visit(std::complex<float>{});
  visit(Number{});
}

template <class T>
T as(Number number) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(number.real());
  } else {
    return static_cast<T>(number);
  }
}

template <class T>
T conjugate(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return std::conj(value);
  }
}

/// An argument of the older API, whose type tells the S, D, C and Z forms apart.
struct Array {
  Array(const float* data) : Array(data, CUDA_R_32F) {}
  Array(const double* data) : Array(data, CUDA_R_64F) {}
  Array(const cuComplex* data) : Array(data, CUDA_C_32F) {}
  Array(const cuDoubleComplex* data) : Array(data, CUDA_C_64F) {}
  Array(const void* data, cudaDataType type) : data(const_cast<void*>(data)), type(type) {}

  void* data;
  cudaDataType type;
};

/// A matrix in memory. One of its steps is 1, and a vector is one column.
struct View {
  void* data = nullptr;
  cudaDataType type = CUDA_R_32F;
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  std::int64_t row_step = 1;
  std::int64_t column_step = 1;

  [[nodiscard]] void* at(std::int64_t row, std::int64_t column = 0) const {
    return static_cast<char*>(data) + (row * row_step + column * column_step) * size_of(type);
  }
  template <class T>
  [[nodiscard]] T* row(std::int64_t index) const {
    return static_cast<T*>(data) + index * row_step;
  }
  [[nodiscard]] View transposed() const {
    return {data, type, columns, rows, column_step, row_step};
  }
  [[nodiscard]] View after(cusparseOperation_t operation) const {
    return operation == CUSPARSE_OPERATION_NON_TRANSPOSE ? *this : transposed();
  }
  [[nodiscard]] View some_rows(std::int64_t first, std::int64_t end) const {
    return {at(first), type, end - first, columns, row_step, column_step};
  }
  [[nodiscard]] libraries::Range range() const;
};

inline View vector_view(Array array, std::int64_t count) { return {array.data, array.type, count}; }

/// &Work::reads or one of its kin.
using Use = void (Work::*)(const libraries::Range&, const char*);
/// How an output is used that is multiplied by beta.
inline Use use_with(Number beta) { return beta == 0.0 ? &Work::writes : &Work::updates; }
/// Names all of the view, or under `anywarp check` only the rows listed.
void name_rows(Work& work, Use use, const View& view, std::span<const int> rows,
               const char* argument);

void copy_numbers(Work& work, const View& from, const View& to, bool conjugates = false);
/// For vectors of one type: to[i] = from[positions[i]], and the reverse.
void gather_numbers(Work& work, const View& from, std::span<const int> positions, const View& to);
void scatter_numbers(const View& from, std::span<const int> positions, const View& to);

/// A view that may own its memory.
struct Numbers : View {
  std::unique_ptr<std::byte[]> storage{};
};
/// Stored by rows, with no values yet.
Numbers temporary(cudaDataType type, std::int64_t rows, std::int64_t columns = 1);
Numbers copy_of(Work& work, const View& view, cudaDataType type, bool conjugates = false);
/// In the type given and with a column step of 1. It is copied only if it must be.
Numbers by_rows(Work& work, const View& view, cudaDataType type, bool conjugates = false);

/// As by_rows, for an input of which only `used` counts. It names what it reads.
Numbers read_rows(Work& work, const View& view, std::span<const int> used, cudaDataType type,
                  bool conjugates, const char* argument);

/// Alpha or one of its kin, on the host or the device as the pointer mode says.
class Factor {
 public:
  /// Refuses a null pointer.
  Factor(const Handle& handle, Array pointer);
  Number get(Work& work, const char* argument) const;

 private:
  Array on_device_;
  Number value_;
};

/// The fewest multiplications that are worth another thread.
constexpr std::int64_t kLeastWork = 1 << 15;
/// Calls `part(first, end)` for stretches of `count` items, which cost `total_work` together.
void share(Work& work, std::int64_t count, std::int64_t total_work,
           const std::function<void(std::size_t, std::size_t)>& part);

}  // namespace anywarp::sparse
