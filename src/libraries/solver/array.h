// Arrays that know the type of their elements only at run time.
//
// cusolverDnDpotrf's `double*` and cusolverDnXpotrf's type and `void*` both become an Array, so one
// function, which is no template, serves all forms.
#pragma once

#include <cuComplex.h>
#include <library_types.h>

#include <complex>
#include <cstddef>
#include <cstdint>

namespace anywarp::solver {

/// Holds an element of any type exactly.
using Number = std::complex<double>;

inline bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }
inline bool is_single(cudaDataType type) { return type == CUDA_R_32F || type == CUDA_C_32F; }
inline bool is_known(cudaDataType type) {
  return is_complex(type) || type == CUDA_R_32F || type == CUDA_R_64F;
}
inline cudaDataType real_of(cudaDataType type) { return is_single(type) ? CUDA_R_32F : CUDA_R_64F; }
inline cudaDataType complex_of(cudaDataType type) {
  return is_single(type) ? CUDA_C_32F : CUDA_C_64F;
}
inline std::size_t size_of(cudaDataType type) {
  return (is_single(type) ? sizeof(float) : sizeof(double)) * (is_complex(type) ? 2 : 1);
}

struct Array {
  Array() = default;
  Array(cudaDataType type, const void* start) : type(type), start(const_cast<void*>(start)) {}
  Array(const float* start) : Array(CUDA_R_32F, start) {}
  Array(const double* start) : Array(CUDA_R_64F, start) {}
  Array(const cuComplex* start) : Array(CUDA_C_32F, start) {}
  Array(const cuDoubleComplex* start) : Array(CUDA_C_64F, start) {}

  [[nodiscard]] Array after(std::int64_t count) const {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(start) + count * size_of(type);
    return {type, reinterpret_cast<void*>(address)};
  }

  [[nodiscard]] Number get(std::int64_t index) const {
    if (type == CUDA_R_32F) return static_cast<float*>(start)[index];
    if (type == CUDA_R_64F) return static_cast<double*>(start)[index];
    if (type == CUDA_C_32F) return static_cast<std::complex<float>*>(start)[index];
    return static_cast<Number*>(start)[index];
  }

  /// A real array takes the real part.
  void set(std::int64_t index, Number value) const {
    if (type == CUDA_R_32F) {
      static_cast<float*>(start)[index] = value.real();
    } else if (type == CUDA_R_64F) {
      static_cast<double*>(start)[index] = value.real();
    } else if (type == CUDA_C_32F) {
      static_cast<std::complex<float>*>(start)[index] = value;
    } else {
      static_cast<Number*>(start)[index] = value;
    }
  }

  cudaDataType type = CUDA_R_64F;
  void* start = nullptr;
};

/// For an argument that is passed by value.
template <class T>
Number number_of(T value) {
  return Array(&value).get(0);
}

}  // namespace anywarp::solver
