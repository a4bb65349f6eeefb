// Level 2, in full, banded and packed storage, and in batches.
#include <algorithm>

#include "trial.h"

namespace {

constexpr int kLarge = 200;

/// An empty matrix leaves y alone.
void expect_product(const Operand& alpha, const Dense& a, const Operand& x, const Operand& beta,
                    Operand& y) {
  if (a.values.empty()) return;
  if (beta.value(0, 0) == 0.0) y.spoil();
  y.expect((alpha.value(0, 0) * (a * x.value)) + (beta.value(0, 0) * y.value), a.columns);
}

void gemv_or_gbmv(Trial& t) {
  const bool is_band = t.one_in(2);
  const bool is_huge = !is_band && t.one_in(12);
  const cublasOperation_t trans = t.operation();
  const int m = is_huge ? t.between(1100, 1300) : t.size(kLarge),
            n = is_huge ? t.between(130, 200) : t.size(kLarge);
  const int kl = t.between(0, 6), ku = t.between(0, 6), ld = kl + ku + t.between(1, 3);
  const auto band = [=](int i, int j) {
    return i - j > kl || j - i > ku ? -1 : ku + i - j + (j * ld);
  };
  Operand& a = is_band ? t.operand(m, n, ld, band) : t.general(m, n);
  const Dense matrix = op(trans, a.value);
  Operand &alpha = t.factor(t.type), &beta = t.factor(t.type);
  Operand &x = t.vector(matrix.columns, t.increment()), &y = t.vector(matrix.rows, t.increment());
  expect_product(alpha, matrix, x, beta, y);
  t.run(is_band ? "gbmv" : "gemv", [&] {
    return is_band ? ALL(gbmv, trans, m, n, kl, ku, alpha, a, a.ld, x, x.ld, beta, y, y.ld)
                   : ALL(gemv, trans, m, n, alpha, a, a.ld, x, x.ld, beta, y, y.ld);
  });
}

/// The types of a batch of gemv. One of floats may become one of halves.
struct BatchTypes {
  explicit BatchTypes(Trial& t) : factor(t.type), input(t.type), output(t.type) {
    if (t.type != CUDA_R_32F || t.one_in(4)) return;
    input = t.one_in(2) ? CUDA_R_16F : CUDA_R_16BF;
    if (t.one_in(2)) output = input;
  }
  cudaDataType factor, input, output;
};

#define BATCH_FORM(name, ...)                                                     \
  (types.input == types.factor ? ALL(name, __VA_ARGS__)                           \
   : types.input == CUDA_R_16F ? EITHER(SIZED, HSS##name, HSH##name, __VA_ARGS__) \
                               : EITHER(SIZED, TSS##name, TST##name, __VA_ARGS__))

void gemv_batched(Trial& t) {
  const BatchTypes types(t);
  const cublasOperation_t trans = t.operation();
  const int m = t.size(2 * kLarge), n = t.size(2 * kLarge), count = t.between(0, 3);
  const int lda = std::max(m, 1) + t.between(0, 2), incx = t.increment(), incy = t.increment();
  Operand &alpha = t.factor(types.factor), &beta = t.factor(types.factor);
  std::vector<Operand*> a, x, y;
  for (int i = 0; i < count; ++i) {
    t.type = types.input;
    a.push_back(&t.general(m, n, lda));
    x.push_back(&t.vector(trans == CUBLAS_OP_N ? n : m, incx));
    t.type = types.output;
    y.push_back(&t.vector(trans == CUBLAS_OP_N ? m : n, incy));
    expect_product(alpha, op(trans, a[i]->value), *x[i], beta, *y[i]);
  }
  t.type = types.output;
  const Pointer as = t.list(a), xs = t.list(x), ys = t.list(y);
  t.run("gemvBatched", [&] {
    return BATCH_FORM(gemvBatched, trans, m, n, alpha, as, lda, xs, incx, beta, ys, incy, count);
  });
}

/// One matrix serves all, so the batch is a product of matrices.
void gemv_strided(Trial& t) {
  const BatchTypes types(t);
  const cublasOperation_t trans = t.operation();
  const int m = 1 + t.size(kLarge), n = 1 + t.size(kLarge), count = t.size(40);
  Operand &alpha = t.factor(types.factor), &beta = t.factor(types.factor);
  t.type = types.input;
  Operand &a = t.general(m, n), &x = t.general(trans == CUBLAS_OP_N ? n : m, count);
  t.type = types.output;
  Operand& y = t.general(trans == CUBLAS_OP_N ? m : n, count);
  expect_product(alpha, op(trans, a.value), x, beta, y);
  t.run("gemvStridedBatched", [&] {
    return BATCH_FORM(gemvStridedBatched, trans, m, n, alpha, a, a.ld, 0, x, 1, x.ld, beta, y, 1,
                      y.ld, count);
  });
}

void symmetric_product(Trial& t) {
  const auto storage = static_cast<Trial::Storage>(t.between(0, 2));
  const bool is_symv = storage == Trial::kFull && t.one_in(2);
  const cublasFillMode_t uplo = t.part();
  const int n = t.size(kLarge), k = t.between(0, 6);
  Operand &a = t.triangle(storage, uplo, n, k), &alpha = t.factor(t.type), &beta = t.factor(t.type);
  Operand &x = t.vector(n, t.increment()), &y = t.vector(n, t.increment());
  expect_product(alpha, mirrored(a.value, is_symv ? CUBLAS_OP_T : CUBLAS_OP_C), x, beta, y);
  t.run("symv, hemv, hbmv or hpmv", [&] {
    if (is_symv) return ALL(symv, uplo, n, alpha, a, a.ld, x, x.ld, beta, y, y.ld);
    if (storage == Trial::kFull)
      return EACH(symv, hemv, uplo, n, alpha, a, a.ld, x, x.ld, beta, y, y.ld);
    if (storage == Trial::kBand)
      return EACH(sbmv, hbmv, uplo, n, k, alpha, a, a.ld, x, x.ld, beta, y, y.ld);
    return EACH(spmv, hpmv, uplo, n, alpha, a, x, x.ld, beta, y, y.ld);
  });
}

void triangular(Trial& t) {
  const auto storage = static_cast<Trial::Storage>(t.between(0, 2));
  const cublasFillMode_t uplo = t.part();
  const cublasOperation_t trans = t.operation();
  const cublasDiagType_t diag = t.diagonal();
  const int n = t.size(kLarge), k = t.between(0, 6);
  Operand &a = t.triangle(storage, uplo, n, k, diag), &x = t.vector(n, t.increment());
  const Dense factor = x.value, product = op(trans, t.tame(a, diag)) * factor;
#define STORED(kind)                                                                    \
  (storage == Trial::kFull   ? ALL(tr##kind, uplo, trans, diag, n, a, a.ld, x, x.ld)    \
   : storage == Trial::kBand ? ALL(tb##kind, uplo, trans, diag, n, k, a, a.ld, x, x.ld) \
                             : ALL(tp##kind, uplo, trans, diag, n, a, x, x.ld))
  if (t.one_in(2)) {
    x.expect(product, n);
    return t.run("trmv, tbmv or tpmv", [&] { return STORED(mv); });
  }
  x.assign(product);
  x.expect(factor, n);
  t.run("trsv, tbsv or tpsv", [&] { return STORED(sv); });
}

void ger(Trial& t) {
  const bool conjugates = t.one_in(2);
  const bool is_huge = t.one_in(12);
  const int m = is_huge ? 500 : t.size(kLarge), n = is_huge ? 300 : t.size(kLarge);
  Operand &alpha = t.factor(t.type), &a = t.general(m, n);
  Operand &x = t.vector(m, t.increment()), &y = t.vector(n, t.increment());
  a.expect(
      a.value + (alpha.value(0, 0) * x.value * op(conjugates ? CUBLAS_OP_C : CUBLAS_OP_T, y.value)),
      2);
  t.run("ger", [&] {
    return conjugates ? EACH(ger, gerc, m, n, alpha, x, x.ld, y, y.ld, a, a.ld)
                      : EACH(ger, geru, m, n, alpha, x, x.ld, y, y.ld, a, a.ld);
  });
}

void symmetric_update(Trial& t) {
  const bool is_packed = t.one_in(3), has_two = t.one_in(2);
  const bool is_hermitian = is_packed || t.one_in(2);
  const cublasOperation_t mirror = is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  const cublasFillMode_t uplo = t.part();
  const int n = t.size(kLarge);
  Operand& alpha = t.factor(is_hermitian && !has_two ? t.real_type() : t.type);
  Operand& a = t.triangle(is_packed ? Trial::kPacked : Trial::kFull, uplo, n);
  Operand &x = t.vector(n, t.increment()), &y = t.vector(n, t.increment());
  const Dense term = alpha.value(0, 0) * x.value * op(mirror, has_two ? y.value : x.value);
  if (alpha.value(0, 0) != 0.0)
    a.expect(mirrored(a.value, mirror) + (has_two ? term + op(mirror, term) : term), 4);
  t.run(has_two ? "syr2, her2 or hpr2" : "syr, her or hpr", [&] {
    if (is_packed)
      return has_two ? EACH(spr2, hpr2, uplo, n, alpha, x, x.ld, y, y.ld, a)
                     : EACH(spr, hpr, uplo, n, alpha, x, x.ld, a);
    if (is_hermitian)
      return has_two ? EACH(syr2, her2, uplo, n, alpha, x, x.ld, y, y.ld, a, a.ld)
                     : EACH(syr, her, uplo, n, alpha, x, x.ld, a, a.ld);
    return has_two ? ALL(syr2, uplo, n, alpha, x, x.ld, y, y.ld, a, a.ld)
                   : ALL(syr, uplo, n, alpha, x, x.ld, a, a.ld);
  });
}

}  // namespace

std::vector<Test> level2_tests() {
  return {gemv_or_gbmv, gemv_batched, gemv_strided, symmetric_product,
          triangular,   triangular,   ger,          symmetric_update};
}
