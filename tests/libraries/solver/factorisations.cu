// cusolverDn's Cholesky, LU, L D L^T and reflectors, and the solvers on them.
#include "harness.h"

constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;

/// Now and then enough to be cut into blocks.
int some_sides(int n) { return n > 32 && coin() ? 600 : pick(1, 5); }

Matrix cholesky_product(const Matrix& factor, cublasFillMode_t uplo) {
  const Matrix t = triangle_of(factor, uplo);
  return uplo == kLower ? t * adjoint(t) : adjoint(t) * t;
}

void cholesky() {
  const int n = some_size(), nrhs = some_sides(n);
  const cublasFillMode_t uplo = some_triangle();
  Matrix a = random_definite(n), b = random_matrix(n, nrhs);
  const Device f(a, uplo), x(b);
  if (coin()) {
    WORKED(potrf, potrf, uplo, n, f, f.ld);
    DENSE(potrs, potrs, uplo, n, nrhs, f, f.ld, x, x.ld, info);
  } else {
    X_WORKED(potrf, params, uplo, n, type, f, f.ld, type);
    OK(cusolverDnXpotrs(handle, params, uplo, n, nrhs, type, f, f.ld, type, x, x.ld, info));
  }
  OK(last_info());
  NEAR(cholesky_product(f.get(), uplo), a);
  NEAR(a * x.get(), b);
  WORKED(potri, potri, uplo, n, f, f.ld);
  NEAR(a * mirrored(f.get(), uplo), identity(n));

  const int bad = pick(0, n - 1);
  a(bad, bad) = -1;
  f.put(a, uplo);
  WORKED(potrf, potrf, uplo, n, f, f.ld);
  EQUAL(last_info(), bad + 1);
}

void cholesky_batch() {
  const int n = pick(1, 20), count = pick(1, 24), bad = pick(0, count);
  const cublasFillMode_t uplo = some_triangle();
  const Device f(n, n * count), x(n, count);
  const Matrix b = random_matrix(n, count);
  x.put(b, CUBLAS_FILL_MODE_FULL);
  std::vector<Matrix> a;
  std::vector<char*> factors, sides;
  for (int k = 0; k < count; ++k) {
    a.push_back(random_definite(n));
    if (k == bad) a[k](n - 1, n - 1) = 0;
    f.put(a[k], uplo, k * n);
    factors.push_back((char*)f.start + k * n * f.ld * size_of(type));
    sides.push_back((char*)x.start + k * x.ld * size_of(type));
  }
  const Pointer all{upload(factors)};
  DENSE(potrfBatched, potrfBatched, uplo, n, all, f.ld, info, count);
  const std::vector<int> infos = download(info, count);
  DENSE(potrsBatched, potrsBatched, uplo, n, 1, all, f.ld, Pointer{upload(sides)}, x.ld, info,
        count);
  const Matrix got = f.get(), solutions = x.get();
  for (int k = 0; k < count; ++k) {
    EQUAL(infos[k], k == bad ? n : 0);
    if (k == bad) continue;
    NEAR(cholesky_product(part(got, n, n, 0, k * n), uplo), a[k]);
    NEAR(a[k] * part(solutions, n, 1, 0, k), part(b, n, 1, 0, k));
  }
}

void triangles() {
  const int n = some_size();
  const cublasFillMode_t uplo = some_triangle();
  const bool is_unit = coin();
  Matrix a = triangle_of(random_definite(n), uplo);
  const Device product(a, uplo);
  WORKED(lauum, lauum, uplo, n, product, product.ld);
  NEAR(mirrored(product.get(), uplo), uplo == kLower ? adjoint(a) * a : a * adjoint(a));

  EACH(a) a(i, j) /= 128;
  const Device inverse(a, uplo);
  X_WORKED(trtri, uplo, cublasDiagType_t(is_unit), n, type, inverse, inverse.ld);
  OK(last_info());
  Matrix got = triangle_of(inverse.get(), uplo);
  for (int i = 0; is_unit && i < n; ++i) a(i, i) = got(i, i) = 1;
  NEAR(a * got, identity(n));
}

void exchange_rows(Matrix& a, int one, int other) {
  for (int j = 0; j < a.columns; ++j) std::swap(a(one, j), a(other, j));
}

