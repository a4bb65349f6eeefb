#include "libraries/sparse/numbers.h"

#include <cuda_bf16.h>

#include <array>
#include <cstring>
#include <vector>

namespace anywarp::sparse {
namespace {

/// Calls `visit` with a zero of the type of a real or imaginary part.
template <class Visit>
void with_part(cudaDataType type, Visit visit) {
  if (type == CUDA_R_32F || type == CUDA_C_32F) visit(float{});
  if (type == CUDA_R_64F || type == CUDA_C_64F) visit(double{});
  if (type == CUDA_R_16F || type == CUDA_C_16F) visit(__half{});
  if (type == CUDA_R_16BF || type == CUDA_C_16BF) visit(__nv_bfloat16{});
  if (type == CUDA_R_8I) visit(std::int8_t{});
  if (type == CUDA_R_32I) visit(std::int32_t{});
}

template <class Part>
double widen(Part part) {
  if constexpr (std::is_arithmetic_v<Part>) {
    return part;
  } else {
    return static_cast<float>(part);
  }
}

template <class Part>
Part narrow(double value) {
  if constexpr (std::is_integral_v<Part>) {
    return static_cast<Part>(std::llrint(value));
  } else if constexpr (std::is_floating_point_v<Part>) {
    return static_cast<Part>(value);
  } else {
    return Part(static_cast<float>(value));
  }
}

void decode(const void* from, cudaDataType type, std::int64_t step, std::span<Number> numbers) {
  const int parts = is_complex(type) ? 2 : 1;
  with_part(type, [&]<class Part>(Part) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Part* part = static_cast<const Part*>(from) + i * step * parts;
      numbers[i] = {widen(part[0]), parts == 2 ? widen(part[1]) : 0};
    }
  });
}

void encode(std::span<const Number> numbers, void* to, cudaDataType type, std::int64_t step) {
  const int parts = is_complex(type) ? 2 : 1;
  with_part(type, [&]<class Part>(Part) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      Part* part = static_cast<Part*>(to) + i * step * parts;
      part[0] = narrow<Part>(numbers[i].real());
      if (parts == 2) part[1] = narrow<Part>(numbers[i].imag());
    }
  });
}

/// Calls `visit` with something that has the size of an element, for copies that keep every bit.
template <class Visit>
void with_bytes(cudaDataType type, Visit visit) {
  const std::size_t size = size_of(type);
  if (size == 1) visit(std::array<char, 1>{});
  if (size == 2) visit(std::array<char, 2>{});
  if (size == 4) visit(std::array<char, 4>{});
  if (size == 8) visit(std::array<char, 8>{});
  if (size == 16) visit(std::array<char, 16>{});
}

/// Copies go by tiles, so that a transposition uses all of each cache line.
constexpr std::int64_t kTileRows = 16;
constexpr std::int64_t kTileColumns = 64;

void copy_tile(const View& from, const View& to, std::int64_t top, std::int64_t left,
               bool conjugates) {
  const std::int64_t bottom = std::min(top + kTileRows, from.rows);
  const std::int64_t count = std::min(kTileColumns, from.columns - left);
  if (from.type == to.type && !conjugates) {
    return with_bytes(from.type, [=]<class Bytes>(Bytes) {
      for (std::int64_t row = top; row < bottom; ++row) {
        for (std::int64_t column = left; column < left + count; ++column) {
          to.row<Bytes>(row)[column * to.column_step] =
              from.row<Bytes>(row)[column * from.column_step];
        }
      }
    });
  }
  std::array<Number, kTileColumns> buffer;
  const std::span numbers(buffer.data(), count);
  for (std::int64_t row = top; row < bottom; ++row) {
    decode(from.at(row, left), from.type, from.column_step, numbers);
    if (conjugates) std::ranges::transform(numbers, numbers.begin(), conjugate<Number>);
    encode(numbers, to.at(row, left), to.type, to.column_step);
  }
}

bool serves(const View& view, cudaDataType type, bool conjugates) {
  return view.type == type && !(conjugates && is_complex(type)) &&
         (view.column_step == 1 || view.columns == 1);
}

}  // namespace

bool is_complex(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F || type == CUDA_C_16F || type == CUDA_C_16BF;
}

void require_operation(cusparseOperation_t operation, cudaDataType type) {
  require_operation(operation);
  require(operation != CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE || is_complex(type));
}

std::size_t size_of(cudaDataType type) {
  std::size_t size = 0;
  with_part(type, [&](auto part) { size = sizeof(part); });
  return is_complex(type) ? 2 * size : size;
}

