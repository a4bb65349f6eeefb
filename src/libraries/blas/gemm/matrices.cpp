#include "libraries/blas/gemm/matrices.h"

#include <utility>

namespace anywarp::products {

void name_ranges(libraries::Work& work, Use use, const Matrices& matrices, std::int64_t rows,
                 std::int64_t columns, std::int64_t count) {
  if (matrices.is_on_host || rows == 0 || columns == 0) return;
  if (matrices.is_transposed) std::swap(rows, columns);
  const std::int64_t leading = matrices.leading, stride = matrices.stride;
  const auto name = [&](const void* start, std::int64_t length, std::int64_t pieces,
                        std::int64_t pitch) {
    // A leading dimension of 0 repeats one column.
    if (pitch == 0) pieces = 1;
    (work.*use)(libraries::matrix_of(start, length, pieces, pitch, bytes_in(matrices.type)),
                matrices.name);
  };
  if (matrices.is_array) {
    work.reads(libraries::bytes_of(matrices.start, count * sizeof(void*)), matrices.name);
  } else if (stride == 0) {
    count = 1;
  } else if (stride == leading * columns) {
    // Naming each of many tiny matrices would cost a good part of their product.
    return name(matrices.start, rows, columns * count, leading);
  }
  for (std::int64_t index = 0; index < count; ++index)
    name(matrices.at(index).start, rows, columns, leading);
}

}  // namespace anywarp::products