void lu() {
  const int m = some_size(), n = coin() ? m : some_size(), k = std::min(m, n);
  const bool is_wide = coin(), has_pivots = pick(0, 2);
  const Matrix a = random_matrix(m, n, has_pivots ? 0 : 2 * k + 1);
  const Device f(a);
  const Pointer pivots = has_pivots ? allocate(k * (is_wide ? 8 : 4)) : Pointer{nullptr};
  if (is_wide) {
    X_WORKED_AND(getrf, (params, m, n, type, f, f.ld, type), (),
                 (params, m, n, type, f, f.ld, pivots, type), ());
  } else {
    int lwork = 0;
    DENSE(getrf_bufferSize, getrf_bufferSize, m, n, f, f.ld, &lwork);
    DENSE(getrf, getrf, m, n, f, f.ld, allocate(lwork * size_of(type)), pivots, info);
  }
  OK(last_info());
  Matrix exchanged = a, l = triangle_of(part(f.get(), m, k), kLower);
  for (int i = 0; i < k; ++i) l(i, i) = 1;
  if (has_pivots) {
    const std::vector<int> words = download<int>(pivots, is_wide ? 2 * k : k);
    for (int i = 0; i < k; ++i)
      exchange_rows(exchanged, i, std::clamp(words[i << is_wide], 1, m) - 1);
  }
  NEAR(l * triangle_of(part(f.get(), k, n), kUpper), exchanged);
  if (m != n) return;

  const auto operation = cublasOperation_t(pick(0, 2));
  const Matrix op = operation == CUBLAS_OP_N ? a : adjoint(a, operation == CUBLAS_OP_C);
  const Matrix b = op * random_matrix(n, some_sides(n));
  const Device x(b);
  if (is_wide) {
    OK(cusolverDnXgetrs(handle, params, operation, n, b.columns, type, f, f.ld, pivots, type, x,
                        x.ld, info));
  } else {
    DENSE(getrs, getrs, operation, n, b.columns, f, f.ld, pivots, x, x.ld, info);
  }
  NEAR(op * x.get(), b);
}

void row_exchanges() {
  const int m = some_size(), n = some_size(), first = pick(1, m), last = pick(first, m);
  const int step = coin() ? 1 : -1;
  Matrix a = random_matrix(m, n);
  const Device got(a);
  std::vector<int> pivots(last);
  for (int i = 0; i < last; ++i) pivots[i] = pick(i + 1, m);
  DENSE(laswp, laswp, n, got, got.ld, first, last, upload(pivots), step);
  for (int i = step > 0 ? first : last; i >= first && i <= last; i += step) {
    exchange_rows(a, i - 1, pivots[i - 1] - 1);
  }
  NEAR(got.get(), a);
}

void indefinite() {
  const int n = some_size(), nrhs = pick(1, 4);
  const cublasFillMode_t uplo = some_triangle();
  const Matrix a = mirrored(random_matrix(n, n), kLower, false), b = a * random_matrix(n, nrhs);
  const Device f(a, uplo), x(b);
  int* pivots = allocate(n * sizeof(int));
  int lwork = 0;
  DENSE(sytrf_bufferSize, sytrf_bufferSize, n, f, f.ld, &lwork);
  DENSE(sytrf, sytrf, uplo, n, f, f.ld, pivots, allocate(lwork * size_of(type)), lwork, info);
  OK(last_info());
  const std::vector<int> narrow = download(pivots, n);
  const int64_t* wide = upload(std::vector<int64_t>(narrow.begin(), narrow.end()));
  X_WORKED(sytrs, uplo, n, nrhs, type, f, f.ld, wide, type, x, x.ld);
  NEAR(a * x.get(), b);
}

cublasOperation_t adjoint_operation() { return is_complex() ? CUBLAS_OP_C : CUBLAS_OP_T; }

/// A matrix for Q to multiply, from either side.
struct Product {
  explicit Product(int order)
      : c(is_left ? random_matrix(order, some_sides(order)) : random_matrix(pick(1, 5), order)) {}
  Matrix with(const Matrix& q) const {
    const Matrix op = operation == CUBLAS_OP_N ? q : adjoint(q);
    return is_left ? op * c : c * op;
  }

