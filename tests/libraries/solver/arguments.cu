// How cusolverDn answers bad arguments, empty matrices, and those that are singular or not finite.
#include "harness.h"

constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER, kFull = CUBLAS_FILL_MODE_FULL;
constexpr cusolverEigMode_t kVectors = CUSOLVER_EIG_MODE_VECTOR;
constexpr int kInvalid = CUSOLVER_STATUS_INVALID_VALUE, kUntouched = -777, kWork = 1 << 18;

#define ANSWER(status, reported, ...)                                       \
  do {                                                                      \
    OK(cudaMemcpy(info, &kUntouched, sizeof(int), cudaMemcpyHostToDevice)); \
    EQUAL((__VA_ARGS__), status);                                           \
    EQUAL(last_info(), reported);                                           \
  } while (false)
#define ANSWERS(status, reported, real, complex, ...) \
  ANSWER(status, reported, FORM(cusolverDn, real, complex, handle, __VA_ARGS__))

void refusals() {
  const Matrix values = random_definite(6);
  const Device a(values), b(values), c(values), w(6, 1, real_type());
  const Pointer work = allocate(kWork * size_of(type));
  int* pivots = upload(std::vector<int>{1, 2, 3, 4, 5, 6});
  int count = 0;
  ANSWERS(kInvalid, -1, potrf, potrf, kFull, 6, a, a.ld, work, kWork, info);
  ANSWERS(kInvalid, -2, potrf, potrf, kLower, -1, a, a.ld, work, kWork, info);
  ANSWERS(kInvalid, -4, potrf, potrf, kLower, 6, a, 5, work, kWork, info);
  ANSWERS(kInvalid, -7, potrs, potrs, kLower, 6, 1, a, a.ld, b, 5, info);
  ANSWERS(kInvalid, kUntouched, getrs, getrs, CUBLAS_OP_N, 6, 1, a, 5, pivots, b, b.ld, info);
  ANSWERS(kInvalid, -4, geqrf, geqrf, 6, 4, a, 5, b, work, kWork, info);
  ANSWERS(kInvalid, -2, orgqr, ungqr, 4, 6, 3, a, a.ld, b, work, kWork, info);
  ANSWERS(kInvalid, -2, ormqr, unmqr, CUBLAS_SIDE_LEFT, is_complex() ? CUBLAS_OP_T : CUBLAS_OP_C, 6,
          6, 6, a, a.ld, b, c, c.ld, work, kWork, info);
  ANSWERS(kInvalid, -5, syevd, heevd, kVectors, kLower, 6, a, 5, w, work, kWork, info);
  ANSWERS(kInvalid, -10, syevdx, heevdx, kVectors, CUSOLVER_EIG_RANGE_I, kLower, 6, a, a.ld, 0, 0,
          1, 7, &count, w, work, kWork, info);
  ANSWERS(kInvalid, -8, sygvd, hegvd, CUSOLVER_EIG_TYPE_1, kVectors, kLower, 6, a, a.ld, b, 5, w,
          work, kWork, info);
  ANSWERS(kInvalid, -1, gesvd, gesvd, 'X', 'S', 6, 6, a, a.ld, w, b, b.ld, c, c.ld, work, kWork,
          nullptr, info);
  ANSWERS(kInvalid, 0, gesvd, gesvd, 'S', 'S', 4, 6, a, a.ld, w, b, b.ld, c, c.ld, work, kWork,
          nullptr, info);
  ANSWER(kInvalid, -7,
         cusolverDnXsyevd(handle, params, kVectors, kLower, 6, type, a, 5, w.t, w, type, work,
                          kWork, nullptr, 0, info));
  EQUAL(cusolverDnXpotrs(handle, nullptr, kLower, 6, 1, CUDA_R_16F, a, a.ld, CUDA_R_16F, b, b.ld,
                         info),
        kInvalid);
  EQUAL(FORM(cusolverDn, potrs, potrs, nullptr, kLower, 6, 1, a, a.ld, b, b.ld, info),
        CUSOLVER_STATUS_NOT_INITIALIZED);
  // A query takes what the call would refuse.
  DENSE(geqrf_bufferSize, geqrf_bufferSize, 6, 4, nullptr, 0, &count);
  if (!is_gpu) {
    // NVIDIA's gives this answer too, but goes on to change A, and spoils the next call.
    ANSWERS(0, -4, getrf, getrf, 6, 6, a, 5, work, pivots, info);
    // NVIDIA's has 64-bit sizes.
    EQUAL(cusolverDnXpotrf(handle, params, kLower, 2, type, a, 1ll << 32, type, work, kWork,
                           nullptr, 0, info),
          CUSOLVER_STATUS_NOT_SUPPORTED);
  }
  for (const Device& each : {a, b, c}) ROUGHLY(each.get(), values, 0);
}

void empty() {
  const Pointer none{nullptr}, work = allocate(kWork * size_of(type));
  ANSWERS(0, 0, potrf, potrf, kLower, 0, none, 1, work, kWork, info);
  ANSWERS(0, 0, potrs, potrs, kLower, 0, 2, none, 1, none, 1, info);
  // On a GPU this makes the next call fail.
  if (!is_gpu) ANSWERS(0, 0, getrf, getrf, 0, 3, none, 1, work, work, info);
  ANSWERS(0, 0, geqrf, geqrf, 3, 0, none, 3, none, work, kWork, info);
  ANSWERS(0, 0, sytrd, hetrd, kLower, 0, none, 1, none, none, none, work, kWork, info);
  ANSWERS(0, 0, syevd, heevd, kVectors, kLower, 0, none, 1, none, work, kWork, info);
  ANSWERS(0, 0, gesvd, gesvd, 'S', 'S', 3, 0, none, 3, none, none, 3, none, 1, work, kWork, none,
          info);
}

void singular() {
  const int n = pick(2, 20), bad = pick(0, n - 1);
  Matrix a = random_definite(n);
  for (int i = 0; i < n; ++i) a(i, bad) = 0;
  const Pointer work = allocate(kWork * size_of(type));
  const Device f(a), g(a), t(a);
  ANSWERS(0, bad + 1, getrf, getrf, n, n, f, f.ld, work, allocate(n * sizeof(int)), info);
  ANSWERS(0, bad + 1, getrf, getrf, n, n, g, g.ld, work, nullptr, info);
  X_WORKED(trtri, kLower, CUBLAS_DIAG_NON_UNIT, n, type, t, t.ld);
  EQUAL(last_info(), bad + 1);
}

void not_finite() {
  Matrix values = random_definite(4);
  values(1, 1) = NAN;
  const Pointer work = allocate(kWork * size_of(type));
  const Device a(values), b(values), c(values), w(4, 1, real_type()), s(4, 1, real_type());
  ANSWERS(0, 2, potrf, potrf, kLower, 4, a, a.ld, work, kWork, info);
  DENSE(syevd, heevd, kVectors, kLower, 4, b, b.ld, w, work, kWork, info);
  EQUAL(last_info() > 0 && std::isnan(w.get()(0).real()), true);
  DENSE(gesvd, gesvd, 'S', 'S', 4, 4, c, c.ld, s, a, a.ld, b, b.ld, work, kWork, nullptr, info);
  EQUAL(last_info() > 0 && std::isnan(s.get()(0).real()), true);
}

int main(int argc, char** argv) {
  return run_tests(argc, argv, 4, {refusals, empty, singular, not_finite});
}
