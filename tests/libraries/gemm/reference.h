// Matrices of any type on the host and the device, and the plain loops that products are judged by.
#pragma once

#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

using Number = std::complex<double>;

inline int failures = 0;
inline char call_text[300];  // describes the call in hand
inline std::uint64_t digest = 0;
inline std::uint64_t random_state = 1;

inline bool expect(bool holds, const char* what, int line) {
  if (!holds) std::printf("line %d: %s: %s\n", line, call_text, what), ++failures;
  return holds;
}
inline bool expect_status(int got, int wanted, int line) {
  char what[60];
  std::snprintf(what, sizeof what, "status %d instead of %d", got, wanted);
  return expect(got == wanted, what, line);
}
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define STATUS(wanted, ...) expect_status(__VA_ARGS__, CUBLAS_STATUS_##wanted, __LINE__)
#define OK(...) expect_status(__VA_ARGS__, 0, __LINE__)

inline int finish() {
  std::printf("digest %016llx\n%s\n", static_cast<unsigned long long>(digest),
              failures ? "FAIL" : "PASS");
  return failures != 0;
}

inline bool is_on_cpu() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  return std::strstr(properties.name, "anywarp") != nullptr;
}

inline double noise() {
  random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
  return static_cast<double>(random_state >> 11) * 0x1p-52 - 1;
}
inline int below(int end) { return static_cast<int>((noise() + 1) / 2 * end); }
template <class T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[below(choices.size())];
}

struct Format {
  int bytes;
  double rounding;  // the relative error of one
  double least;     // the absolute error of one, near 0
  bool is_complex = false;
};

inline Format format_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I:
      return {1, 0, 0.5};
    case CUDA_C_8I:
      return {2, 0, 0.5, true};
    case CUDA_R_32I:
      return {4, 0, 0};
    case CUDA_R_8F_E4M3:
      return {1, 0x1p-4, 0x1p-10};
    case CUDA_R_8F_E5M2:
      return {1, 0x1p-3, 0x1p-17};
    case CUDA_R_16F:
      return {2, 0x1p-11, 0x1p-25};
    case CUDA_R_16BF:
      return {2, 0x1p-8, 0};
    case CUDA_R_32F:
      return {4, 0x1p-24, 0};
    case CUDA_C_32F:
      return {8, 0x1p-24, 0, true};
    case CUDA_R_64F:
      return {8, 0x1p-53, 0};
    default:
      return {16, 0x1p-53, 0, true};
  }
}

inline Number load(const void* element, cudaDataType type) {
  const auto* bytes = static_cast<const std::int8_t*>(element);
  switch (type) {
    case CUDA_R_8I:
      return bytes[0];
    case CUDA_C_8I:
      return Number(bytes[0], bytes[1]);
    case CUDA_R_32I:
      return *static_cast<const int*>(element);
    case CUDA_R_8F_E4M3:
      return float(*static_cast<const __nv_fp8_e4m3*>(element));
    case CUDA_R_8F_E5M2:
      return float(*static_cast<const __nv_fp8_e5m2*>(element));
    case CUDA_R_16F:
      return float(*static_cast<const __half*>(element));
    case CUDA_R_16BF:
      return float(*static_cast<const __nv_bfloat16*>(element));
    case CUDA_R_32F:
      return *static_cast<const float*>(element);
    case CUDA_C_32F:
      return *static_cast<const std::complex<float>*>(element);
    case CUDA_R_64F:
      return *static_cast<const double*>(element);
    default:
      return *static_cast<const Number*>(element);
  }
}