bool is_working_type(cudaDataType type) { return working_type(type) == type; }

cudaDataType working_type(cudaDataType type) {
  if (type == CUDA_C_64F) return CUDA_C_64F;
  if (type == CUDA_R_64F || type == CUDA_R_32I) return CUDA_R_64F;
  return is_complex(type) ? CUDA_C_32F : CUDA_R_32F;
}

Number load_number(const void* from, cudaDataType type) {
  Number number;
  decode(from, type, 1, {&number, 1});
  return number;
}

void store_number(Number number, void* to, cudaDataType type) { encode({&number, 1}, to, type, 1); }

libraries::Range View::range() const {
  return column_step == 1 ? libraries::matrix_of(data, columns, rows, row_step, size_of(type))
                          : libraries::matrix_of(data, rows, columns, column_step, size_of(type));
}

void name_rows(Work& work, Use use, const View& view, std::span<const int> rows,
               const char* argument) {
  if (!work.is_checked()) return (work.*use)(view.range(), argument);
  std::vector<char> is_used(view.rows + 1);
  for (const int row : rows) is_used[row] = 1;
  for (std::int64_t first = 0, end = 0; first < view.rows; first = ++end) {
    while (is_used[end] != 0) ++end;
    if (end > first) (work.*use)(view.some_rows(first, end).range(), argument);
  }
}

void copy_numbers(Work& work, const View& from, const View& to, bool conjugates) {
  if (from.rows > from.columns && (from.columns == 1 || from.row_step + to.row_step == 2)) {
    return copy_numbers(work, from.transposed(), to.transposed(), conjugates);
  }
  const std::int64_t across = (from.columns + kTileColumns - 1) / kTileColumns;
  const std::int64_t down = (from.rows + kTileRows - 1) / kTileRows;
  share(work, across * down, from.rows * from.columns, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t tile = first; tile < end; ++tile) {
      copy_tile(from, to, tile / across * kTileRows, tile % across * kTileColumns,
                conjugates && is_complex(from.type));
    }
  });
}

void gather_numbers(Work& work, const View& from, std::span<const int> positions, const View& to) {
  share(work, to.rows, to.rows, [&](std::size_t first, std::size_t end) {
    with_bytes(from.type, [=]<class Bytes>(Bytes) {
      for (std::size_t i = first; i < end; ++i) *to.row<Bytes>(i) = *from.row<Bytes>(positions[i]);
    });
  });
}

void scatter_numbers(const View& from, std::span<const int> positions, const View& to) {
  with_bytes(from.type, [=]<class Bytes>(Bytes) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      *to.row<Bytes>(positions[i]) = *from.row<Bytes>(i);
    }
  });
}

Numbers temporary(cudaDataType type, std::int64_t rows, std::int64_t columns) {
  Numbers numbers{{nullptr, type, rows, columns, columns, 1}};
  numbers.storage = std::make_unique_for_overwrite<std::byte[]>(rows * columns * size_of(type));
  numbers.data = numbers.storage.get();
  return numbers;
}

Numbers copy_of(Work& work, const View& view, cudaDataType type, bool conjugates) {
  Numbers copy = temporary(type, view.rows, view.columns);
  copy_numbers(work, view, copy, conjugates);
  return copy;
}

Numbers by_rows(Work& work, const View& view, cudaDataType type, bool conjugates) {
  return serves(view, type, conjugates) ? Numbers{view} : copy_of(work, view, type, conjugates);
}

Numbers read_rows(Work& work, const View& view, std::span<const int> used, cudaDataType type,
                  bool conjugates, const char* argument) {
  name_rows(work, &Work::reads, view, used, argument);
  // A copy also touches the other rows.
  if (work.is_checked() && !serves(view, type, conjugates)) work.peeks(view.range(), argument);
  return by_rows(work, view, type, conjugates);
}

Factor::Factor(const Handle& handle, Array pointer) : on_device_(pointer) {
  require(pointer.data != nullptr);
  if (handle.has_device_scalars()) return;
  value_ = load_number(pointer.data, pointer.type);
  on_device_.data = nullptr;
}

Number Factor::get(Work& work, const char* argument) const {
  if (on_device_.data == nullptr) return value_;
  work.reads(vector_view(on_device_, 1).range(), argument);
  return load_number(on_device_.data, on_device_.type);
}

void share(Work& work, std::int64_t count, std::int64_t total_work,
           const std::function<void(std::size_t, std::size_t)>& part) {
  work.for_stretches(count, count / std::max<std::int64_t>(total_work / kLeastWork, 1), part);
}

}  // namespace anywarp::sparse
