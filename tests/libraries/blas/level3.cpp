// Level 3 without the general products, and geam, dgmm, tpttr and trttp.
#include <tuple>
#include <utility>

#include "trial.h"

namespace {

constexpr int kLarge = 230;

/// Two sizes, which are large together often enough for threads to share the work.
std::pair<int, int> two_sizes(Trial& t) {
  if (t.one_in(12)) return {t.between(100, kLarge), t.between(100, kLarge)};
  return {t.size(kLarge), t.size(kLarge)};
}

void symm(Trial& t) {
  const bool is_hermitian = t.one_in(2);
  const cublasSideMode_t side = t.side();
  const cublasFillMode_t uplo = t.part();
  int m = 0, n = 0;
  std::tie(m, n) = two_sizes(t);
  Operand &alpha = t.factor(t.type), &beta = t.factor(t.type), &b = t.general(m, n),
          &c = t.general(m, n);
  Operand& a = t.triangle(Trial::kFull, uplo, side == CUBLAS_SIDE_LEFT ? m : n);
  const Dense whole = mirrored(a.value, is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T);
  const Dense product = side == CUBLAS_SIDE_LEFT ? whole * b.value : b.value * whole;
  if (beta.value(0, 0) == 0.0) c.spoil();
  c.expect((alpha.value(0, 0) * product) + (beta.value(0, 0) * c.value), whole.rows);
  t.run("symm or hemm", [&] {
    return is_hermitian ? EACH(symm, hemm, side, uplo, m, n, alpha, a, a.ld, b, b.ld, beta, c, c.ld)
                        : ALL(symm, side, uplo, m, n, alpha, a, a.ld, b, b.ld, beta, c, c.ld);
  });
}

void rank_update(Trial& t) {
  enum Form { kSquare, kMirrored, kOne, kEx };
  const auto form = static_cast<Form>(t.between(0, 3));
  if (form == kEx) t.type = CUDA_C_32F;
  const bool is_hermitian = t.one_in(2), has_b = form == kMirrored || form == kOne;
  const cublasOperation_t mirror = is_hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  const cublasOperation_t trans = t.one_in(2) ? CUBLAS_OP_N : mirror;
  const cublasFillMode_t uplo = t.part();
  int n = 0, k = 0;
  std::tie(n, k) = two_sizes(t);
  const bool is_3m = t.one_in(2) && k > 0;
  Operand &alpha = t.factor(is_hermitian && !has_b ? t.real_type() : t.type),
          &beta = t.factor(is_hermitian ? t.real_type() : t.type);
  Operand& c = t.triangle(Trial::kFull, uplo, n);
  c.assign(mirrored(c.value, mirror));
  const int rows = trans == CUBLAS_OP_N ? n : k, columns = n + k - rows;
  if (form == kEx && t.one_in(2) && is_on_cpu()) t.type = CUDA_C_8I;
  Operand &a = t.general(rows, columns), &b = t.general(rows, columns);
  if (t.type == CUDA_C_8I) a.assign(4.0 * t.noise(rows, columns));
  t.type = c.type;
  Dense term =
      alpha.value(0, 0) * op(trans, a.value) * op(mirror, op(trans, has_b ? b.value : a.value));
  if (form == kMirrored) term = term + op(mirror, term);
  for (int i = 0; is_hermitian && i < n; ++i) term(i, i).imag(0);
  if (beta.value(0, 0) == 0.0) c.spoil();
  c.expect(term + (beta.value(0, 0) * c.value), 2 * k);
#define UPDATE(name, ...)                                                                       \
  (is_hermitian ? EACH(syr##name, her##name, uplo, trans, n, k, alpha, a, __VA_ARGS__, c, c.ld) \
                : ALL(syr##name, uplo, trans, n, k, alpha, a, __VA_ARGS__, c, c.ld))
#define UPDATE_EX(name) \
  SIZED(name, uplo, trans, n, k, alpha, a, a.type, a.ld, beta, c, c.type, c.ld)
  const char* const names[]{"syrk or herk", "syr2k or her2k", "syrkx or herkx", "syrkEx or herkEx"};
  t.run(names[form], [&] {
    if (form == kSquare) return UPDATE(k, a.ld, beta);
    if (form == kMirrored) return UPDATE(2k, a.ld, b, b.ld, beta);
    if (form == kOne) return UPDATE(kx, a.ld, b, b.ld, beta);
    if (is_hermitian) return is_3m ? UPDATE_EX(Cherk3mEx) : UPDATE_EX(CherkEx);
    return is_3m ? UPDATE_EX(Csyrk3mEx) : UPDATE_EX(CsyrkEx);
  });
}

void triangular(Trial& t) {
  const cublasSideMode_t side = t.side();
  const cublasFillMode_t uplo = t.part();
  const cublasOperation_t trans = t.operation();
  const cublasDiagType_t diag = t.diagonal();
  int m = 0, n = 0;
  std::tie(m, n) = two_sizes(t);
  const int order = side == CUBLAS_SIDE_LEFT ? m : n;
  Operand &alpha = t.factor(t.type), &a = t.triangle(Trial::kFull, uplo, order, 0, diag),
          &b = t.general(m, n);
  const auto apply = [&](Operand& triangle, const Dense& to) {
    const Dense matrix = op(trans, t.tame(triangle, diag));
    return side == CUBLAS_SIDE_LEFT ? matrix * to : to * matrix;
  };
  if (t.one_in(3)) {
    Operand& c = t.one_in(2) ? b : t.general(m, n);
    if (&c != &b) c.spoil();
    c.expect(alpha.value(0, 0) * apply(a, b.value), order);
    return t.run("trmm", [&] {
      return ALL(trmm, side, uplo, trans, diag, m, n, alpha, a, a.ld, b, b.ld, c, c.ld);
    });
  }
  const int count = t.between(1, 3);
  std::vector<Operand*> as{&a}, bs{&b};
  for (int i = 0; i < count; ++i) {
    if (i > 0)
      as.push_back(&t.operand(order, order, a.ld, a.layout)), bs.push_back(&t.general(m, n, b.ld));
    const Dense solution = bs[i]->value;
    bs[i]->assign(apply(*as[i], solution));
    bs[i]->expect(alpha.value(0, 0) * solution, order);
  }
  if (count == 1)
    return t.run("trsm",
                 [&] { return ALL(trsm, side, uplo, trans, diag, m, n, alpha, a, a.ld, b, b.ld); });
  const Pointer a_list = t.list(as), b_list = t.list(bs);
  t.run("trsmBatched", [&] {
    return ALL(trsmBatched, side, uplo, trans, diag, m, n, alpha, a_list, a.ld, b_list, b.ld,
               count);
  });
}

void geam(Trial& t) {
  const cublasOperation_t transa = t.operation(), transb = t.operation();
  const int m = t.size(2 * kLarge), n = t.size(2 * kLarge);
  Operand &alpha = t.factor(t.type), &beta = t.factor(t.type);
  Operand& a = transa == CUBLAS_OP_N ? t.general(m, n) : t.general(n, m);
  Operand& b = transb == CUBLAS_OP_N ? t.general(m, n) : t.general(n, m);
  Operand& c = transa == CUBLAS_OP_N && t.one_in(2)   ? a
               : transb == CUBLAS_OP_N && t.one_in(2) ? b
                                                      : t.general(m, n);
  if (&c != &a && &c != &b) c.spoil();
  c.expect((alpha.value(0, 0) * op(transa, a.value)) + (beta.value(0, 0) * op(transb, b.value)), 4);
  // A term whose factor is 0 needs no matrix.
  const Pointer first{alpha.value(0, 0) == 0.0 ? nullptr : a.address},
      second{beta.value(0, 0) == 0.0 ? nullptr : b.address};
  t.run("geam", [&] {
    return ALL(geam, transa, transb, m, n, alpha, first, a.ld, beta, second, b.ld, c, c.ld);
  });
}

void dgmm(Trial& t) {
  const cublasSideMode_t side = t.side();
  const int m = t.size(2 * kLarge), n = t.size(2 * kLarge);
  Operand &a = t.general(m, n), &c = t.one_in(2) ? a : t.general(m, n);
  Operand& x = t.vector(side == CUBLAS_SIDE_LEFT ? m : n, t.increment());
  Dense product = a.value;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) product(i, j) *= x.value(side == CUBLAS_SIDE_LEFT ? i : j, 0);
  }
  if (&c != &a) c.spoil();
  c.expect(product, 2);
  t.run("dgmm", [&] { return ALL(dgmm, side, m, n, a, a.ld, x, x.ld, c, c.ld); });
}

void repack(Trial& t) {
  const bool packs = t.one_in(2);
  const cublasFillMode_t uplo = t.part();
  const int n = t.size(2 * kLarge);
  Operand &full = t.triangle(Trial::kFull, uplo, n), &packed = t.triangle(Trial::kPacked, uplo, n);
  (packs ? packed : full).spoil();
  (packs ? packed : full).after = (packs ? full : packed).value;
  t.run("trttp or tpttr", [&] {
    return packs ? ALL_NARROW(trttp, uplo, n, full, full.ld, packed)
                 : ALL_NARROW(tpttr, uplo, n, packed, full, full.ld);
  });
}

}  // namespace

std::vector<Test> level3_tests() {
  return {symm, rank_update, rank_update, triangular, triangular, geam, dgmm, repack};
}