inline void store(void* element, cudaDataType type, Number value) {
  const auto put = [&](auto converted) { std::memcpy(element, &converted, sizeof converted); };
  const float real = value.real();
  switch (type) {
    case CUDA_R_8I:
      return put(std::int8_t(real));
    case CUDA_C_8I:
      return put(make_char2(real, value.imag()));
    case CUDA_R_32I:
      return put(int(value.real()));
    case CUDA_R_8F_E4M3:
      return put(__nv_fp8_e4m3(real));
    case CUDA_R_8F_E5M2:
      return put(__nv_fp8_e5m2(real));
    case CUDA_R_16F:
      return put(__half(real));
    case CUDA_R_16BF:
      return put(__nv_bfloat16(real));
    case CUDA_R_32F:
      return put(real);
    case CUDA_C_32F:
      return put(std::complex<float>(value));
    case CUDA_R_64F:
      return put(value.real());
    default:
      return put(value);
  }
}

inline bool is_integer(cudaDataType type) { return format_of(type).rounding == 0; }

/// A batch of matrices by columns, full of noise. The allocation ends with the last element, so
/// that a library which names more is caught.
struct Matrix {
  cudaDataType type;
  int rows, columns, leading, count;
  long long stride;
  int bytes = format_of(type).bytes;
  std::vector<char> host;
  char* device = nullptr;
  void** pointers = nullptr;

  /// With a negative `gap`, all members share one matrix.
  Matrix(cudaDataType type, int rows, int columns = 1, int padding = 0, int count = 1, int gap = 0)
      : type(type),
        rows(rows),
        columns(columns),
        leading(std::max(rows + padding, 1)),
        count(count),
        stride(gap < 0 ? 0 : 1LL * leading * columns + gap) {
    const long long last =
        rows * columns * count == 0 ? 0 : offset(count - 1, rows - 1, columns - 1);
    host.resize((last + 1) * bytes);
    const double size = is_integer(type) ? 128 : 1;
    for (long long i = 0; i <= last; ++i)
      store(&host[i * bytes], type, size * Number{noise(), noise()});
    OK(cudaMalloc(&device, host.size()));
    upload();
  }
  Matrix(const Matrix&) = delete;
  ~Matrix() {
    cudaFree(device);
    cudaFree(pointers);
  }

  long long offset(int index, int row, int column) const {
    return index * stride + row + 1LL * column * leading;
  }
  Number at(int index, int row, int column = 0) const {
    return load(&host[offset(index, row, column) * bytes], type);
  }
  Number at(cublasOperation_t operation, int index, int row, int column) const {
    if (operation == CUBLAS_OP_N) return at(index, row, column);
    return operation == CUBLAS_OP_T ? at(index, column, row) : std::conj(at(index, column, row));
  }
  void upload() { OK(cudaMemcpy(device, host.data(), host.size(), cudaMemcpyHostToDevice)); }
  void set(Number value) {
    store(host.data(), type, value);
    upload();
  }
  /// With NaN, or -1 for integers: for what must not be read.
  void spoil() {
    std::fill(host.begin(), host.end(), -1);
    upload();
  }
  void** array() {
    if (pointers != nullptr) return pointers;
    std::vector<void*> all(count + 1);
    for (int index = 0; index < count; ++index) all[index] = device + index * stride * bytes;
    OK(cudaMalloc(&pointers, all.size() * sizeof(void*)));
    OK(cudaMemcpy(pointers, all.data(), all.size() * sizeof(void*), cudaMemcpyHostToDevice));
    return pointers;
  }
  std::vector<char> download() const {
    std::vector<char> result(host.size());
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(result.data(), device, result.size(), cudaMemcpyDeviceToHost));
    return result;
  }
};

/// A value, and how far off it may be before it is rounded to its type.
struct Wanted {
  Number value;
  double error = 0;
};

