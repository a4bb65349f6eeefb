#include "libraries/blas/operands.h"

#include <algorithm>
#include <climits>

#include "libraries/common/call.h"

namespace anywarp::blas {

void require_narrow(Int value) {
  if (value > INT_MAX || value < -INT_MAX)
    libraries::unsupported("a size or a step of 2^31 or more");
}

void require_size(Int size) {
  require(size >= 0);
  require_narrow(size);
}

void require_valid(cublasOperation_t operation) {
  require(static_cast<unsigned>(operation) <= CUBLAS_OP_C);
}

void require_valid(cublasSideMode_t side) {
  require(static_cast<unsigned>(side) <= CUBLAS_SIDE_RIGHT);
}

void require_valid(cublasFillMode_t part) {
  require(static_cast<unsigned>(part) <= CUBLAS_FILL_MODE_UPPER);
}

Vector stepped_vector(Elements data, Int count, Int step) {
  require(step != 0);
  require_size(count);
  require_narrow(step);
  // OpenBLAS finds the far end in 32 bits.
  if (step < 0) require_narrow(count * step * (is_complex(data.type) ? 2 : 1));
  return {data, count, step};
}

void name(Work& work, Use use, const Vector& vector, const char* argument) {
  const Int count = vector.step == 0 ? std::min<Int>(vector.count, 1) : vector.count;
  const Int bytes = bytes_in(vector.data.type);
  (work.*use)(libraries::matrix_of(vector.data.start, 1, count, std::abs(vector.step), bytes),
              argument);
}

Region Region::general(Elements data, Int rows, Int columns, Int leading) {
  require(rows >= 0 && columns >= 0 && leading >= std::max<Int>(rows, 1));
  require_narrow(std::max(columns, leading));
  return {data, rows, columns, leading, rows, columns};
}

Region Region::before(cublasOperation_t operation, Elements data, Int rows, Int columns,
                      Int leading) {
  require_valid(operation);
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  return general(data, rows, columns, leading);
}

Region Region::triangle(Elements data, cublasFillMode_t part, Int n, Int leading) {
  require_valid(part);
  Region region = general(data, n, n, leading);
  (part == CUBLAS_FILL_MODE_LOWER ? region.above : region.below) = 0;
  return region;
}

Region Region::packed(Elements data, cublasFillMode_t part, Int n) {
  Region region = triangle(data, part, n, std::max<Int>(n, 1));
  region.storage = Storage::kPacked;
  return region;
}

Region Region::band(Elements data, Int rows, Int columns, Int below, Int above, Int leading) {
  for (const Int size : {rows, columns, below, above, leading}) require_size(size);
  require(leading > below + above);
  return {data, rows, columns, leading, below, above, Storage::kBand};
}

Region Region::triangular_band(Elements data, cublasFillMode_t part, Int n, Int k, Int leading) {
  require_valid(part);
  return part == CUBLAS_FILL_MODE_LOWER ? band(data, n, n, k, 0, leading)
                                        : band(data, n, n, 0, k, leading);
}

Region Region::with(cublasDiagType_t diagonal) const {
  require(static_cast<unsigned>(diagonal) <= CUBLAS_DIAG_UNIT);
  Region region = *this;
  if (diagonal == CUBLAS_DIAG_UNIT) (above == 0 ? region.above : region.below) = -1;
  return region;
}

Region Region::at(Elements other) const {
  Region region = *this;
  region.data = other;
  return region;
}

Region Region::block(Int row, Int column, Int height, Int width) const {
  return {data + (row + (column * leading)), height, width, leading, height, width};
}

Vector Region::column(Int j) const {
  const Int first = std::max<Int>(j - above, 0);
  const Int end = std::min(j + below + 1, rows);
  Int row_zero = j * leading;
  if (storage == Storage::kBand) row_zero += std::max<Int>(above, 0) - j;
  if (storage == Storage::kPacked)
    row_zero = above > 0 ? j * (j + 1) / 2 : row_zero - (j * (j + 1) / 2);
  return {data + (row_zero + first), std::max<Int>(end - first, 0)};
}

void name(Work& work, Use use, const Region& region, const char* argument) {
  const auto [data, rows, columns, leading, below, above, storage] = region;
  if (storage == Region::Storage::kFull && below == rows && above == columns) {
    (work.*use)(libraries::matrix_of(data.start, rows, columns, leading, bytes_in(data.type)),
                argument);
    return;
  }
  // The columns that have any element.
  const Int first = below < 0 ? 1 : 0;
  const Int end = std::min(columns, rows + above);
  if (region.is_empty() || first >= end || below + above < 0) return;
  if (work.is_checked()) {
    for (Int j = first; j < end; ++j) name(work, use, region.column(j), argument);
    return;
  }
  const std::byte* start = region.column(first).data.start;
  const Vector last = region.column(end - 1);
  (work.*use)(libraries::bytes_of(start, (last.data + last.count).start - start), argument);
}

void scale(const Vector& vector, Number factor) {
  if (factor == 1.0) return;
  const Widened wide(vector);
  with_type(wide.data.type, [&]<class T>(T zero) {
    const T by = number_as<T>(factor);
    const Int step = std::abs(wide.step);
    T* const data = wide.data.as<T>();
    if (by == zero) {
      for (Int i = 0; i < wide.count; ++i) data[i * step] = zero;
    } else {
      for (Int i = 0; i < wide.count; ++i) data[i * step] = times(by, data[i * step]);
    }
  });
  wide.store();
}

void scale(const Region& region, Number factor) {
  for (Int j = 0; j < region.columns; ++j) scale(region.column(j), factor);
}

void convert(const Region& from, const Region& to) {
  for (Int j = 0; j < from.columns; ++j) convert(from.column(j), to.column(j));
}

Factor::Factor(const Handle& handle, Elements pointer) {
  require(pointer.start != nullptr);
  if (handle.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    on_device_ = pointer;
  } else {
    value_ = pointer.get();
  }
}

Number Factor::get(Work& work, const char* argument) const {
  if (on_device_.start == nullptr) return value_;
  name(work, &Work::reads, Vector{on_device_, 1}, argument);
  return on_device_.get();
}

void ArrayList::name(Work& work, Use use, const Region& shape, Int count,
                     const char* argument) const {
  if (is_listed_) work.reads(libraries::vector_of(list_, count), argument);
  for (Int i = 0; i < count; ++i) blas::name(work, use, shape.at((*this)[i]), argument);
}

void ArrayList::name(Work& work, Use use, const Vector& shape, Int count,
                     const char* argument) const {
  const Region row = shape.step == 0
                         ? Region::general(nowhere(), 1, 1, 1)
                         : Region::general(nowhere(), 1, shape.count, std::abs(shape.step));
  name(work, use, row, count, argument);
}

void for_blocks(Work& work, Int count, Int size, Int block, double cost,
                const std::function<void(Int, Int, Int)>& body) {
  if (count == 1 && size <= block) return body(0, 0, size);
  const Int blocks = std::max<Int>((size + block - 1) / block, 1);
  const double cost_of_block = std::max(cost * static_cast<double>(std::min(size, block)), 64.0);
  work.for_stretches(count * blocks, static_cast<std::size_t>(kCostOfPart / cost_of_block),
                     [&](Int from, Int to) {
                       for (Int i = from; i < to; ++i) {
                         const Int first = i % blocks * block;
                         body(i / blocks, first, std::min(first + block, size));
                       }
                     });
}

}  // namespace anywarp::blas
