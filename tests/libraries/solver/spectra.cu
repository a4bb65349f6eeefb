// cusolverDn's eigenvalues and singular values.
#include "harness.h"

constexpr cusolverEigMode_t kVectors = CUSOLVER_EIG_MODE_VECTOR;
constexpr cusolverEigMode_t kValues = CUSOLVER_EIG_MODE_NOVECTOR;

bool is_ordered(const Matrix& values, int direction) {
  for (int i = 1; i < values.rows; ++i) {
    if (!(direction * (values(i) - values(i - 1)).real() >= 0)) return false;
  }
  return true;
}

/// By syevd, which `symmetric` judges.
Matrix eigenvalues_of(const Matrix& a) {
  const Device f(a), w(a.rows, 1, real_type());
  WORKED(syevd, heevd, kValues, CUBLAS_FILL_MODE_LOWER, a.rows, f, f.ld, w);
  return w.get();
}

void expect_eigenpairs(const Matrix& a, const Matrix& v, const Matrix& w) {
  EQUAL(is_ordered(w, 1), true);
  ORTHONORMAL(v);
  NEAR(a * v, v * diagonal_of(w));
}

void symmetric() {
  const int n = some_size(), form = pick(0, 2);
  const cublasFillMode_t uplo = some_triangle();
  const Matrix a = random_hermitian(n);
  const Device v(a, uplo), w(n, 1, real_type());
  if (form == 0) WORKED(syevd, heevd, kVectors, uplo, n, v, v.ld, w);
  if (form == 1) X_WORKED(syevd, params, kVectors, uplo, n, type, v, v.ld, w.t, w, type);
  if (form == 2) {
    syevjInfo_t jacobi;
    double residual = -1;
    OK(cusolverDnCreateSyevjInfo(&jacobi));
    OK(cusolverDnXsyevjSetMaxSweeps(jacobi, 50));
    WORKED_AND(syevj, heevj, (, jacobi), kVectors, uplo, n, v, v.ld, w);
    OK(cusolverDnXsyevjGetResidual(handle, jacobi, &residual));
    EQUAL(residual >= 0 && residual <= kUlps * epsilon() * n * n, true);
    OK(cusolverDnDestroySyevjInfo(jacobi));
  }
  OK(last_info());
  expect_eigenpairs(a, v.get(), w.get());
  NEAR(eigenvalues_of(a), w.get());
}

void symmetric_batch() {
  const int n = pick(1, 20), count = pick(1, 24);
  const cublasFillMode_t uplo = some_triangle();
  // With one column more, the last matrix has its whole stride.
  const Device v(n, n * count + 1), w(n * count, 1, real_type());
  std::vector<Matrix> a;
  for (int k = 0; k < count; ++k) v.put(a.emplace_back(random_hermitian(n)), uplo, k * n);
  if (coin()) {
    syevjInfo_t jacobi;
    OK(cusolverDnCreateSyevjInfo(&jacobi));
    WORKED_AND(syevjBatched, heevjBatched, (, jacobi, count), kVectors, uplo, n, v, v.ld, w);
    OK(cusolverDnDestroySyevjInfo(jacobi));
  } else {
    X_WORKED_AND(syevBatched, (params, kVectors, uplo, n, type, v, v.ld, w.t, w, type), (, count),
                 (params, kVectors, uplo, n, type, v, v.ld, w.t, w, type), (, count));
  }
  for (const int one : download(info, count)) OK(one);
  const Matrix vectors = v.get(), values = w.get();
  for (int k = 0; k < count; ++k) {
    expect_eigenpairs(a[k], part(vectors, n, n, 0, k * n), part(values, n, 1, k * n));
  }
}

