// The operations of level 3 that add products to one triangle of C.
//
// The triangle is cut into square tiles for the threads. One on the diagonal is a smaller case of
// the same operation, and any other is one or two general products.
#include <algorithm>
#include <optional>

#include "libraries/blas/level3.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"
#include "libraries/common/call.h"

namespace anywarp::blas {
namespace {

constinit Routine tile_routine("sgemm dgemm cgemm zgemm");
constinit Routine syrk_routine("ssyrk dsyrk csyrk zsyrk");
constinit Routine herk_routine("- - cherk zherk");
constinit Routine syr2k_routine("ssyr2k dsyr2k csyr2k zsyr2k");
constinit Routine her2k_routine("- - cher2k zher2k");

/// What is added, where ' is the transpose or its conjugate.
enum class Terms : std::uint8_t {
  kSquare,    ///< A A'
  kMirrored,  ///< A B' + B A'
  kOne,       ///< A B'
};

struct RankUpdate {
  Terms terms;
  cublasOperation_t mirror;  ///< the ' above
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  Int k;
  Region a;
  Region b;
  Region c;
  Number alpha;
  Number beta;

  void run(Work& work) const {
    constexpr Int kUnit = 96;
    constexpr Int kMostTiles = 12;  // along one side
    const Int n = c.rows;
    const Int least = std::max(n / kMostTiles, k < kUnit ? 2 * kUnit : kUnit);
    const Int side = (least + kUnit - 1) / kUnit * kUnit;
    const Int tiles = (n + side - 1) / side;
    work.for_each(tiles * (tiles + 1) / 2, [&](Int index) {
      Int far = 0;
      while (index > far) index -= ++far;
      const bool is_lower = uplo == CUBLAS_FILL_MODE_LOWER;
      const Int row = side * (is_lower ? far : index);
      const Int column = side * (is_lower ? index : far);
      const Region tile = c.block(row, column, std::min(side, n - row), std::min(side, n - column));
      if (row == column) return update_diagonal(row, tile);
      add(alpha, a, row, b, column, beta, tile);
      if (terms != Terms::kMirrored) return;
      add(mirror == CUBLAS_OP_C ? std::conj(alpha) : alpha, b, row, a, column, 1, tile);
    });
  }

  /// Row `index` of op(matrix).
  [[nodiscard]] Elements from(const Region& matrix, Int index) const {
    return matrix.data + (trans == CUBLAS_OP_N ? index : index * matrix.leading);
  }

  void add(Number factor, const Region& left, Int row, const Region& right, Int column, Number kept,
           const Region& tile) const {
    tile_routine(c.data.type, {trans, trans == CUBLAS_OP_N ? mirror : CUBLAS_OP_N, tile.rows,
                               tile.columns, k, factor, from(left, row), left.leading,
                               from(right, column), right.leading, kept, tile.data, tile.leading});
  }

