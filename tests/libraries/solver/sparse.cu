// cusolverSp and cusolverRf, against the same matrices in dense form.
#include <cusolverRf.h>
#include <cusolverSp_LOWLEVEL_PREVIEW.h>

#include <numeric>

#include "harness.h"

static cusolverSpHandle_t sparse;
static cusparseMatDescr_t description;

#define SPARSE(name, ...) OK(FORM(cusolverSp, name, name, sparse, __VA_ARGS__))
/// `on_host` picks the form, and the info object of that name.
#define EITHER(name, ...)            \
  if (on_host) {                     \
    const auto info = host_info;     \
    SPARSE(name##Host, __VA_ARGS__); \
  } else {                           \
    const auto info = device_info;   \
    SPARSE(name, __VA_ARGS__);       \
  }

static bool on_host;

/// Bytes on the side that `on_host` names.
struct Buffer : Pointer {
  explicit Buffer(size_t bytes) : kept(bytes + 1) {
    start = on_host ? kept.data() : allocate(bytes).start;
  }
  Buffer(const void* values, size_t bytes) : Buffer(bytes) {
    OK(cudaMemcpy(start, values, bytes, cudaMemcpyDefault));
  }
  explicit Buffer(const std::vector<int>& values)
      : Buffer(values.data(), values.size() * sizeof(int)) {}
  explicit Buffer(const std::vector<Number>& values) : Buffer(values.size() * size_of(type)) {
    for (size_t i = 0; i < values.size(); ++i) store(&kept[i * size_of(type)], type, values[i]);
    if (!on_host) OK(cudaMemcpy(start, kept.data(), kept.size() - 1, cudaMemcpyHostToDevice));
  }

  Matrix get(int rows, int columns = 1) {
    if (!on_host) OK(cudaMemcpy(kept.data(), start, kept.size() - 1, cudaMemcpyDeviceToHost));
    Matrix a(rows, columns);
    for (size_t i = 0; i < a.all.size(); ++i) a.all[i] = load(&kept[i * size_of(type)], type);
    return a;
  }

  std::vector<char> kept;
};

struct Csr {
  /// The diagonal is stored even where it is 0.
  explicit Csr(const Matrix& a, int base = coin()) : base(base), starts{base} {
    for (int i = 0; i < a.rows; ++i) {
      for (int j = 0; j < a.columns; ++j) {
        if (a(i, j) == 0.0 && i != j) continue;
        indices.push_back(j + base);
        values.push_back(a(i, j));
      }
      starts.push_back(indices.size() + base);
    }
    count = indices.size();
    OK(cusparseSetMatIndexBase(description, cusparseIndexBase_t(base)));
  }

  int base, count;
  std::vector<int> starts, indices;
  std::vector<Number> values;
};

Matrix dense_of(int m, int n, int base, const int* starts, const int* indices,
                const Matrix& values) {
  Matrix a(m, n);
  for (int i = 0; i < m; ++i) {
    for (int at = starts[i] - base; at < starts[i + 1] - base; ++at)
      a(i, indices[at] - base) += values(at);
  }
  return a;
}

Matrix random_sparse(int m, int n, bool is_hermitian) {
  Matrix a = random_matrix(m, n, 12);
  EACH(a) if (i != j && pick(0, n) > 2) a(i, j) = 0;
  return is_hermitian ? mirrored(a, CUBLAS_FILL_MODE_LOWER) : a;
}

std::vector<int> random_order(int n) {
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (int i = 1; i < n; ++i) std::swap(order[i], order[pick(0, i)]);
  return order;
}

Matrix permuted(const Matrix& a, const std::vector<int>& p, const std::vector<int>& q) {
  Matrix b = a;
  EACH(b) b(i, j) = a(p.at(i), q.at(j));
  return b;
}

void systems() {
  enum { kCholesky, kQr, kLu };
  const int n = some_size(), method = pick(kCholesky, kLu), bad = pick(0, 3) ? -1 : pick(0, n - 1);
  const int reorder = bad < 0 ? pick(0, 3) : 0;
  on_host = method == kLu || coin();
  Matrix a = random_sparse(n, n, method == kCholesky), b = random_matrix(n, 1);
  EACH(a) if (j == bad || (i == bad && method == kCholesky)) a(i, j) = 0;
  const Csr csr(a);
  Buffer values(csr.values), starts(csr.starts), indices(csr.indices), side(b.all),
      x(n * size_of(type));
  int singularity = -777;
#define SYSTEM \
  n, csr.count, description, values, starts, indices, side, 1e-6, reorder, x, &singularity
  if (method == kCholesky && on_host) SPARSE(csrlsvcholHost, SYSTEM);
  if (method == kCholesky && !on_host) SPARSE(csrlsvchol, SYSTEM);
  if (method == kQr && on_host) SPARSE(csrlsvqrHost, SYSTEM);
  if (method == kQr && !on_host) SPARSE(csrlsvqr, SYSTEM);
  if (method == kLu) SPARSE(csrlsvluHost, SYSTEM);
  // NVIDIA's Cholesky sees that the matrix is singular, but may name another column.
  if (is_gpu && method == kCholesky && bad >= 0 && singularity >= 0) return;
  EQUAL(singularity, bad);
  if (bad < 0) NEAR(a * x.get(n), b);
}

void cholesky_steps() {
  const int n = some_size();
  on_host = coin();
  const Matrix a = random_sparse(n, n, true), b = random_matrix(n, 1);
  const Csr csr(a);
  Buffer values(csr.values), starts(csr.starts), indices(csr.indices), side(b.all),
      x(n * size_of(type));
  csrcholInfoHost_t host_info;
  csrcholInfo_t device_info;
  OK(cusolverSpCreateCsrcholInfoHost(&host_info));
  OK(cusolverSpCreateCsrcholInfo(&device_info));
  OK(on_host ? cusolverSpXcsrcholAnalysisHost(sparse, n, csr.count, description, starts, indices,
                                              host_info)
             : cusolverSpXcsrcholAnalysis(sparse, n, csr.count, description, starts, indices,
                                          device_info));
  size_t own = 0, bytes = 0;
  int position = -777;
  EITHER(csrcholBufferInfo, n, csr.count, description, values, starts, indices, info, &own, &bytes);
  const Buffer work(bytes);
  EITHER(csrcholFactor, n, csr.count, description, values, starts, indices, info, work);
  EITHER(csrcholZeroPivot, info, 1e-6, &position);
  EITHER(csrcholSolve, n, side, x, info, work);
  EQUAL(position, -1);
  NEAR(a * x.get(n), b);
  OK(cusolverSpDestroyCsrcholInfoHost(host_info));
  OK(cusolverSpDestroyCsrcholInfo(device_info));
}

/// One half, in the type of the parameter.
struct Shift {
  operator float() const { return 0.5; }
  operator double() const { return 0.5; }
  operator cuComplex() const { return {0.5, 0}; }
  operator cuDoubleComplex() const { return {0.5, 0}; }
};

void qr_steps() {
  const int n = some_size(), m = n + pick(0, 5);
  on_host = coin();
  Matrix a = random_sparse(m, n, false), b = random_matrix(m, 1);
  const Csr csr(a);
  Buffer values(csr.values), starts(csr.starts), indices(csr.indices), side(b.all),
      x(n * size_of(type));
  csrqrInfoHost_t host_info;
  csrqrInfo_t device_info;
  OK(cusolverSpCreateCsrqrInfoHost(&host_info));
  OK(cusolverSpCreateCsrqrInfo(&device_info));
  OK(on_host ? cusolverSpXcsrqrAnalysisHost(sparse, m, n, csr.count, description, starts, indices,
                                            host_info)
             : cusolverSpXcsrqrAnalysis(sparse, m, n, csr.count, description, starts, indices,
                                        device_info));
  size_t own = 0, bytes = 0;
  int position = -777;
  EITHER(csrqrBufferInfo, m, n, csr.count, description, values, starts, indices, info, &own,
         &bytes);
  const Buffer work(bytes);
  EITHER(csrqrSetup, m, n, csr.count, description, values, starts, indices, Shift(), info);
  EITHER(csrqrFactor, m, n, csr.count, nullptr, nullptr, info, work);
  EITHER(csrqrZeroPivot, info, 1e-6, &position);
  EITHER(csrqrSolve, m, n, side, x, info, work);
  EQUAL(position, -1);
  for (int i = 0; i < n; ++i) a(i, i) -= 0.5;
  NEAR(adjoint(a) * (a * x.get(n)), adjoint(a) * b);
  OK(cusolverSpDestroyCsrqrInfoHost(host_info));
  OK(cusolverSpDestroyCsrqrInfo(device_info));
}

void qr_batch() {
  const int n = pick(1, 20), m = n + pick(0, 5), count = pick(1, 6);
  on_host = false;
  const Matrix a = random_sparse(m, n, false), b = random_matrix(m, count);
  const Csr csr(a);
  std::vector<Number> all;
  for (int k = 1; k <= count; ++k) {
    for (const Number value : csr.values) all.push_back(value * double(k));
  }
  Buffer values(all), starts(csr.starts), indices(csr.indices), sides(b.all),
      x(n * count * size_of(type));
  csrqrInfo_t batch;
  size_t own = 0, bytes = 0;
  OK(cusolverSpCreateCsrqrInfo(&batch));
  OK(cusolverSpXcsrqrAnalysisBatched(sparse, m, n, csr.count, description, starts, indices, batch));
  SPARSE(csrqrBufferInfoBatched, m, n, csr.count, description, values, starts, indices, count,
         batch, &own, &bytes);
  SPARSE(csrqrsvBatched, m, n, csr.count, description, values, starts, indices, sides, x, count,
         batch, allocate(bytes));
  Matrix scaled = x.get(n, count);
  EACH(scaled) scaled(i, j) *= j + 1;
  NEAR(adjoint(a) * (a * scaled), adjoint(a) * b);
  OK(cusolverSpDestroyCsrqrInfo(batch));
}

/// The host's LU gives the pivots for cusolverRf, which then takes another matrix.
void lu_and_refactoring() {
  const int n = some_size() + 1;
  on_host = true;
  Matrix a = random_sparse(n, n, false), b = random_matrix(n, 1);
  a(1, 0) = a(0, 1) = 20;  // so that two rows are exchanged, and L is not empty
  Csr csr(a, 0);
  Buffer values(csr.values), starts(csr.starts), indices(csr.indices), side(b.all),
      x(n * size_of(type));
  csrluInfoHost_t lu;
  size_t own = 0, bytes = 0;
  int l_count = 0, u_count = 0;
  OK(cusolverSpCreateCsrluInfoHost(&lu));
  OK(cusolverSpXcsrluAnalysisHost(sparse, n, csr.count, description, starts, indices, lu));
  SPARSE(csrluBufferInfoHost, n, csr.count, description, values, starts, indices, lu, &own, &bytes);
  const Buffer work(bytes);
  SPARSE(csrluFactorHost, n, csr.count, description, values, starts, indices, lu, 1, work);
  SPARSE(csrluSolveHost, n, side, x, lu, work);
  NEAR(a * x.get(n), b);
  OK(cusolverSpXcsrluNnzHost(sparse, &l_count, &u_count, lu));
  std::vector<int> p(n), q(n);
  Buffer l(l_count * size_of(type)), l_starts(4 * n + 4), l_indices(4 * l_count);
  Buffer u(u_count * size_of(type)), u_starts(4 * n + 4), u_indices(4 * u_count);
  SPARSE(csrluExtractHost, p.data(), q.data(), description, l, l_starts, l_indices, description, u,
         u_starts, u_indices, lu, work);
  OK(cusolverSpDestroyCsrluInfoHost(lu));
  Matrix lower = dense_of(n, n, 0, l_starts, l_indices, l.get(l_count));
  for (int i = 0; i < n; ++i) lower(i, i) += 1;
  NEAR(lower * dense_of(n, n, 0, u_starts, u_indices, u.get(u_count)), permuted(a, p, q));
  if (type != CUDA_R_64F) return;

  cusolverRfHandle_t rf;
  OK(cusolverRfCreate(&rf));
  OK(cusolverRfSetMatrixFormat(rf, CUSOLVERRF_MATRIX_FORMAT_CSR,
                               CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L));
  OK(cusolverRfSetupHost(n, csr.count, starts, indices, values, l_count, l_starts, l_indices, l,
                         u_count, u_starts, u_indices, u, p.data(), q.data(), rf));
  OK(cusolverRfAnalyze(rf));
  on_host = false;
  EACH(a) a(i, j) *= 1 + noise() / 16;
  Buffer next(Csr(a, 0).values), solution(b.all);
  int *device_p = upload(p), *device_q = upload(q);
  OK(cusolverRfResetValues(n, csr.count, upload(csr.starts), upload(csr.indices), next, device_p,
                           device_q, rf));
  OK(cusolverRfRefactor(rf));
  OK(cusolverRfSolve(rf, device_p, device_q, 1, allocate(8 * n), n, solution, n));
  NEAR(a * solution.get(n), b);
  const Buffer zeros((std::vector<Number>(csr.count)));
  OK(cusolverRfResetValues(n, csr.count, upload(csr.starts), upload(csr.indices), zeros, device_p,
                           device_q, rf));
  EQUAL(cusolverRfRefactor(rf), CUSOLVER_STATUS_ZERO_PIVOT);
  OK(cusolverRfDestroy(rf));
}

/// A shuffled path, which a good order lets one eliminate with no fill.
void orders() {
  const int n = some_size() + 2;
  Matrix a = random_matrix(n, n);
  EACH(a) a(i, j) = abs(i - j) > 1 ? 0 : a(i, j) + 2.0;
  const std::vector<int> shuffle = random_order(n);
  a = permuted(a, shuffle, shuffle);
  Csr csr(a);
  std::vector<int> p(n), q = random_order(n), map(csr.count);
#define PATTERN n, csr.count, description, csr.starts.data(), csr.indices.data()
  OK(cusolverSpXcsrsymrcmHost(sparse, PATTERN, p.data()));
  Matrix b = permuted(a, p, p);
  int far = 0, fill = 0, is_symmetric = -777;
  EACH(b) far += abs(i - j) > 2 && b(i, j) != 0.0;
  EQUAL(far, 0);
  OK(cusolverSpXcsrsymamdHost(sparse, PATTERN, p.data()));
  b = permuted(a, p, p);
  for (int j = 0; j < n; ++j) {
    int later = 0;
    for (int i = j + 1; i < n; ++i) later += b(i, j) != 0.0;
    fill += later > 1;
  }
  EQUAL(fill <= 2, true);
  OK(cusolverSpXcsrmetisndHost(sparse, PATTERN, nullptr, p.data()));
  EQUAL(std::is_permutation(p.begin(), p.end(), q.begin()), true);
  OK(cusolverSpXcsrissymHost(sparse, n, csr.count, description, &csr.starts[0], &csr.starts[1],
                             csr.indices.data(), &is_symmetric));
  EQUAL(is_symmetric, 1);

  size_t bytes = 0;
  std::iota(map.begin(), map.end(), 0);
  OK(cusolverSpXcsrperm_bufferSizeHost(sparse, n, PATTERN, p.data(), q.data(), &bytes));
  OK(cusolverSpXcsrpermHost(sparse, n, PATTERN, p.data(), q.data(), map.data(),
                            std::vector<char>(bytes).data()));
  Matrix moved(csr.count, 1);
  for (int i = 0; i < csr.count; ++i) moved(i) = csr.values.at(map[i]);
  b = permuted(a, p, q);
  NEAR(dense_of(n, n, csr.base, csr.starts.data(), csr.indices.data(), moved), b);
  OK(cusolverSpXcsrissymHost(sparse, n, csr.count, description, &csr.starts[0], &csr.starts[1],
                             csr.indices.data(), &is_symmetric));
  bool has_mirrors = true;
  EACH(b) has_mirrors &= (b(i, j) == 0.0) == (b(j, i) == 0.0);
  EQUAL(is_symmetric, has_mirrors);
}

void bad_arguments() {
  on_host = true;
  const Csr csr(identity(2));
  Buffer values(csr.values), starts(csr.starts), indices(csr.indices), x(csr.values);
  int singularity = -777;
  const auto solve = [&](cusolverSpHandle_t with, int n, int reorder) {
    return FORM(cusolverSp, csrlsvcholHost, csrlsvcholHost, with, n, 2, description, values, starts,
                indices, values, 0, reorder, x, &singularity);
  };
  EQUAL(solve(nullptr, 2, 0), CUSOLVER_STATUS_NOT_INITIALIZED);
  EQUAL(solve(sparse, -1, 0), CUSOLVER_STATUS_INVALID_VALUE);
  EQUAL(solve(sparse, 0, 0), CUSOLVER_STATUS_INVALID_VALUE);
  EQUAL(solve(sparse, 2, 4), CUSOLVER_STATUS_INVALID_VALUE);
  OK(cusparseSetMatType(description, CUSPARSE_MATRIX_TYPE_TRIANGULAR));
  EQUAL(solve(sparse, 2, 0), CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED);
  OK(cusparseSetMatType(description, CUSPARSE_MATRIX_TYPE_GENERAL));
  // NVIDIA's follows an index that is out of range.
  static_cast<int*>(indices.start)[1] = 9;
  if (!is_gpu) EQUAL(solve(sparse, 2, 0), CUSOLVER_STATUS_INVALID_VALUE);
  NEAR(x.get(2), values.get(2));
}

int main(int argc, char** argv) {
  OK(cusolverSpCreate(&sparse));
  OK(cusparseCreateMatDescr(&description));
  return run_tests(
      argc, argv, 48,
      {systems, cholesky_steps, qr_steps, qr_batch, lu_and_refactoring, orders, bad_arguments});
}
