#include "libraries/solver/sparse/caller.h"

#include <algorithm>

#include "libraries/sparse/matrix_description.h"

namespace anywarp::solver {

void create_sparse(cusolverSpHandle_t* handle) {
  libraries::current_context();
  SparseHandles::create(handle);
}

void set_sparse_stream(cusolverSpHandle_t handle, cudaStream_t stream) {
  SparseHandles::find(handle).stream = stream;
}

void get_sparse_stream(cusolverSpHandle_t handle, cudaStream_t* stream) {
  give(stream, SparseHandles::find(handle).stream);
}

int base_of(cusparseMatDescr_t description) {
  libraries::require(description != nullptr && description->type == CUSPARSE_MATRIX_TYPE_GENERAL,
                     CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED);
  return description->index_base == CUSPARSE_INDEX_BASE_ONE ? 1 : 0;
}

Numbers Caller::read(Array array, std::size_t count, const char* argument) const {
  require(array.start != nullptr);
  if (work_) work_->reads(libraries::bytes_of(array.start, count * size_of(array.type)), argument);
  Numbers values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = array.get(i);
  return values;
}

void Caller::write(Array array, const Numbers& values, const char* argument) const {
  require(array.start != nullptr);
  const std::size_t bytes = values.size() * size_of(array.type);
  if (work_) work_->writes(libraries::bytes_of(array.start, bytes), argument);
  for (std::size_t i = 0; i < values.size(); ++i) array.set(i, values[i]);
}

std::vector<int> Caller::read_indices(const int* start, std::size_t count, int base,
                                      const char* argument) const {
  require(start != nullptr);
  if (work_) work_->reads(libraries::vector_of(start, count), argument);
  std::vector<int> indices(start, start + count);
  for (int& index : indices) {
    require(index >= base);
    index -= base;
  }
  return indices;
}

std::vector<int> Caller::read_order(const int* order, int count, const char* argument) const {
  std::vector<int> indices = read_indices(order, count, 0, argument);
  require(is_permutation(indices));
  return indices;
}

Csr Caller::read_pattern(const CsrArguments& matrix) const {
  require(matrix.rows > 0 && matrix.columns > 0 && matrix.count > 0);
  Csr copy{.rows = matrix.rows, .columns = matrix.columns};
  copy.starts = read_indices(matrix.starts, std::size_t{1} + copy.rows, matrix.base, "csrRowPtrA");
  copy.indices = read_indices(matrix.indices, matrix.count, matrix.base, "csrColIndA");
  require(std::ranges::is_sorted(copy.starts) && copy.starts.back() <= matrix.count);
  require(std::ranges::max(copy.indices) < copy.columns);
  return copy;
}

Csr Caller::read_matrix(const CsrArguments& matrix, Array values) const {
  Csr copy = read_pattern(matrix);
  copy.is_complex = is_complex(values.type);
  copy.values = read(values, matrix.count, "csrValA");
  return copy;
}

void with_arrays(Place place, CUstream stream, const std::function<void(Caller)>& body) {
  if (place == Place::kHost) return body(Caller());
  libraries::submit_and_wait(stream, [&](libraries::Work& work) { body(Caller(&work)); });
}

void write_pattern(const Csr& matrix, int base, int* starts, int* indices) {
  const auto from_base = [=](int index) { return index + base; };
  std::ranges::transform(matrix.starts, starts, from_base);
  std::ranges::transform(matrix.indices, indices, from_base);
}

}  // namespace anywarp::solver