void selected() {
  const int n = some_size();
  const auto range = cusolverEigRange_t(pick(CUSOLVER_EIG_RANGE_ALL, CUSOLVER_EIG_RANGE_V));
  const bool is_all = range == CUSOLVER_EIG_RANGE_ALL;
  const int first = is_all ? 1 : pick(1, n), last = is_all ? n : pick(first, n);
  const cublasFillMode_t uplo = some_triangle();
  const Matrix a = random_hermitian(n), all = eigenvalues_of(a);
  const double low = first == 1 ? -2 * n : (all(first - 2) + all(first - 1)).real() / 2;
  const double high = last == n ? 2 * n : (all(last - 1) + all(last)).real() / 2;
  const Device v(a, uplo), w(n, 1, real_type());
  int narrow = 0;
  int64_t wide = 0;
  if (coin()) {
    WORKED(syevdx, heevdx, kVectors, range, uplo, n, v, v.ld, low, high, first, last, &narrow, w);
  } else {
    alignas(8) char bounds[16];
    store(bounds, w.t, low);
    store(bounds + 8, w.t, high);
    X_WORKED(syevdx, params, kVectors, range, uplo, n, type, v, v.ld, bounds, bounds + 8, first,
             last, &wide, w.t, w, type);
  }
  const int count = last - first + 1;
  OK(last_info());
  EQUAL(narrow + wide, count);
  const Matrix values = part(w.get(), count, 1);
  ROUGHLY(values, part(all, count, 1, first - 1), n);
  expect_eigenpairs(a, part(v.get(), n, count), values);
}

void pencil() {
  const int n = some_size(), form = pick(0, 2);
  const auto kind = cusolverEigType_t(pick(1, 3));
  const cublasFillMode_t uplo = some_triangle();
  Matrix a = random_hermitian(n), b = random_definite(n);
  const Device v(a, uplo), f(b, uplo), w(n, 1, real_type());
  int count = n;
  if (form == 0) WORKED(sygvd, hegvd, kind, kVectors, uplo, n, v, v.ld, f, f.ld, w);
  if (form == 1) {
    WORKED(sygvdx, hegvdx, kind, kVectors, CUSOLVER_EIG_RANGE_I, uplo, n, v, v.ld, f, f.ld, 0, 0,
           n / 2 + 1, n, &count, w);
    EQUAL(count, n - n / 2);
  }
  if (form == 2) {
    syevjInfo_t jacobi;
    OK(cusolverDnCreateSyevjInfo(&jacobi));
    WORKED_AND(sygvj, hegvj, (, jacobi), kind, kVectors, uplo, n, v, v.ld, f, f.ld, w);
    OK(cusolverDnDestroySyevjInfo(jacobi));
  }
  OK(last_info());
  const Matrix x = part(v.get(), n, count), scaled = x * diagonal_of(part(w.get(), count, 1));
  if (kind == CUSOLVER_EIG_TYPE_1) NEAR(a * x, b * scaled);
  if (kind == CUSOLVER_EIG_TYPE_2) NEAR(a * (b * x), scaled);
  if (kind == CUSOLVER_EIG_TYPE_3) NEAR(b * (a * x), scaled);
  if (kind != CUSOLVER_EIG_TYPE_3) NEAR(adjoint(x) * b * x, identity(count));

  const int bad = pick(0, n - 1);
  b(bad, bad) = -1;
  v.put(a, uplo);
  f.put(b, uplo);
  WORKED(sygvd, hegvd, kind, kValues, uplo, n, v, v.ld, f, f.ld, w);
  EQUAL(last_info(), n + bad + 1);
}

