// The batched solvers. Factors are judged by multiplying them together again.
#include <algorithm>

#include "trial.h"

namespace {

constexpr int kLarge = 70;

struct Batch {
  Batch(Trial& t, int count, int rows, int columns) : ld(std::max(rows, 1) + t.between(0, 2)) {
    for (int i = 0; i < count; ++i) all.push_back(&t.general(rows, columns, ld));
    list = t.list(all);
  }
  Operand& operator[](int index) const { return *all[index]; }

  int ld;
  std::vector<Operand*> all;
  Pointer list{};
};

/// Gives it a heavy diagonal, so that it is well conditioned and needs no pivoting.
void tame(Operand& a) {
  Dense values = Z(0.5 / std::max(a.value.rows, 1)) * a.value;
  for (int i = 0; i < values.columns; ++i) values(i, i) += 1.5;
  a.assign(values);
}

Dense upper_part(Dense a) {
  for (int j = 0; j < a.columns; ++j) {
    for (int i = j + 1; i < a.rows; ++i) a(i, j) = 0;
  }
  return a;
}

/// The matrix whose factors these are. Its pivots start at `first`, if there are any.
Dense multiply_out(const Dense& lu, const Dense* pivots, int first) {
  const Dense upper = upper_part(lu);
  Dense a = (lu + (-1.0 * upper) + identity(lu.rows)) * upper;
  for (int i = lu.rows - 1; pivots != nullptr && i >= 0; --i) {
    const int other = std::clamp(static_cast<int>((*pivots)(first + i, 0).real()), 1, lu.rows) - 1;
    for (int j = 0; j < lu.rows; ++j) std::swap(a(i, j), a(other, j));
  }
  return a;
}

Operand& info_for(Trial& t, int count) {
  Operand& info = t.integers(count);
  info.spoil();
  info.after = {count, 1};
  return info;
}

void getrf(Trial& t) {
  const bool pivots_rows = !t.one_in(3);
  const int n = 1 + t.size(kLarge), count = t.size(12);
  const Batch a(t, count, n, n);
  Operand &pivots = t.integers(n * count), &info = info_for(t, count);
  if (pivots_rows) pivots.spoil(), pivots.expect_anything();
  for (int i = 0; i < count; ++i) {
    if (!pivots_rows) tame(a[i]);
    a[i].expect_anything();
    if (!t.one_in(4)) continue;
    for (int row = 0; row < n; ++row) a[i].value(row, n - 1) = 0;
    info.after(i, 0) = n;
  }
  const Pointer given{pivots_rows ? pivots.address : nullptr};
  t.run("getrfBatched",
        [&] { return ALL_NARROW(getrfBatched, n, a.list, a.ld, given, info, count); });
  for (int i = 0; i < count; ++i) {
    t.expect_near("P L U", multiply_out(a[i].after, pivots_rows ? &pivots.after : nullptr, i * n),
                  a[i].value, n * n);
  }
}

void getrs_or_getri(Trial& t) {
  const bool inverts = t.one_in(2), pivots_rows = !t.one_in(3);
  const cublasOperation_t trans = inverts ? CUBLAS_OP_N : t.operation();
  const int n = 1 + t.size(kLarge), columns = inverts ? n : t.size(kLarge), count = 1 + t.size(12);
  const Batch lu(t, count, n, n), b(t, count, n, columns);
  Operand& pivots = t.integers(n * count);
  for (int i = 0; i < n * count; ++i)
    pivots.after(i, 0) = pivots.value(i, 0) = t.between((i % n) + 1, n);
  for (int i = 0; i < count; ++i) {
    tame(lu[i]);
    if (inverts) b[i].spoil();
    b[i].expect_anything();
  }
  const Pointer given{pivots_rows ? pivots.address : nullptr};
  if (inverts) {
    Operand& info = info_for(t, count);
    t.run("getriBatched", [&] {
      return ALL_NARROW(getriBatched, n, lu.list, lu.ld, given, b.list, b.ld, info, count);
    });
  } else {
    int info = 1;
    t.keep_plain_on_gpu();
    t.run("getrsBatched", [&] {
      return ALL_NARROW(getrsBatched, trans, n, columns, lu.list, lu.ld, given, b.list, b.ld, &info,
                        count);
    });
    if (info != 0) report("getrsBatched: info is %d", info);
  }
  for (int i = 0; i < count; ++i) {
    const Dense a = multiply_out(lu[i].value, pivots_rows ? &pivots.value : nullptr, i * n);
    t.expect_near("A X", op(trans, a) * b[i].after, inverts ? identity(n) : b[i].value, n);
  }
}

void matinv(Trial& t) {
  const int n = 1 + t.size(31), count = t.size(40);
  const Batch a(t, count, n, n), inverse(t, count, n, n);
  Operand& info = info_for(t, count);
  for (int i = 0; i < count; ++i) {
    tame(a[i]);
    Dense shuffled = a[i].value;
    for (int j = 0; j < n; ++j) std::swap(shuffled(0, j), shuffled(n - 1, j));
    a[i].assign(shuffled);
    inverse[i].spoil(), inverse[i].expect_anything();
  }
  t.run("matinvBatched", [&] {
    return ALL_NARROW(matinvBatched, n, a.list, a.ld, inverse.list, inverse.ld, info, count);
  });
  for (int i = 0; i < count; ++i)
    t.expect_near("A X", a[i].value * inverse[i].after, identity(n), n);
}

void geqrf(Trial& t) {
  const int m = t.size(kLarge), n = t.size(kLarge), count = t.between(0, 4), rank = std::min(m, n);
  const Batch a(t, count, m, n), tau(t, count, rank, 1);
  for (int i = 0; i < count; ++i) a[i].expect_anything(), tau[i].spoil(), tau[i].expect_anything();
  int info = 1;
  t.run("geqrfBatched",
        [&] { return ALL_NARROW(geqrfBatched, m, n, a.list, a.ld, tau.list, &info, count); });
  if (info != 0) report("geqrfBatched: info is %d", info);
  for (int i = 0; i < count; ++i) {
    Dense product = upper_part(a[i].after);
    for (int j = rank - 1; j >= 0; --j) {
      Dense v{m, 1};
      for (int row = j; row < m; ++row) v(row, 0) = row == j ? 1 : a[i].after(row, j);
      product = product + (-tau[i].after(j, 0) * v * (op(CUBLAS_OP_C, v) * product));
    }
    t.expect_near("Q R", product, a[i].value, m * n);
  }
}

void gels(Trial& t) {
  const int n = 1 + t.size(kLarge), m = n + t.size(kLarge), columns = t.between(1, 5),
            count = t.between(0, 4);
  const Batch a(t, count, m, n), c(t, count, m, columns);
  Operand& device_info = info_for(t, count);
  for (int i = 0; i < count; ++i) tame(a[i]), a[i].expect_anything(), c[i].expect_anything();
  int info = 1;
  t.keep_plain_on_gpu();
  t.run("gelsBatched", [&] {
    return ALL_NARROW(gelsBatched, CUBLAS_OP_N, m, n, columns, a.list, a.ld, c.list, c.ld, &info,
                      device_info, count);
  });
  if (info != 0) report("gelsBatched: info is %d", info);
  for (int i = 0; i < count; ++i) {
    Dense x{n, columns};
    for (int j = 0; j < columns; ++j) std::copy_n(&c[i].after(0, j), n, &x(0, j));
    const Dense adjoint = op(CUBLAS_OP_C, a[i].value);
    t.expect_near("A' A X", adjoint * (a[i].value * x), adjoint * c[i].value, m);
  }
}

}  // namespace

std::vector<Test> solver_tests() { return {getrf, getrs_or_getri, matinv, geqrf, gels}; }
