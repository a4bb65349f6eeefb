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

#include "support/internal_error.h"

namespace anywarp::blas {

using Int = std::int64_t;
/// Holds a value of any type exactly.
using Number = std::complex<double>;

constexpr cudaDataType type_of(const float*) { return CUDA_R_32F; }
constexpr cudaDataType type_of(const double*) { return CUDA_R_64F; }
constexpr cudaDataType type_of(const cuComplex*) { return CUDA_C_32F; }
constexpr cudaDataType type_of(const cuDoubleComplex*) { return CUDA_C_64F; }
constexpr cudaDataType type_of(const __half*) { return CUDA_R_16F; }
constexpr cudaDataType type_of(const __nv_bfloat16*) { return CUDA_R_16BF; }
constexpr cudaDataType type_of(const std::int32_t*) { return CUDA_R_32I; }
constexpr cudaDataType type_of(const std::int64_t*) { return CUDA_R_64I; }

/// The type of the real part.
cudaDataType real_type(cudaDataType type);
inline bool is_complex(cudaDataType type) { return real_type(type) != type; }
/// The type that arithmetic is done in, which is single precision for narrower ones.
cudaDataType working_type(cudaDataType type);
Int element_bytes(cudaDataType type);

struct Elements {
  std::byte* start = nullptr;
  cudaDataType type = CUDA_R_32F;

  Elements() = default;
  Elements(const void* pointer, cudaDataType of)
      : start(static_cast<std::byte*>(const_cast<void*>(pointer))), type(of) {}
  template <class T>
  Elements(const T* pointer) : Elements(pointer, type_of(pointer)) {}

  Elements operator+(Int count) const { return {start + (count * element_bytes(type)), type}; }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(start);
  }

  // These are too slow for an inner loop. A real type drops the imaginary part.
  [[nodiscard]] Number get(Int index = 0) const;
  void set(Number value, Int index = 0) const;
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
      : bytes_(std::make_unique_for_overwrite<std::byte[]>(count * element_bytes(type))),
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