void general() {
  const int n = some_size();
  const bool is_split = !is_complex() && coin();
  const Matrix a = random_matrix(n, n);
  const Device f(a), v(n, n);
  const Device w(is_split ? 2 * n : n, 1, is_split ? type : is_single() ? CUDA_C_32F : CUDA_C_64F);
  X_WORKED(geev, params, kValues, kVectors, n, type, f, f.ld, w.t, w, type, nullptr, 1, type, v,
           v.ld, type);
  OK(last_info());
  Matrix values = w.get(), vectors = v.get();
  for (int i = 0; is_split && i < n; ++i) values(i).imag(values(n + i).real());
  // A real matrix keeps a conjugate pair of vectors as their real and imaginary parts.
  for (int j = 0; !is_complex() && j + 1 < n; ++j) {
    if (values(j).imag() == 0) continue;
    for (int i = 0; i < n; ++i) {
      vectors(i, j).imag(vectors(i, j + 1).real());
      vectors(i, j + 1) = conj(vectors(i, j));
    }
    ++j;
  }
  NEAR(a * vectors, vectors * diagonal_of(part(values, n, 1)));
  const Matrix products = adjoint(vectors) * vectors;
  for (int i = 0; i < n; ++i) ROUGHLY(part(products, 1, 1, i, i), identity(1), n);
}

void expect_svd(const Matrix& a, const Matrix& u, const Matrix& s, const Matrix& v) {
  EQUAL(is_ordered(s, -1) && s(s.rows - 1).real() >= 0, true);
  ORTHONORMAL(u);
  ORTHONORMAL(v);
  NEAR(part(u, a.rows, s.rows) * diagonal_of(s) * adjoint(part(v, a.columns, s.rows)), a);
}

void singular() {
  const int n = some_size(), m = n + (coin() ? pick(0, 3) : some_size());
  const char u_job = "ASO"[pick(0, 2)], v_job = "AS"[coin()];
  const Matrix a = random_matrix(m, n);
  const Device f(a), s(n, 1, real_type()), u(m, u_job == 'A' ? m : n), vt(n, n);
  int lwork = 0;
  DENSE(gesvd_bufferSize, gesvd_bufferSize, m, n, &lwork);
  const Pointer work = allocate(lwork * size_of(type));
  if (coin()) {
    DENSE(gesvd, gesvd, u_job, v_job, m, n, f, f.ld, s, u, u.ld, vt, vt.ld, work, lwork, Pointer{},
          info);
  } else {
    X_WORKED(gesvd, params, u_job, v_job, m, n, type, f, f.ld, s.t, s, type, u, u.ld, type, vt,
             vt.ld, type);
  }
  OK(last_info());
  const Matrix values = s.get();
  expect_svd(a, (u_job == 'O' ? f : u).get(), values, adjoint(vt.get()));
  f.put(a, CUBLAS_FILL_MODE_FULL);
  DENSE(gesvd, gesvd, 'N', 'N', m, n, f, f.ld, s, Pointer{}, m, Pointer{}, n, work, lwork,
        Pointer{}, info);
  NEAR(s.get(), values);
}

void singular_any_shape() {
  const int m = some_size(), n = some_size(), k = std::min(m, n), is_thin = coin();
  const Matrix a = random_matrix(m, n);
  const Device f(a), s(k, 1, real_type()), u(m, is_thin ? k : m), v(n, is_thin ? k : n);
  double error = -1;
  if (coin()) {
    gesvdjInfo_t jacobi;
    OK(cusolverDnCreateGesvdjInfo(&jacobi));
    WORKED_AND(gesvdj, gesvdj, (, jacobi), kVectors, is_thin, m, n, f, f.ld, s, u, u.ld, v, v.ld);
    OK(cusolverDnXgesvdjGetResidual(handle, jacobi, &error));
    OK(cusolverDnDestroyGesvdjInfo(jacobi));
  } else {
#define POLAR \
  (params, kVectors, is_thin, m, n, type, f, f.ld, s.t, s, type, u, u.ld, type, v, v.ld, type)
    X_WORKED_AND(gesvdp, POLAR, (), POLAR, (, &error));
  }
  OK(last_info());
  EQUAL(error >= 0 && error <= kUlps * epsilon() * m * n, true);
  expect_svd(a, u.get(), s.get(), v.get());
}