/// Also requires that the bytes between the elements are as they were.
inline void compare(const char* name, const Matrix& matrix, const std::vector<Wanted>& all) {
  std::vector<char> got = matrix.download();
  for (const char byte : got) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  const Format format = format_of(matrix.type);
  int wrong = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const int row = i % matrix.rows, column = i / matrix.rows % matrix.columns;
    const int index = i / matrix.rows / matrix.columns;
    const long long start = matrix.offset(index, row, column) * matrix.bytes;
    const Number value = load(&got[start], matrix.type);
    std::memcpy(&got[start], &matrix.host[start], matrix.bytes);
    const auto [wanted, error] = all[i];
    const double limit = error + format.rounding * (std::abs(wanted) + error) + format.least;
    if (std::abs(value - wanted) <= limit || wrong++ != 0) continue;
    std::printf("%s: %s[%d](%d, %d) is %.9g%+.9gi, not %.9g%+.9gi within %.2g\n", call_text, name,
                index, row, column, value.real(), value.imag(), wanted.real(), wanted.imag(),
                limit);
  }
  failures += wrong != 0;
  expect(got == matrix.host, "bytes outside the matrix have changed", __LINE__);
}

/// op(A) op(B), by columns and member after member. Each sum may be off by `precision` times the
/// sum of its terms' magnitudes.
inline std::vector<Wanted> product_of(const Matrix& a, cublasOperation_t transa, const Matrix& b,
                                      cublasOperation_t transb, int m, int n, int k,
                                      double precision) {
  std::vector<Wanted> sums;
  std::vector<Number> left(m * k), right(k);
  for (int index = 0; index < a.count; ++index) {
    for (int i = 0; i < m * k; ++i) left[i] = a.at(transa, index, i / k, i % k);
    for (int column = 0; column < n; ++column) {
      for (int term = 0; term < k; ++term) right[term] = b.at(transb, index, term, column);
      for (int row = 0; row < m; ++row) {
        double real = 0, imaginary = 0, size = 0;
        for (int term = 0; term < k; ++term) {
          const Number x = left[row * k + term], y = right[term];
          real += x.real() * y.real() - x.imag() * y.imag();
          imaginary += x.real() * y.imag() + x.imag() * y.real();
          size +=
              (std::abs(x.real()) + std::abs(x.imag())) * (std::abs(y.real()) + std::abs(y.imag()));
        }
        sums.push_back({{real, imaginary}, precision * size});
      }
    }
  }
  return sums;
}

/// The tolerance of a sum. The CPU never takes the shortcuts that a compute type allows, while a
/// GPU's tensor cores cut off more than a float does even where it allows none.
inline double precision_of(cublasComputeType_t compute, cudaDataType input, bool on_cpu) {
  if (compute == CUBLAS_COMPUTE_32I) return 0;
  if (input == CUDA_R_64F || input == CUDA_C_64F) return 0x1p-49;
  if (on_cpu) return 0x1p-20;
  if (input == CUDA_R_8F_E4M3 || input == CUDA_R_8F_E5M2) return 0x1p-9;
  return compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC ? 0x1p-18 : 0x1p-6;
}

struct Shape {
  int m, n, k, count;
};

/// Mostly small. The others reach each way of cutting a product: skinny, deep, wide and many.
inline Shape random_shape() {
  switch (below(40)) {
    case 0:
      return {520 + below(700), 1 + below(17), 100 + below(200), 1};
    case 1:
      return {1 + below(17), 520 + below(700), 100 + below(200), 1};
    case 2:
      return {1 + below(90), 1 + below(30), 1030 + below(1200), 1};
    case 3:
      return {500 + below(100), 17 + below(600), 1 + below(12), 1};
    case 4:
      return {100 + below(60), 70 + below(60), 200 + below(200), 1};
    case 5:
      return {1 + below(9), 1 + below(9), 1 + below(9), 300 + below(300)};
    case 6:
      return {below(2), below(2), below(2), below(3)};
    case 7:
      return {1 + below(20), 1 + below(20), 0, 1 + below(3)};
    default:
      return {1 + below(one_of({4, 40})), 1 + below(one_of({4, 40})), 1 + below(50), 1 + below(3)};
  }
}

/// Runs the call at once, or from a graph.
template <class Call>
int run_in(cudaStream_t stream, bool is_captured, Call call) {
  OK(cudaDeviceSynchronize());
  if (!is_captured) return call();
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  const int status = call();
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  return status;
}
