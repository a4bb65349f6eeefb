#include "trial.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace {

constexpr char kPoison = -1;  // a NaN in every type
std::string running;          // the latest call

bool has_two_parts(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F || type == CUDA_C_8I;
}

template <class Body>
void with_part(cudaDataType type, Body body) {
  if (type == CUDA_R_32F || type == CUDA_C_32F) return body(float{});
  if (type == CUDA_R_16F) return body(__half{});
  if (type == CUDA_R_16BF) return body(__nv_bfloat16{});
  if (type == CUDA_C_8I) return body(std::int8_t{});
  if (type == CUDA_R_32I) return body(int{});
  if (type == CUDA_R_64I) return body(std::int64_t{});
  body(double{});
}

std::size_t size_of(cudaDataType type) {
  std::size_t size = 0;
  with_part(type, [&](auto part) { size = sizeof part; });
  return has_two_parts(type) ? 2 * size : size;
}

void store(cudaDataType type, Z value, void* place) {
  with_part(type, [&](auto zero) {
    using T = decltype(zero);
    const T parts[]{static_cast<T>(value.real()), static_cast<T>(value.imag())};
    std::memcpy(place, parts, size_of(type));
  });
}

Z load(cudaDataType type, const void* place) {
  Z value;
  with_part(type, [&](auto zero) {
    using T = decltype(zero);
    using Exact = std::conditional_t<std::is_class_v<T>, float, double>;
    T parts[]{zero, zero};
    std::memcpy(static_cast<void*>(parts), place, size_of(type));
    value = Z(static_cast<Exact>(parts[0]), static_cast<Exact>(parts[1]));
  });
  return value;
}

/// The tolerance: 8 epsilons times (1 + the root of the number of terms), relative to the largest
/// result or to 1. Halves are summed as floats, and get one epsilon of their own on top.
double tolerance_for(cudaDataType type, const Dense& want, int terms) {
  if (type == CUDA_R_32I || type == CUDA_R_64I) return 0;
  double largest = 1;
  for (const Z value : want.values) largest = std::max(largest, std::abs(value));
  const double epsilon = type == CUDA_R_64F || type == CUDA_C_64F ? 0x1p-52 : 0x1p-23;
  const double rounding = type == CUDA_R_16F ? 0x1p-10 : type == CUDA_R_16BF ? 0x1p-7 : 0;
  return largest * ((8 * epsilon * (1 + std::sqrt(terms))) + rounding);
}

template <class Body>
void for_stored(const Operand& operand, Body body) {
  for (int j = 0; j < operand.value.columns; ++j) {
    for (int i = 0; i < operand.value.rows; ++i) {
      if (const long place = operand.layout(i, j); place >= 0)
        body(i, j, place * size_of(operand.type));
    }
  }
}

/// After an error of the device, nothing more can be learnt.
void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  report("%s in %s", cudaGetErrorName(error), running.c_str());
  std::exit(1);
}

/// Larger operands are copied whole, since element by element would take too long.
constexpr std::size_t kMostWithHoles = 200;

}  // namespace

void Operand::assign(const Dense& values) {
  for_stored(*this, [&](int i, int j, std::size_t) {
    Z rounded;
    store(type, values(i, j), &rounded);
    after(i, j) = value(i, j) = load(type, &rounded);
  });
}

void Operand::expect(const Dense& result, int terms) {
  after = result;
  tolerance = tolerance_for(type, result, terms);
}