  bool is_left = coin();
  cublasSideMode_t side = is_left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
  cublasOperation_t operation = coin() ? CUBLAS_OP_N : adjoint_operation();
  Matrix c;
  Device got{c};
};

void qr() {
  const int m = some_size(), n = some_size(), k = std::min(m, n);
  const Matrix a = random_matrix(m, n);
  const Device f(a), tau(k, 1), q(m, m);
  if (coin()) {
    int lwork = 0;
    DENSE(geqrf_bufferSize, geqrf_bufferSize, m, n, f, f.ld, &lwork);
    DENSE(geqrf, geqrf, m, n, f, f.ld, tau, allocate(lwork * size_of(type)), lwork, info);
  } else {
    X_WORKED(geqrf, params, m, n, type, f, f.ld, type, tau, type);
  }
  OK(last_info());
  q.put(part(f.get(), m, k), kLower);
  const Product p(m);
  WORKED(ormqr, unmqr, p.side, p.operation, p.c.rows, p.c.columns, k, q, q.ld, tau, p.got,
         p.got.ld);
  WORKED(orgqr, ungqr, m, m, k, q, q.ld, tau);
  const Matrix whole = q.get();
  ORTHONORMAL(whole);
  NEAR(whole * triangle_of(f.get(), kUpper), a);
  NEAR(p.got.get(), p.with(whole));
}

void bidiagonal() {
  const int n = some_size(), m = n + pick(0, 9);
  const Matrix a = random_matrix(m, n);
  const Device q(a), d(n, 1, real_type()), e(n, 1, real_type()), tau_q(n, 1), tau_p(n, 1);
  int lwork = 0;
  DENSE(gebrd_bufferSize, gebrd_bufferSize, m, n, &lwork);
  DENSE(gebrd, gebrd, m, n, q, q.ld, d, e, tau_q, tau_p, allocate(lwork * size_of(type)), lwork,
        info);
  const Device p(part(q.get(), n, n), kUpper);
  WORKED(orgbr, ungbr, CUBLAS_SIDE_LEFT, m, n, n, q, q.ld, tau_q);
  WORKED(orgbr, ungbr, CUBLAS_SIDE_RIGHT, n, n, m, p, p.ld, tau_p);
  OK(last_info());
  Matrix middle = diagonal_of(d.get()), beside = e.get();
  for (int i = 1; i < n; ++i) middle(i - 1, i) = beside(i - 1);
  NEAR(q.get() * middle * p.get(), a);
}

void tridiagonal() {
  const int n = some_size();
  const cublasFillMode_t uplo = some_triangle();
  const Matrix a = random_hermitian(n);
  const Device f(a, uplo), d(n, 1, real_type()), e(n, 1, real_type()), tau(n, 1);
  WORKED(sytrd, hetrd, uplo, n, f, f.ld, d, e, tau);
  const Product p(n);
  WORKED(ormtr, unmtr, p.side, uplo, p.operation, p.c.rows, p.c.columns, f, f.ld, tau, p.got,
         p.got.ld);
  WORKED(orgtr, ungtr, uplo, n, f, f.ld, tau);
  OK(last_info());
  Matrix middle = diagonal_of(d.get()), beside = e.get(), q = f.get();
  for (int i = 1; i < n; ++i) middle(i - 1, i) = middle(i, i - 1) = beside(i - 1);
  NEAR(q * middle * adjoint(q), a);
  NEAR(p.got.get(), p.with(q));
}