void singular_batch() {
  const int m = pick(1, 20), n = pick(1, 20), k = std::min(m, n), count = pick(1, 24);
  const Matrix a = random_matrix(m, n * count + 1);
  const Device f(a), s(k * count, 1, real_type()), u(m, m * count + 1), v(n, n * count + 1);
  gesvdjInfo_t jacobi;
  OK(cusolverDnCreateGesvdjInfo(&jacobi));
  WORKED_AND(gesvdjBatched, gesvdjBatched, (, jacobi, count), kVectors, m, n, f, f.ld, s, u, u.ld,
             v, v.ld);
  OK(cusolverDnDestroyGesvdjInfo(jacobi));
  for (const int one : download(info, count)) OK(one);
  const Matrix us = u.get(), values = s.get(), vs = v.get();
  for (int i = 0; i < count; ++i) {
    expect_svd(part(a, m, n, 0, i * n), part(us, m, m, 0, i * m), part(values, k, 1, i * k),
               part(vs, n, n, 0, i * n));
  }
}

/// NVIDIA's works from A^H A, so the matrices are well conditioned, and the limit is wider.
void singular_leading() {
  const int n = pick(1, 20), m = n + pick(0, 30), rank = pick(1, n), count = pick(1, 6);
  const Device f(m, n * count + 1), s(n * count, 1, real_type()), u(m, n * count + 1),
      v(n, n * count + 1);
  std::vector<Matrix> a;
  for (int i = 0; i < count; ++i)
    f.put(a.emplace_back(random_matrix(m, n, n + 1)), CUBLAS_FILL_MODE_FULL, i * n);
  std::vector<double> residuals(count, -1);
  int lwork = 0;
#define LEADING kVectors, rank, m, n, f, f.ld, f.ld *n, s, n, u, u.ld, u.ld *n, v, v.ld, v.ld *n
  DENSE(gesvdaStridedBatched_bufferSize, gesvdaStridedBatched_bufferSize, LEADING, &lwork, count);
  DENSE(gesvdaStridedBatched, gesvdaStridedBatched, LEADING, allocate(lwork * size_of(type)), lwork,
        info, residuals.data(), count);
  const Matrix us = u.get(), values = s.get(), vs = v.get();
  for (int i = 0; i < count; ++i) {
    OK(download(info, count)[i]);
    EQUAL(residuals[i] >= 0, true);
    const Matrix left = part(us, m, rank, 0, i * n),
                 sigma = diagonal_of(part(values, rank, 1, i * n));
    ROUGHLY(adjoint(left) * left, identity(rank), 100);
    ROUGHLY(a[i] * part(vs, n, rank, 0, i * n), left * sigma, 100);
    ROUGHLY(part(sigma * sigma, 1, 1), part(eigenvalues_of(adjoint(a[i]) * a[i]), 1, 1, n - 1),
            100);
  }
}

/// The matrix has that rank, so NVIDIA's random method finds all of it, to a wider limit.
void singular_low_rank() {
  const int rank = pick(1, 3), n = pick(12, 20), m = n + pick(0, 9);
  const Matrix a = random_matrix(m, rank, 2) * random_matrix(rank, n, 2);
  const Device f(a), s(n, 1, real_type()), u(m, n), v(n, n);
  X_WORKED(gesvdr, params, 'S', 'S', m, n, rank, 4, 2, type, f, f.ld, s.t, s, type, u, u.ld, type,
           v, v.ld, type);
  OK(last_info());
  const Matrix left = part(u.get(), m, rank), right = part(v.get(), n, rank);
  ORTHONORMAL(left);
  ORTHONORMAL(right);
  ROUGHLY(left * diagonal_of(part(s.get(), rank, 1)) * adjoint(right), a, 100);
}

int main(int argc, char** argv) {
  return run_tests(argc, argv, 48,
                   {symmetric, symmetric_batch, selected, pencil, general, singular,
                    singular_any_shape, singular_batch, singular_leading, singular_low_rank});
}
