#include "libraries/blas/gemm/panels.h"

#include <array>

#include "libraries/blas/gemm/tiling.h"
#include "libraries/common/openblas.h"

namespace anywarp::products {
namespace {

CBLAS_TRANSPOSE operation_of(bool is_transposed, bool is_conjugated = false) {
  if (is_conjugated) return is_transposed ? CblasConjTrans : CblasConjNoTrans;
  return is_transposed ? CblasTrans : CblasNoTrans;
}

template <class T>
T* elements_of(const Block& block) {
  return reinterpret_cast<T*>(block.start);
}

template <class T, class Gemm, class Gemv>
void multiply_reals(Gemm gemm, Gemv gemv, int rows, int columns, int depth, T alpha, const Panel& a,
                    const Panel& b, T beta, const Block& sums) {
  const int lda = a.block.leading, ldb = b.block.leading, ldc = sums.leading;
  const T* left = elements_of<T>(a.block);
  const T* right = elements_of<T>(b.block);
  T* result = elements_of<T>(sums);
  // Gemm would first copy the matrix, which takes longer than multiplying it with a few vectors.
  const auto times_vector = [&](const T* matrix, int leading, bool is_transposed, int length,
                                const T* x, int incx, T* y, int incy) {
    gemv(CblasColMajor, operation_of(is_transposed), is_transposed ? depth : length,
         is_transposed ? length : depth, alpha, matrix, leading, x, incx, beta, y, incy);
  };
  if (depth == 0 || std::min(rows, columns) > kMostVectors) {
    gemm(CblasColMajor, operation_of(a.is_transposed), operation_of(b.is_transposed), rows, columns,
         depth, alpha, left, lda, right, ldb, beta, result, ldc);
  } else if (columns <= rows) {
    for (std::int64_t column = 0; column < columns; ++column) {
      times_vector(left, lda, a.is_transposed, rows, right + column * (b.is_transposed ? 1 : ldb),
                   b.is_transposed ? ldb : 1, result + column * ldc, 1);
    }
  } else {
    for (std::int64_t row = 0; row < rows; ++row) {
      times_vector(right, ldb, !b.is_transposed, columns, left + row * (a.is_transposed ? lda : 1),
                   a.is_transposed ? 1 : lda, result + row, ldc);
    }
  }
}

template <class T, class Gemm>
void multiply_complex(Gemm gemm, int rows, int columns, int depth, T alpha, const Panel& a,
                      const Panel& b, T beta, const Block& sums) {
  gemm(CblasColMajor, operation_of(a.is_transposed, a.is_conjugated),
       operation_of(b.is_transposed, b.is_conjugated), rows, columns, depth, &alpha, a.block.start,
       a.block.leading, b.block.start, b.block.leading, &beta, sums.start, sums.leading);
}

template <class T, class GemmBatch>
void multiply_members_as(GemmBatch gemm_batch, const Product& product, std::int64_t first,
                         std::int64_t end, T alpha, T beta) {
  constexpr std::int64_t kMostInCall = 128;
  const CBLAS_TRANSPOSE transa = operation_of(product.a.is_transposed);
  const CBLAS_TRANSPOSE transb = operation_of(product.b.is_transposed);
  const int m = product.m, n = product.n, k = product.k;
  const int lda = product.a.leading, ldb = product.b.leading, ldc = product.d.leading;
  std::array<const T*, kMostInCall> a, b;
  std::array<T*, kMostInCall> c;
  for (; first < end; first += kMostInCall) {
    const int count = std::min(kMostInCall, end - first);
    for (int index = 0; index < count; ++index) {
      a[index] = elements_of<T>(product.a.at(first + index));
      b[index] = elements_of<T>(product.b.at(first + index));
      c[index] = elements_of<T>(product.d.at(first + index));
    }
    gemm_batch(CblasColMajor, &transa, &transb, &m, &n, &k, &alpha, a.data(), &lda, b.data(), &ldb,
               &beta, c.data(), &ldc, 1, &count);
  }
}

}  // namespace

void multiply(std::int64_t rows, std::int64_t columns, std::int64_t depth, Number alpha,
              const Panel& a, const Panel& b, Number beta, const Block& sums) {
  using Single = std::complex<float>;
  if (sums.type == CUDA_R_32F) {
    multiply_reals<float>(OPENBLAS(cblas_sgemm), OPENBLAS(cblas_sgemv), rows, columns, depth,
                          alpha.real(), a, b, beta.real(), sums);
  } else if (sums.type == CUDA_R_64F) {
    multiply_reals<double>(OPENBLAS(cblas_dgemm), OPENBLAS(cblas_dgemv), rows, columns, depth,
                           alpha.real(), a, b, beta.real(), sums);
  } else if (sums.type == CUDA_C_32F) {
    multiply_complex(OPENBLAS(cblas_cgemm), rows, columns, depth, Single(alpha), a, b, Single(beta),
                     sums);
  } else {
    multiply_complex(OPENBLAS(cblas_zgemm), rows, columns, depth, alpha, a, b, beta, sums);
  }
}

void multiply_members(const Product& product, std::int64_t first, std::int64_t end, Number alpha,
                      Number beta) {
  if (product.arithmetic == CUDA_R_32F) {
    multiply_members_as<float>(OPENBLAS(cblas_sgemm_batch), product, first, end, alpha.real(),
                               beta.real());
  } else {
    multiply_members_as<double>(OPENBLAS(cblas_dgemm_batch), product, first, end, alpha.real(),
                                beta.real());
  }
}

}  // namespace anywarp::products
