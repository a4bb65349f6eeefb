// One argument of a product: a matrix for each member of the batch.
#pragma once

#include "libraries/blas/gemm/elements.h"
#include "libraries/common/work.h"

namespace anywarp::products {

/// Rows and columns are counted as the product sees them, after the transposition.
struct Matrices {
  const char* name = "";  ///< in the manual
  const void* start = nullptr;
  cudaDataType type = CUDA_R_32F;
  std::int64_t leading = 0;
  std::int64_t stride = 0;  ///< in elements
  bool is_array = false;    ///< `start` holds a pointer to each matrix
  bool is_transposed = false;
  bool is_conjugated = false;
  bool is_on_host = false;  ///< and so not named to the device

  [[nodiscard]] Block at(std::int64_t index, std::int64_t row = 0, std::int64_t column = 0) const {
    const void* base = is_array ? static_cast<const void* const*>(start)[index] : start;
    const std::int64_t offset = (is_array ? 0 : index * stride) +
                                (is_transposed ? column + row * leading : row + column * leading);
    return {static_cast<std::byte*>(const_cast<void*>(base)) + offset * bytes_in(type), type,
            leading};
  }

  [[nodiscard]] Matrices transposed() const {
    Matrices other = *this;
    other.is_transposed = !is_transposed;
    return other;
  }
};

/// `Work::reads` or one of its kin.
using Use = void (libraries::Work::*)(const libraries::Range&, const char*);

void name_ranges(libraries::Work& work, Use use, const Matrices& matrices, std::int64_t rows,
                 std::int64_t columns, std::int64_t count);

/// Alpha or beta, of a type that is known only at run time. One on the host is read at once.
class Factor {
 public:
  Factor(const void* pointer, cudaDataType type, bool is_on_device)
      : on_device_(is_on_device ? pointer : nullptr),
        type_(type),
        value_(is_on_device ? 0 : read_number(pointer, type)) {}
  explicit Factor(Number value) : value_(value) {}

  /// False for one on the device.
  [[nodiscard]] bool is_known_nonzero() const { return value_ != 0.0; }

  Number get(libraries::Work& work, const char* argument) const {
    if (on_device_ == nullptr) return value_;
    work.reads(libraries::bytes_of(on_device_, bytes_in(type_)), argument);
    return read_number(on_device_, type_);
  }

 private:
  const void* on_device_ = nullptr;
  cudaDataType type_ = CUDA_R_32F;
  Number value_;
};

}  // namespace anywarp::products