  void update_diagonal(Int first, const Region& tile) const {
    const cudaDataType type = c.data.type;
    const bool is_hermitian = mirror == CUBLAS_OP_C;
    const Int n = tile.rows;
    if (terms == Terms::kSquare) {
      (is_hermitian ? herk_routine : syrk_routine)(
          type,
          {uplo, trans, n, k, alpha, from(a, first), a.leading, beta, tile.data, tile.leading});
    } else if (terms == Terms::kMirrored) {
      (is_hermitian ? her2k_routine : syr2k_routine)(
          type, {uplo, trans, n, k, alpha, from(a, first), a.leading, from(b, first), b.leading,
                 beta, tile.data, tile.leading});
    } else {
      // The whole square is worked out in a copy, and half of it is kept.
      const Scratch scratch(type, n * n);
      const Region square = Region::general(scratch.data(), n, n, n);
      const Region half = Region::triangle(scratch.data(), uplo, n, n);
      const Region target = Region::triangle(tile.data, uplo, n, tile.leading);
      scale(square, 0);
      if (beta != 0.0) convert(target, half);
      add(alpha, a, first, b, first, beta, square);
      convert(half, target);
    }
  }
};

void update_rank(Terms terms, cublasOperation_t mirror, cublasHandle_t handle,
                 cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, Elements alpha,
                 Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c, Int ldc) {
  const Handle& own = handle_of(handle);
  const Region left = Region::before(trans, a, n, k, lda);
  const Region right = Region::before(trans, b, n, k, ldb);
  const Region output = Region::triangle(c, uplo, n, ldc);
  if (trans != CUBLAS_OP_N) trans = mirror;
  if (n == 0) return;
  libraries::submit(
      own.stream, [=, alpha = Factor(own, alpha), beta = Factor(own, beta)](Work& work) {
        RankUpdate update{terms,
                          mirror,
                          uplo,
                          trans,
                          k,
                          left,
                          right,
                          output,
                          alpha.get(work, "alpha"),
                          beta.get(work, "beta")};
        const bool has_product = k != 0 && update.alpha != 0.0;
        if (!has_product && update.beta == 1.0) return;
        if (has_product) name(work, &Work::reads, left, "A");
        if (has_product && terms != Terms::kSquare) name(work, &Work::reads, right, "B");
        name(work, use_of_result(update.beta), output, "C");
        std::optional<Scratch> wide;
        if (has_product && a.type != c.type) {
          wide.emplace(c.type, n * k);
          update.a = update.b = Region::general(wide->data(), left.rows, left.columns, left.rows);
          convert(left, update.a);
        }
        if (has_product) {
          update.run(work);
        } else {
          scale(output, update.beta);
        }
        if (mirror != CUBLAS_OP_C) return;
        for (Int i = 0; i < n; ++i) c.set(c.get(i * (ldc + 1)).real(), i * (ldc + 1));
      });
}

void require_update_types(cudaDataType a_type, cudaDataType c_type) {
  libraries::require((a_type == CUDA_C_8I || a_type == CUDA_C_32F) && c_type == CUDA_C_32F,
                     CUBLAS_STATUS_NOT_SUPPORTED);
}

}  // namespace

void syrk(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
          Elements alpha, Elements a, Int lda, Elements beta, Elements c, Int ldc) {
  update_rank(Terms::kSquare, CUBLAS_OP_T, handle, uplo, trans, n, k, alpha, a, lda, a, lda, beta,
              c, ldc);
}

void syr2k(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc) {
  update_rank(Terms::kMirrored, CUBLAS_OP_T, handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta,
              c, ldc);
}

void syrkx(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc) {
  update_rank(Terms::kOne, CUBLAS_OP_T, handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c,
              ldc);
}

void syrk_ex(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
             Elements alpha, const void* a, cudaDataType a_type, Int lda, Elements beta, void* c,
             cudaDataType c_type, Int ldc) {
  require_update_types(a_type, c_type);
  syrk(handle, uplo, trans, n, k, alpha, {a, a_type}, lda, beta, {c, c_type}, ldc);
}

void herk(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
          Elements alpha, Elements a, Int lda, Elements beta, Elements c, Int ldc) {
  update_rank(Terms::kSquare, CUBLAS_OP_C, handle, uplo, trans, n, k, alpha, a, lda, a, lda, beta,
              c, ldc);
}

void her2k(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc) {
  update_rank(Terms::kMirrored, CUBLAS_OP_C, handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta,
              c, ldc);
}

void herkx(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc) {
  update_rank(Terms::kOne, CUBLAS_OP_C, handle, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c,
              ldc);
}

void herk_ex(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
             Elements alpha, const void* a, cudaDataType a_type, Int lda, Elements beta, void* c,
             cudaDataType c_type, Int ldc) {
  require_update_types(a_type, c_type);
  herk(handle, uplo, trans, n, k, alpha, {a, a_type}, lda, beta, {c, c_type}, ldc);
}

}  // namespace anywarp::blas
