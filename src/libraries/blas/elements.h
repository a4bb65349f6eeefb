// Arrays whose type of element is known only at run time.
//
// Each operation exists for four types or more, and the Ex forms take the types as arguments. So
// an entry point's `const float* x` becomes an `Elements`, which remembers the type, and one
// function serves all forms.
#pragma once

#include <cublas_api.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "libraries/blas/gemm/elements.h"
#include "support/internal_error.h"

namespace anywarp::blas {

using Int = std::int64_t;
using products::bytes_in;
using products::is_complex;
using products::Number;

constexpr cudaDataType type_of(const float*) { return CUDA_R_32F; }
constexpr cudaDataType type_of(const double*) { return CUDA_R_64F; }
constexpr cudaDataType type_of(const cuComplex*) { return CUDA_C_32F; }
constexpr cudaDataType type_of(const cuDoubleComplex*) { return CUDA_C_64F; }
constexpr cudaDataType type_of(const __half*) { return CUDA_R_16F; }
constexpr cudaDataType type_of(const __nv_bfloat16*) { return CUDA_R_16BF; }
constexpr cudaDataType type_of(const std::int32_t*) { return CUDA_R_32I; }
constexpr cudaDataType type_of(const std::int64_t*) { return CUDA_R_64I; }

/// The type of the real part.
constexpr cudaDataType real_type(cudaDataType type) {
  if (type == CUDA_C_8I) return CUDA_R_8I;
  return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

/// The type that arithmetic is done in, which is single precision for narrower ones.
constexpr cudaDataType working_type(cudaDataType type) {
  if (real_type(type) == CUDA_R_64F) return type;
  return is_complex(type) ? CUDA_C_32F : CUDA_R_32F;
}

struct Elements {
  std::byte* start = nullptr;
  cudaDataType type = CUDA_R_32F;

  Elements() = default;
  Elements(const void* pointer, cudaDataType of)
      : start(static_cast<std::byte*>(const_cast<void*>(pointer))), type(of) {}
  template <class T>
  Elements(const T* pointer) : Elements(pointer, type_of(pointer)) {}

  Elements operator+(Int count) const { return {start + (count * bytes_in(type)), type}; }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(start);
  }

  // These are too slow for an inner loop. A real type drops the imaginary part.
  [[nodiscard]] Number get(Int index = 0) const {
    return products::read_number((*this + index).start, type);
  }
  void set(Number value, Int index = 0) const {
    products::write_number((*this + index).start, type, value);
  }
};

/// As in BLAS, `data` is the lowest address, which holds the last element if the step is negative.
struct Vector {
  Elements data;
  Int count = 0;
  Int step = 1;

  [[nodiscard]] Vector slice(Int first, Int end) const {
    return {data + (step < 0 ? (end - count) * step : first * step), end - first, step};
  }
};

/// The types are the same, or one is the other's working type.
void convert(const Vector& from, const Vector& to);

/// A temporary array, which starts with no values.
class Scratch {
 public:
  Scratch(cudaDataType type, Int count)
      : bytes_(std::make_unique_for_overwrite<std::byte[]>(count * bytes_in(type))),
        vector_{{bytes_.get(), type}, count} {}

  [[nodiscard]] Elements data() const { return vector_.data; }
  [[nodiscard]] const Vector& vector() const { return vector_; }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  Vector vector_;
};

/// A vector in its working type: itself, or a copy.
class Widened : public Vector {
 public:
  explicit Widened(const Vector& original);
  /// Brings the original up to date.
  void store() const;

 private:
  Vector original_;
  std::unique_ptr<Scratch> copy_;
};

/// Calls `body` with a zero of the C++ type, which is one of the four that BLAS has.
template <class Body>
void with_type(cudaDataType type, const Body& body) {
  if (type == CUDA_R_32F) return body(float{});
  if (type == CUDA_R_64F) return body(double{});
  if (type == CUDA_C_32F) return body(std::complex<float>{});
  support::ensure(type == CUDA_C_64F, "arithmetic is done in a working type");
  body(Number{});
}

template <class T>
T number_as(Number value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value.real();
  } else {
    return T(value);
  }
}

/// Without the slow recovery of infinities that the operator has, and that BLAS does not.
template <class T>
T times(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a * b;
  } else {
    return {(a.real() * b.real()) - (a.imag() * b.imag()),
            (a.real() * b.imag()) + (a.imag() * b.real())};
  }
}

}  // namespace anywarp::blas
