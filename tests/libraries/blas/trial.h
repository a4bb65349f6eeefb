// One random call of cuBLAS, and the plain arithmetic that says what it should do.
//
// A test makes operands, works out the result with dense matrices of complex doubles, and has the
// trial run the call. Every element of every operand is then compared. Those that the call must
// not use hold NaN, or in some trials were never written, so that `anywarp check` sees any use.
#pragma once

#include <cublas_v2.h>

#include <complex>
#include <deque>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Z = std::complex<double>;

struct Dense {
  int rows;
  int columns;
  std::vector<Z> values = std::vector<Z>(static_cast<std::size_t>(rows) * columns);

  Z& operator()(int i, int j) { return values[i + (static_cast<std::size_t>(j) * rows)]; }
  Z operator()(int i, int j) const { return values[i + (static_cast<std::size_t>(j) * rows)]; }
};

Dense operator*(const Dense& a, const Dense& b);
Dense operator*(Z factor, Dense a);
Dense operator+(Dense a, const Dense& b);
Dense op(cublasOperation_t operation, const Dense& a);
Dense identity(int n);
/// The whole symmetric or Hermitian matrix, from a triangle with zeros in the other half.
Dense mirrored(const Dense& triangle, cublasOperation_t mirror);

/// Becomes a pointer of whatever type a function wants.
struct Pointer {
  void* address;
  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

/// Where element (i, j) lies, or -1 if it is not stored.
using Layout = std::function<long(int i, int j)>;

struct Operand : Pointer {
  cudaDataType type;
  Dense value;  ///< before the call, with zeros where nothing is stored
  Layout layout;
  int ld = 1;  ///< or the increment
  bool is_on_host = false;
  bool is_only_written = false;
  Dense after = value;
  double tolerance = 0;
  std::vector<char> bytes = {};

  /// Rounded to the type, and kept only where the layout stores it.
  void assign(const Dense& values);
  /// The result is a sum of this many terms of sizes up to about 1.
  void expect(const Dense& result, int terms);
  /// For a result that the test judges itself, from `after`.
  void expect_anything() { tolerance = -1; }
  /// The call is to overwrite it, so it starts as NaN or unwritten.
  void spoil() { is_only_written = true; }
};

class Trial {
 public:
  Trial(cublasHandle_t handle, cudaStream_t stream, unsigned seed);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  /// Mostly small, sometimes 0, and sometimes near `large`, where threads share the work.
  int size(int large);
  cublasOperation_t operation() { return static_cast<cublasOperation_t>(between(0, 2)); }
  cublasFillMode_t part() { return static_cast<cublasFillMode_t>(between(0, 1)); }
  cublasSideMode_t side() { return static_cast<cublasSideMode_t>(between(0, 1)); }
  cublasDiagType_t diagonal() { return static_cast<cublasDiagType_t>(between(0, 1)); }
  /// Of either sign, and never 0.
  int increment() { return one_in(2) ? 1 : between(1, 3) * (one_in(2) ? 1 : -1); }
  void make_real() { type = real_type(); }
  void make_complex() { type = real_type() == CUDA_R_32F ? CUDA_C_32F : CUDA_C_64F; }
  [[nodiscard]] bool is_complex() const { return type != real_type(); }
  [[nodiscard]] cudaDataType real_type() const;

  // These have the trial's type, and random values.
  Dense noise(int rows, int columns);
  Operand& operand(int rows, int columns, int ld, const Layout& layout);
  Operand& vector(int n, int step);
  Operand& general(int rows, int columns, int ld = 0);
  enum Storage { kFull, kBand, kPacked };
  Operand& triangle(Storage storage, cublasFillMode_t uplo, int n, int k = 0,
                    cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT);
  /// Makes a triangle well conditioned, and gives it with any unit diagonal filled in.
  Dense tame(Operand& triangle, cublasDiagType_t diag);
  /// Numbers that lie where the pointer mode says.
  Operand& numbers(cudaDataType of, int count = 1);
  /// One of those, which is often 0 or 1.
  Operand& factor(cudaDataType of);
  Operand& integers(int count);
  /// An array of pointers on the device.
  Pointer list(const std::vector<Operand*>& operands);

  /// On a GPU, keeps to the host's pointer mode and to no graph. With those left to chance,
  /// NVIDIA's getrs and gels sometimes crash.
  void keep_plain_on_gpu();
  /// Runs the call, directly or through a graph, and compares all operands.
  void run(const char* name, const std::function<cublasStatus_t()>& call);
  void expect_near(const char* what, const Dense& got, const Dense& want, int terms);

  cublasHandle_t handle;
  cudaDataType type;
  bool is_wide;  ///< whether to call the 64-bit form

 private:
  void upload(Operand& operand) const;
  void compare(Operand& operand, int position) const;

  cudaStream_t stream_;
  unsigned seed_;
  std::mt19937 random_;
  bool scalars_on_device_;
  bool leaves_holes_;
  bool may_capture_ = true;
  std::deque<Operand> operands_;
  std::vector<void*> allocations_;
};

/// Counts a failure and goes on. The arguments are printf's.
[[gnu::format(printf, 1, 2)]] void report(const char* format, ...);

/// For the cases that the manual describes and NVIDIA's library does not follow.
bool is_on_cpu();

/// A hash of all results so far, by which two runs can be compared.
inline std::size_t digest = 0;

using Test = void (*)(Trial&);
std::vector<Test> level1_tests();
std::vector<Test> level2_tests();
std::vector<Test> level3_tests();
std::vector<Test> solver_tests();
void test_fixed_cases(cublasHandle_t handle);

// These call the form for the trial `t`, with its handle and these arguments.
#define SIZED(name, ...) \
  (t.is_wide ? cublas##name##_64(t.handle, __VA_ARGS__) : NARROW(name, __VA_ARGS__))
#define NARROW(name, ...) cublas##name(t.handle, __VA_ARGS__)
#define EITHER(form, single, twice, ...) \
  (t.real_type() == CUDA_R_32F ? form(single, __VA_ARGS__) : form(twice, __VA_ARGS__))
#define REAL(name, ...) EITHER(SIZED, S##name, D##name, __VA_ARGS__)
#define COMPLEX(name, ...) EITHER(SIZED, C##name, Z##name, __VA_ARGS__)
#define EACH(real, complex, ...) \
  (t.is_complex() ? COMPLEX(complex, __VA_ARGS__) : REAL(real, __VA_ARGS__))
#define ALL(name, ...) EACH(name, name, __VA_ARGS__)
#define ALL_NARROW(name, ...)                                     \
  (t.is_complex() ? EITHER(NARROW, C##name, Z##name, __VA_ARGS__) \
                  : EITHER(NARROW, S##name, D##name, __VA_ARGS__))