#define REFINED(name, ...)                                          \
  OK(type == CUDA_R_32F   ? cusolverDnSS##name(handle, __VA_ARGS__) \
     : type == CUDA_R_64F ? cusolverDnDS##name(handle, __VA_ARGS__) \
     : type == CUDA_C_32F ? cusolverDnCC##name(handle, __VA_ARGS__) \
                          : cusolverDnZC##name(handle, __VA_ARGS__))

void refined() {
  const bool is_square = coin();
  const int n = some_size(), m = is_square ? n : n + pick(1, 9), nrhs = pick(1, 4);
  const Matrix a = random_matrix(m, n, 2 * n + 1), b = random_matrix(m, nrhs);
  const Device da(a), db(b), x(n, nrhs);
  size_t bytes = 0;
  int iterations = -777;
  if (is_square) {
    int* pivots = allocate(n * sizeof(int));
    REFINED(gesv_bufferSize, n, nrhs, da, da.ld, pivots, db, db.ld, x, x.ld, nullptr, &bytes);
    REFINED(gesv, n, nrhs, da, da.ld, pivots, db, db.ld, x, x.ld, allocate(bytes), bytes,
            &iterations, info);
  } else {
    REFINED(gels_bufferSize, m, n, nrhs, da, da.ld, db, db.ld, x, x.ld, nullptr, &bytes);
    REFINED(gels, m, n, nrhs, da, da.ld, db, db.ld, x, x.ld, allocate(bytes), bytes, &iterations,
            info);
  }
  OK(last_info());
  EQUAL(iterations != -777, true);
  NEAR(adjoint(a) * (a * x.get()), adjoint(a) * b);
  if (iterations >= 0) NEAR(da.get(), a);
}

void refined_with_options() {
  const bool is_square = coin();
  const int n = some_size(), m = is_square ? n : n + pick(1, 9);
  const Matrix a = random_matrix(m, n, 2 * n + 1), b = random_matrix(m, 1);
  const Device da(a), db(b), x(n, 1);
  const cusolverPrecType_t single = is_complex() ? CUSOLVER_C_32F : CUSOLVER_R_32F;
  const cusolverPrecType_t wide = is_complex() ? CUSOLVER_C_64F : CUSOLVER_R_64F;
  cusolverDnIRSParams_t options;
  cusolverDnIRSInfos_t report;
  OK(cusolverDnIRSParamsCreate(&options));
  OK(cusolverDnIRSInfosCreate(&report));
  OK(cusolverDnIRSParamsSetSolverPrecisions(options, is_single() ? single : wide, single));
  OK(cusolverDnIRSParamsSetRefinementSolver(options, CUSOLVER_IRS_REFINE_CLASSICAL));
  OK(cusolverDnIRSParamsSetMaxIters(options, 30));
  size_t bytes = 0;
  int iterations = 0, most = 0;
  if (is_square) {
    OK(cusolverDnIRSXgesv_bufferSize(handle, options, n, 1, &bytes));
    OK(cusolverDnIRSXgesv(handle, options, report, n, 1, da, da.ld, db, db.ld, x, x.ld,
                          allocate(bytes), bytes, &iterations, info));
  } else {
    OK(cusolverDnIRSXgels_bufferSize(handle, options, m, n, 1, &bytes));
    OK(cusolverDnIRSXgels(handle, options, report, m, n, 1, da, da.ld, db, db.ld, x, x.ld,
                          allocate(bytes), bytes, &iterations, info));
  }
  OK(last_info());
  NEAR(adjoint(a) * (a * x.get()), adjoint(a) * b);
  OK(cusolverDnIRSParamsGetMaxIters(options, &most));
  EQUAL(most, 30);
  OK(cusolverDnIRSInfosDestroy(report));
  OK(cusolverDnIRSParamsDestroy(options));
}

void captured() {
  const int n = some_size();
  const Device f(n, n);
  int lwork = 0;
  DENSE(potrf_bufferSize, potrf_bufferSize, kLower, n, f, f.ld, &lwork);
  const Pointer work = allocate(lwork * size_of(type));
  cudaGraph_t graph;
  cudaGraphExec_t launchable;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  DENSE(potrf, potrf, kLower, n, f, f.ld, work, lwork, info);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&launchable, graph, 0));
  for (int launch = 0; launch < 2; ++launch) {
    const Matrix a = random_definite(n);
    f.put(a, kLower);
    OK(cudaGraphLaunch(launchable, stream));
    NEAR(cholesky_product(f.get(), kLower), a);
  }
  OK(cudaGraphExecDestroy(launchable));
  OK(cudaGraphDestroy(graph));
}

int main(int argc, char** argv) {
  return run_tests(argc, argv, 48,
                   {cholesky, cholesky_batch, triangles, lu, row_exchanges, indefinite, qr,
                    bidiagonal, tridiagonal, refined, refined_with_options, captured});
}
