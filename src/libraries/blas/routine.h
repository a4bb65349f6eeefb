// Calling OpenBLAS for a type that is known only at run time.
//
//     constinit Routine routine("saxpy daxpy caxpy zaxpy");
//     routine(type, {n, alpha, x, incx, y, incy});
//
// This uses the Fortran interface, where every argument is a pointer, so that the four forms of a
// routine are called alike.
#pragma once

#include <array>
#include <atomic>
#include <initializer_list>
#include <string_view>

#include "libraries/blas/elements.h"

namespace anywarp::blas {

class Routine {
 public:
  class Argument {
   public:
    Argument(Int size);
    Argument(int size) : value_{.size = size} {}
    Argument(char letter) : value_{.letter = letter} {}
    Argument(cublasOperation_t operation) : Argument("NTC"[operation]) {}
    Argument(cublasFillMode_t part) : Argument("LU"[part]) {}
    Argument(cublasSideMode_t side) : Argument("LR"[side]) {}
    Argument(cublasDiagType_t diagonal) : Argument("NU"[diagonal]) {}
    /// A routine that takes a real number reads the real part.
    Argument(Number number) : value_{.doubles = {number.real(), number.imag()}}, is_number_(true) {}
    Argument(Elements array) : value_{.array = array.start}, is_array_(true) {}
    Argument(const int* array) : Argument(Elements(array)) {}

   private:
    friend Routine;
    union Value {
      int size;
      char letter;
      std::array<float, 2> floats;
      std::array<double, 2> doubles;
      void* array;
    } value_;
    bool is_number_ = false;
    bool is_array_ = false;
  };
  using Arguments = std::initializer_list<Argument>;

  /// The names for float, double and their complex types, with `-` for one that does not exist.
  explicit constexpr Routine(std::string_view names) : names_(names) {}

  void operator()(cudaDataType type, Arguments arguments);
  /// For a routine that gives a value of type `result`, which may also be CUDA_R_32I.
  Number value(cudaDataType type, cudaDataType result, Arguments arguments);

 private:
  static constexpr std::size_t kMostArguments = 16;
  struct Frame;

  void* find(cudaDataType type);

  std::string_view names_;
  std::array<std::atomic<void*>, 4> found_{};
};

}  // namespace anywarp::blas