Trial::Trial(cublasHandle_t handle, cudaStream_t stream, unsigned seed)
    : handle(handle), stream_(stream), seed_(seed), random_(seed) {
  constexpr cudaDataType kTypes[]{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  type = kTypes[between(0, 3)];
  is_wide = one_in(2);
  scalars_on_device_ = one_in(2);
  leaves_holes_ = one_in(3);
}

Trial::~Trial() {
  for (void* allocation : allocations_) must(cudaFree(allocation));
}

cudaDataType Trial::real_type() const {
  return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

int Trial::size(int large) {
  if (one_in(16)) return 0;
  return one_in(6) ? between(large * 3 / 4, large) : between(1, one_in(2) ? 5 : 24);
}

Dense Trial::noise(int rows, int columns) {
  Dense result{rows, columns};
  const auto next = [&] { return (static_cast<double>(random_()) * 0x1p-31) - 1; };
  for (Z& value : result.values) value = Z{next(), has_two_parts(type) ? next() : 0};
  return result;
}

Operand& Trial::operand(int rows, int columns, int ld, const Layout& layout) {
  Operand& made = operands_.emplace_back(Operand{{nullptr}, type, {rows, columns}, layout, ld});
  made.assign(noise(rows, columns));
  // It ends with its last element, so that a range which is too long is a fault.
  std::size_t bytes = size_of(type);
  for_stored(made, [&](int, int, std::size_t at) { bytes = std::max(bytes, at + size_of(type)); });
  made.bytes.assign(bytes, kPoison);
  must(cudaMalloc(&made.address, bytes));
  allocations_.push_back(made.address);
  return made;
}

Operand& Trial::vector(int n, int step) {
  return operand(n, 1, step, [=](int i, int) { return long{step} * (step < 0 ? i + 1 - n : i); });
}

Operand& Trial::general(int rows, int columns, int ld) {
  if (ld == 0) ld = std::max(rows, 1) + between(0, 2);
  return operand(rows, columns, ld, [=](int i, int j) { return i + (long{j} * ld); });
}

Operand& Trial::triangle(Storage storage, cublasFillMode_t uplo, int n, int k,
                         cublasDiagType_t diag) {
  const int ld = (storage == kBand ? k + 1 : std::max(n, 1)) + between(0, 2);
  const bool is_lower = uplo == CUBLAS_FILL_MODE_LOWER;
  return operand(n, n, ld, [=](long i, long j) -> long {
    const long distance = is_lower ? i - j : j - i;
    if (distance < (diag == CUBLAS_DIAG_UNIT ? 1 : 0)) return -1;
    if (storage == kFull) return i + (j * ld);
    if (storage == kBand) return distance > k ? -1 : (is_lower ? 0 : k) + i - j + (j * ld);
    return i + ((is_lower ? ((2 * n) - j - 1) * j : j * (j + 1)) / 2);
  });
}

Dense Trial::tame(Operand& triangle, cublasDiagType_t diag) {
  const int n = triangle.value.rows;
  Dense values = Z(0.5 / std::max(n, 1)) * triangle.value;
  for (int i = 0; i < n; ++i) values(i, i) = (triangle.value(i, i) / 2.0) + 1.5;
  triangle.assign(values);
  return diag == CUBLAS_DIAG_UNIT ? triangle.value + identity(n) : triangle.value;
}

Operand& Trial::numbers(cudaDataType of, int count) {
  std::swap(type, of);
  Operand& made = vector(count, 1);
  type = of;
  made.is_on_host = !scalars_on_device_;
  if (made.is_on_host) made.address = made.bytes.data();
  return made;
}

Operand& Trial::factor(cudaDataType of) {
  Operand& made = numbers(of);
  if (one_in(3)) made.assign({1, 1, {Z(between(0, 1))}});
  return made;
}

Operand& Trial::integers(int count) {
  cudaDataType of = CUDA_R_32I;
  std::swap(type, of);
  Operand& made = vector(count, 1);
  type = of;
  return made;
}

Pointer Trial::list(const std::vector<Operand*>& operands) {
  std::vector<void*> addresses;
  for (const Operand* operand : operands) addresses.push_back(operand->address);
  void* device = nullptr;
  must(cudaMalloc(&device, std::max<std::size_t>(addresses.size(), 1) * sizeof(void*)));
  must(cudaMemcpy(device, addresses.data(), addresses.size() * sizeof(void*), cudaMemcpyDefault));
  allocations_.push_back(device);
  return {device};
}

void Trial::upload(Operand& operand) const {
  const bool has_holes = leaves_holes_ && operand.value.values.size() <= kMostWithHoles;
  if (!operand.is_only_written) {
    for_stored(operand, [&](int i, int j, std::size_t at) {
      store(operand.type, operand.value(i, j), &operand.bytes[at]);
      if (!has_holes || operand.is_on_host) return;
      must(cudaMemcpy(static_cast<char*>(operand.address) + at, &operand.bytes[at],
                      size_of(operand.type), cudaMemcpyDefault));
    });
  }
  if (has_holes || operand.is_on_host) return;
  must(cudaMemcpy(operand.address, operand.bytes.data(), operand.bytes.size(), cudaMemcpyDefault));
}

void Trial::compare(Operand& operand, int position) const {
  const bool has_holes = leaves_holes_ && operand.value.values.size() <= kMostWithHoles;
  std::vector<char> got = operand.bytes;
  if (!has_holes && !operand.is_on_host)
    must(cudaMemcpy(got.data(), operand.address, got.size(), cudaMemcpyDefault));
  int wrong = 0;
  for_stored(operand, [&](int i, int j, std::size_t at) {
    if (has_holes && !operand.is_on_host) {
      must(cudaMemcpy(&got[at], static_cast<char*>(operand.address) + at, size_of(operand.type),
                      cudaMemcpyDefault));
    }
    const Z value = load(operand.type, &got[at]);
    digest = (digest * 31) + std::hash<double>()(value.real()) + std::hash<double>()(value.imag());
    const Z want = std::exchange(operand.after(i, j), value);
    if (operand.tolerance < 0 || std::abs(value - want) <= operand.tolerance || wrong++ > 0) return;
    report("%s: operand %d of %d x %d, step %d: (%d, %d) is %.9g%+.9gi, not %.9g%+.9gi",
           running.c_str(), position, operand.value.rows, operand.value.columns, operand.ld, i, j,
           value.real(), value.imag(), want.real(), want.imag());
  });
  for_stored(operand, [&](int, int, std::size_t at) {
    std::fill_n(&got[at], size_of(operand.type), kPoison);
  });
  if (std::any_of(got.begin(), got.end(), [](char byte) { return byte != kPoison; })) {
    report("%s: operand %d has changed between its elements", running.c_str(), position);
  }
}

void Trial::keep_plain_on_gpu() {
  if (!is_on_cpu()) scalars_on_device_ = may_capture_ = false;
}

void Trial::run(const char* name, const std::function<cublasStatus_t()>& call) {
  running = name + (" (trial " + std::to_string(seed_) + ", type " + std::to_string(type) + ")");
  bool has_result_on_host = false;
  for (Operand& operand : operands_) {
    upload(operand);
    has_result_on_host |= operand.is_on_host && (operand.is_only_written || operand.tolerance != 0);
  }
  must(cudaDeviceSynchronize());
  cublasSetPointerMode(handle,
                       scalars_on_device_ ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
  const bool is_captured = one_in(4) && may_capture_ && !has_result_on_host;
  if (is_captured) must(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
  const cublasStatus_t status = call();
  if (is_captured) {
    // The call must have copied what lies on the host.
    const auto flip_host_numbers = [&] {
      for (Operand& operand : operands_) {
        if (!operand.is_on_host) continue;
        for (char& byte : operand.bytes) byte = static_cast<char>(~byte);
      }
    };
    flip_host_numbers();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    must(cudaStreamEndCapture(stream_, &graph));
    must(cudaGraphInstantiate(&runnable, graph, 0));
    must(cudaGraphLaunch(runnable, stream_));
    must(cudaStreamSynchronize(stream_));
    must(cudaGraphExecDestroy(runnable));
    must(cudaGraphDestroy(graph));
    flip_host_numbers();
  }
  must(cudaStreamSynchronize(stream_));
  if (status != CUBLAS_STATUS_SUCCESS)
    return report("%s: %s", running.c_str(), cublasGetStatusName(status));
  for (std::size_t i = 0; i < operands_.size(); ++i) compare(operands_[i], static_cast<int>(i));
}

void Trial::expect_near(const char* what, const Dense& got, const Dense& want, int terms) {
  const double tolerance = tolerance_for(type, want, terms);
  for (std::size_t i = 0; i < want.values.size(); ++i) {
    const double error = std::abs(got.values.at(i) - want.values[i]);
    if (!(error <= tolerance))
      return report("%s: %s is off by %g at %zu", running.c_str(), what, error, i);
  }
}
