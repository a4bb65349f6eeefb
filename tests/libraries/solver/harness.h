// What cuSOLVER's tests share: matrices on the host and the device, and the comparison.
//
// A result is judged by what defines it, such as A = L L^H, worked out by plain loops in double
// precision. The limit is kUlps * epsilon * the larger size * the largest element expected.
//
// The type of the elements is a variable, so that each test is compiled once. In every other call
// the device's unused elements are never written, which lets `anywarp check` see a range that is
// too wide. In the rest they are NaN, which shows in the result if they are read.
#pragma once

#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

using Number = std::complex<double>;

constexpr double kUlps = 40;

static cudaDataType type;
static cudaStream_t stream;
static cusolverDnHandle_t handle;
static cusolverDnParams_t params;
static bool is_gpu;
static bool poisons;
static int call_number;
static int failures;
static unsigned long long random_state;
static std::vector<void*> allocations;

inline bool is_complex(cudaDataType t = type) { return t == CUDA_C_32F || t == CUDA_C_64F; }
inline bool is_single(cudaDataType t = type) { return t == CUDA_R_32F || t == CUDA_C_32F; }
inline cudaDataType real_type() { return is_single() ? CUDA_R_32F : CUDA_R_64F; }
inline double epsilon() { return is_single() ? 0x1p-23 : 0x1p-52; }
inline size_t size_of(cudaDataType t) { return (is_single(t) ? 4 : 8) * (is_complex(t) ? 2 : 1); }

inline int pick(int least, int most) {
  random_state = random_state * 6364136223846793005ull + 1442695040888963407ull;
  return least + int((random_state >> 33) % (most - least + 1));
}
inline bool coin() { return pick(0, 1); }
inline double noise() { return pick(-4096, 4096) / 4096.0; }
/// Mostly small, and now and then past LAPACK's block sizes.
inline int some_size() { return pick(0, 15) ? pick(1, 20) : pick(33, 70); }
inline cublasFillMode_t some_triangle() { return cublasFillMode_t(coin()); }

inline void expect_equal(const char* what, int line, long long got, long long want) {
  if (got == want) return;
  printf("call %d, type %d, line %d: %.50s is %lld, not %lld\n", call_number, type, line, what, got,
         want);
  ++failures;
}
#define EQUAL(got, want) expect_equal(#got, __LINE__, got, want)
#define OK(...) expect_equal(#__VA_ARGS__, __LINE__, (__VA_ARGS__), 0)

#define FORM(head, real, complex, ...)                  \
  (type == CUDA_R_32F   ? head##S##real(__VA_ARGS__)    \
   : type == CUDA_R_64F ? head##D##real(__VA_ARGS__)    \
   : type == CUDA_C_32F ? head##C##complex(__VA_ARGS__) \
                        : head##Z##complex(__VA_ARGS__))
#define DENSE(real, complex, ...) OK(FORM(cusolverDn, real, complex, handle, __VA_ARGS__))
#define LIST(...) __VA_ARGS__
/// Asks for the workspace, and calls. `tail` is what follows devInfo, with its first comma.
#define WORKED_AND(real, complex, tail, ...)                                                   \
  do {                                                                                         \
    int lwork = 0;                                                                             \
    DENSE(real##_bufferSize, complex##_bufferSize, __VA_ARGS__, &lwork LIST tail);             \
    DENSE(real, complex, __VA_ARGS__, allocate(lwork * size_of(type)), lwork, info LIST tail); \
  } while (false)
#define WORKED(real, complex, ...) WORKED_AND(real, complex, (), __VA_ARGS__)
/// The same for an X form, whose query may have other arguments.
#define X_WORKED_AND(name, query, query_tail, arguments, tail)                                    \
  do {                                                                                            \
    size_t on_device = 0, on_host = 0;                                                            \
    OK(cusolverDnX##name##_bufferSize(handle, LIST query, &on_device, &on_host LIST query_tail)); \
    std::vector<char> space(on_host + 1);                                                         \
    OK(cusolverDnX##name(handle, LIST arguments, allocate(on_device), on_device, space.data(),    \
                         on_host, info LIST tail));                                               \
    OK(cudaStreamSynchronize(stream));                                                            \
  } while (false)
#define X_WORKED(name, ...) X_WORKED_AND(name, (__VA_ARGS__), (), (__VA_ARGS__), ())

struct Pointer {
  template <class T>
  operator T*() const {
    return static_cast<T*>(start);
  }
  void* start;
};

/// It lasts until the end of the call.
inline Pointer allocate(size_t bytes) {
  void* start = nullptr;
  OK(cudaMalloc(&start, bytes ? bytes : 1));
  allocations.push_back(start);
  return {start};
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* start = allocate(values.size() * sizeof(T));
  OK(cudaMemcpy(start, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return start;
}

template <class T>
std::vector<T> download(const T* start, size_t count) {
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), start, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

static int* info;
inline int last_info() { return download(info, 1)[0]; }

struct Matrix {
  Matrix(int rows, int columns) : rows(rows), columns(columns), all(rows * columns) {}
  Number& operator()(int i, int j = 0) { return all[i + j * rows]; }
  Number operator()(int i, int j = 0) const { return all[i + j * rows]; }

  int rows, columns;
  std::vector<Number> all;
};

#define EACH(matrix)                         \
  for (int j = 0; j < (matrix).columns; ++j) \
    for (int i = 0; i < (matrix).rows; ++i)

/// The elements are exact in single precision.
inline Matrix random_matrix(int rows, int columns, double diagonal = 0) {
  Matrix a(rows, columns);
  EACH(a) a(i, j) = Number(noise() + (i == j) * diagonal, is_complex() ? noise() : 0);
  return a;
}
inline Matrix identity(int n) {
  Matrix a(n, n);
  EACH(a) a(i, j) = i == j;
  return a;
}
inline Matrix part(const Matrix& a, int rows, int columns, int row = 0, int column = 0) {
  Matrix b(rows, columns);
  EACH(b) b(i, j) = a(row + i, column + j);
  return b;
}
inline Matrix adjoint(const Matrix& a, bool conjugates = true) {
  Matrix b(a.columns, a.rows);
  EACH(a) b(j, i) = conjugates ? conj(a(i, j)) : a(i, j);
  return b;
}
inline Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix c(a.rows, b.columns);
  EACH(c) for (int k = 0; k < a.columns; ++k) c(i, j) += a(i, k) * b(k, j);
  return c;
}
inline Matrix diagonal_of(const Matrix& values) {
  Matrix a(values.rows, values.rows);
  for (int i = 0; i < a.rows; ++i) a(i, i) = values(i);
  return a;
}
inline bool lies_in(cublasFillMode_t uplo, int i, int j) {
  return uplo == CUBLAS_FILL_MODE_FULL || (uplo == CUBLAS_FILL_MODE_LOWER ? i >= j : i <= j);
}
inline Matrix triangle_of(Matrix a, cublasFillMode_t uplo) {
  EACH(a) if (!lies_in(uplo, i, j)) a(i, j) = 0;
  return a;
}
/// From one triangle: Hermitian, or else symmetric.
inline Matrix mirrored(Matrix a, cublasFillMode_t uplo, bool conjugates = true) {
  EACH(a) {
    if (!lies_in(uplo, i, j)) a(i, j) = conjugates ? conj(a(j, i)) : a(j, i);
    if (i == j && conjugates) a(i, j) = a(i, j).real();
  }
  return a;
}
inline Matrix random_hermitian(int n, double diagonal = 0) {
  return mirrored(random_matrix(n, n, diagonal), CUBLAS_FILL_MODE_LOWER);
}
inline Matrix random_definite(int n) { return random_hermitian(n, 2 * n + 1); }

inline void expect_near(const char* what, int line, const Matrix& got, const Matrix& want,
                        double slack) {
  double error = got.rows == want.rows && got.columns == want.columns ? 0 : NAN, largest = 1;
  for (size_t i = 0; i < want.all.size() && error == error; ++i) {
    const double one = abs(got.all[i] - want.all[i]);
    if (!(one <= error)) error = one;
    largest = std::max(largest, abs(want.all[i]));
  }
  const double limit = slack * kUlps * epsilon() * std::max({want.rows, want.columns, 4}) * largest;
  if (error <= limit) return;
  printf("call %d, type %d, line %d: %s, %d by %d, is off by %.3g, over %.3g\n", call_number, type,
         line, what, want.rows, want.columns, error, limit);
  ++failures;
}
#define NEAR(got, want) expect_near(#got, __LINE__, got, want, 1)
#define ROUGHLY(got, want, slack) expect_near(#got, __LINE__, got, want, slack)
#define ORTHONORMAL(q) NEAR(adjoint(q) * (q), identity((q).columns))

inline void store(char* place, cudaDataType t, Number value) {
  const std::complex<float> single(value);
  memcpy(place, is_single(t) ? (const void*)&single : &value, size_of(t));
}
inline Number load(const char* place, cudaDataType t) {
  std::complex<float> single;
  Number value;
  memcpy(is_single(t) ? (void*)&single : &value, place, size_of(t));
  return is_single(t) ? Number(single) : value;
}

/// A matrix on the device. On the CPU its allocation ends with its last element. Some of NVIDIA's
/// functions copy and overwrite the gap after each column, also after the last.
struct Device : Pointer {
  Device(int rows, int columns, cudaDataType t = type)
      : rows(rows), columns(columns), ld(std::max(rows, 1) + (columns > 1) * pick(0, 3)), t(t) {
    start = allocate(is_gpu ? ld * columns * size_of(t) : bytes()).start;
    if (poisons) OK(cudaMemset(start, 0xff, bytes()));
  }
  Device(const Matrix& a, cublasFillMode_t uplo = CUBLAS_FILL_MODE_FULL)
      : Device(a.rows, a.columns) {
    put(a, uplo);
  }

  size_t bytes() const { return rows && columns ? (rows + (columns - 1) * ld) * size_of(t) : 0; }

  void put(const Matrix& a, cublasFillMode_t uplo, int column = 0) const {
    const size_t size = size_of(t);
    std::vector<char> line(rows * size);
    for (int j = 0; j < a.columns && rows > 0; ++j) {
      const int first = uplo == CUBLAS_FILL_MODE_LOWER ? j : 0;
      const int end = uplo == CUBLAS_FILL_MODE_UPPER ? j + 1 : rows;
      for (int i = first; i < end; ++i) store(&line[(i - first) * size], t, a(i, j));
      OK(cudaMemcpy((char*)start + (first + (column + j) * ld) * size, line.data(),
                    (end - first) * size, cudaMemcpyHostToDevice));
    }
  }

  /// Also sees that the gaps between the columns were left alone.
  Matrix get() const {
    const std::vector<char> raw = download((char*)start, bytes());
    Matrix a(rows, columns);
    EACH(a) a(i, j) = load(&raw[(i + j * ld) * size_of(t)], t);
    int changed = 0;
    for (size_t at = 0; poisons && !is_gpu && at < raw.size(); ++at) {
      changed += int(at / size_of(t) % ld) >= rows && raw[at] != char(0xff);
    }
    EQUAL(changed, 0);
    return a;
  }

  int rows, columns, ld;
  cudaDataType t;
};

/// The arguments are a seed, and how many times to run each test.
inline int run_tests(int argc, char** argv, int rounds, std::initializer_list<void (*)()> tests) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  random_state = argc > 1 ? atoll(argv[1]) : 1;
  if (argc > 2) rounds = atoi(argv[2]);
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  is_gpu = strstr(properties.name, "NVIDIA") != nullptr;
  OK(cudaStreamCreate(&stream));
  OK(cusolverDnCreate(&handle));
  OK(cusolverDnSetStream(handle, stream));
  OK(cusolverDnCreateParams(&params));
  const cudaDataType types[]{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  for (int round = 0; round < rounds; ++round) {
    for (const auto test : tests) {
      ++call_number;
      type = types[round % 4];
      poisons = round / 4 % 2;
      info = upload(std::vector<int>(64, -777));
      test();
      OK(cudaDeviceSynchronize());
      for (void* start : allocations) OK(cudaFree(start));
      allocations.clear();
    }
  }
  OK(cusolverDnDestroyParams(params));
  OK(cusolverDnDestroy(handle));
  printf("%d calls, %d mismatches\n", call_number, failures);
  return failures != 0;
}
