// Usage: libraries_sparse [SEED [CASES [SUITE | damaged | digest]]]
//
// The last two are for the CPU device, and run every suite without comparing its results.
// `damaged` puts an index out of range in each case, which must fail the device. `digest` uses
// large cases whose sums round, and prints a hash of the results, which the threads must not
// change.
#include "harness.h"

#include <cuda_bf16.h>

#include <cstring>
#include <random>

cusparseHandle_t handle;
bool is_large;
bool has_device_scalars;
bool wants_damage;

namespace {

struct CaseEnded {};

enum { kCompared, kDamaged, kDigest } mode;
std::size_t digest;
std::mt19937 generator;
cudaStream_t stream;

std::string notes;
int failures;
std::vector<std::function<void()>> cleanups;

int part_size(cudaDataType type) {
  if (type == CUDA_R_64F || type == CUDA_C_64F) return 8;
  if (type == CUDA_R_32F || type == CUDA_C_32F || type == CUDA_R_32I) return 4;
  return type == CUDA_R_8I ? 1 : 2;
}

std::size_t element_size(cudaDataType type) { return part_size(type) * (is_complex(type) ? 2 : 1); }

bool is_integer(cudaDataType type) { return type == CUDA_R_8I || type == CUDA_R_32I; }

bool is_bfloat(cudaDataType type) { return type == CUDA_R_16BF || type == CUDA_C_16BF; }

template <class Visit>
void with_part(cudaDataType type, char* bytes, Visit visit) {
  if (type == CUDA_R_8I) return visit(*reinterpret_cast<signed char*>(bytes));
  if (type == CUDA_R_32I) return visit(*reinterpret_cast<int*>(bytes));
  if (is_bfloat(type)) return visit(*reinterpret_cast<__nv_bfloat16*>(bytes));
  if (part_size(type) == 2) return visit(*reinterpret_cast<__half*>(bytes));
  if (part_size(type) == 4) return visit(*reinterpret_cast<float*>(bytes));
  visit(*reinterpret_cast<double*>(bytes));
}

std::vector<char> encode(const Values& values, cudaDataType type) {
  std::vector<char> bytes(values.size() * element_size(type));
  char* next = bytes.data();
  for (const Number& value : values) {
    for (int i = 0; i <= is_complex(type); ++i, next += part_size(type)) {
      with_part(type, next, [&](auto& part) { part = i == 0 ? value.real() : value.imag(); });
    }
  }
  return bytes;
}

Values decode(char* next, std::size_t count, cudaDataType type) {
  Values values(count);
  for (Number& value : values) {
    for (int i = 0; i <= is_complex(type); ++i, next += part_size(type)) {
      with_part(type, next, [&](auto& part) { i == 0 ? value.real(part) : value.imag(part); });
    }
  }
  return values;
}

/// These leave room for sums that a GPU rounds to the output's type at every step.
double tolerance_of(cudaDataType type) {
  if (is_integer(type)) return 0;
  if (part_size(type) == 2) return is_bfloat(type) ? 4e-2 : 5e-3;
  return part_size(type) == 4 ? 2e-5 : 1e-13;
}

void copy(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  MUST(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  MUST(cudaStreamSynchronize(stream));
}

void open_device() {
  MUST(cudaStreamCreate(&stream));
  MUST(cusparseCreate(&handle));
  MUST(cusparseSetStream(handle, stream));
}

void report(const std::string& what) {
  ++failures;
  printf("wrong: %s (%s)\n", what.c_str(), notes.c_str());
}

void run_case(const char* name, void (*test)(), unsigned seed, int number) {
  generator.seed(seed * 1000003 + number);
  notes = name;
  note("case", number);
  is_large = mode == kDigest || number % 50 == 24;
  wants_damage = mode == kDamaged;
  has_device_scalars = number > 0 && one_in(3);
  note("device scalars", has_device_scalars);
  try {
    MUST(cusparseSetPointerMode(
        handle, has_device_scalars ? CUSPARSE_POINTER_MODE_DEVICE : CUSPARSE_POINTER_MODE_HOST));
    test();
    MUST(cudaStreamSynchronize(stream));
  } catch (const CaseEnded&) {
    cudaStreamSynchronize(stream);
  }
  for (; !cleanups.empty(); cleanups.pop_back()) cleanups.back()();
  if (mode != kDamaged || wants_damage) return;
  if (cudaDeviceSynchronize() != cudaErrorIllegalAddress) report("the damage went unnoticed");
  cusparseDestroy(handle);
  cudaDeviceReset();
  open_device();
}

}  // namespace

int between(int least, int most) { return least + generator() % (most - least + 1); }

bool one_in(int count) { return between(1, count) == 1; }

int random_size(int least) {
  if (is_large) return between(400, 520);
  return mode == kCompared && one_in(8) ? between(least, least + 1)
                                        : between(std::max(least, 1), 40);
}

bool is_complex(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F || type == CUDA_C_16F || type == CUDA_C_16BF;
}

cudaDataType random_type() {
  const cudaDataType type = pick({CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F});
  note("type", type);
  return type;
}

cusparseOperation_t random_operation(cudaDataType type) {
  const auto operation = static_cast<cusparseOperation_t>(between(0, is_complex(type) ? 2 : 1));
  note("operation", operation);
  return operation;
}

Number random_number(cudaDataType type) {
  const double unit = is_integer(type) ? 1 : mode == kDigest ? 0.23 : 0.25;
  const double real = between(1, 8) * unit;
  return {one_in(2) ? real : -real, is_complex(type) ? between(-8, 8) * unit : 0};
}

Values random_values(std::size_t count, cudaDataType type) {
  Values values(count);
  for (Number& value : values) value = random_number(type);
  return values;
}

Number random_factor(cudaDataType type) {
  // With a factor of 0, a damaged matrix would not be read.
  const Number factor = one_in(2) ? between(mode == kDamaged, 1) : random_number(type);
  note("4 x factor", 4 * factor.real());
  return factor;
}

void note(const char* name, long value) {
  notes += std::string(", ") + name + " " + std::to_string(value);
}

void expect(bool condition, const std::string& what) {
  if (!condition && mode == kCompared) report(what);
}

void expect_near(const char* what, const Values& got, const Values& wanted, cudaDataType type) {
  if (got.size() != wanted.size()) return expect(false, std::string("the size of ") + what);
  double largest = 1;
  for (const Number& value : wanted) largest = std::fmax(largest, std::abs(value));
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::abs(got[i] - wanted[i]) <= tolerance_of(type) * largest) continue;
    if (std::isnan(got[i].real()) && std::isnan(wanted[i].real())) continue;
    char text[200];
    snprintf(text, sizeof text, "%s[%zu] is %g%+gi, not %g%+gi", what, i, got[i].real(),
             got[i].imag(), wanted[i].real(), wanted[i].imag());
    return expect(false, text);
  }
}

void expect_status(int status, int wanted, const char* call) {
  if (status == wanted || mode == kDamaged) return;
  report("status " + std::to_string(status) + " from " + std::string(call).substr(0, 110));
}

void must_succeed(int status, const char* call) {
  expect_status(status, 0, call);
  if (status != 0) throw CaseEnded{};
}

void launch(const char* what, const std::function<cusparseStatus_t()>& call, bool may_capture) {
  const bool is_captured = one_in(4) && may_capture;
  notes += std::string(is_captured ? ", captured " : ", called ") + what;
  if (!is_captured) return must_succeed(call(), what);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const cusparseStatus_t status = call();
  MUST(cudaStreamEndCapture(stream, &graph));
  later([=] { cudaGraphDestroy(graph); });
  must_succeed(status, what);
  MUST(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  later([=] { cudaGraphExecDestroy(executable); });
  MUST(cudaGraphLaunch(executable, stream));
}

void later(std::function<void()> cleanup) { cleanups.push_back(std::move(cleanup)); }

void* allocate(std::size_t bytes) {
  void* data = nullptr;
  MUST(cudaMalloc(&data, std::max<std::size_t>(bytes, 1)));
  later([=] { cudaFree(data); });
  return data;
}

template <>
void* upload(const Values& values, cudaDataType type) {
  void* const data = allocate(values.size() * element_size(type));
  overwrite(data, values, type);
  return data;
}

void overwrite(void* data, const Values& values, cudaDataType type) {
  copy(data, encode(values, type).data(), values.size() * element_size(type));
}

Values download(const void* data, std::size_t count, cudaDataType type) {
  std::vector<char> bytes(count * element_size(type));
  copy(bytes.data(), data, bytes.size());
  digest = 31 * digest + std::hash<std::string_view>()({bytes.data(), bytes.size()});
  return decode(bytes.data(), count, type);
}

int* upload(const Integers& indices, cusparseIndexType_t type) {
  const std::vector<int64_t> wide(indices.begin(), indices.end());
  const bool is_wide = type == CUSPARSE_INDEX_64I;
  const std::size_t bytes = indices.size() * (is_wide ? 8 : 4);
  void* const data = allocate(bytes);
  copy(data, is_wide ? static_cast<const void*>(wide.data()) : indices.data(), bytes);
  return static_cast<int*>(data);
}

Integers download(const int* data, std::size_t count, cusparseIndexType_t type) {
  Integers indices(count);
  std::vector<int64_t> wide(count);
  if (type == CUSPARSE_INDEX_32I) {
    copy(indices.data(), data, count * 4);
    return indices;
  }
  copy(wide.data(), data, count * 8);
  return {wide.begin(), wide.end()};
}

void* scalar(Number value, cudaDataType type) {
  if (has_device_scalars) return upload({value}, type);
  void* const data = malloc(sizeof(Number));
  later([=] { free(data); });
  return memcpy(data, encode({value}, type).data(), element_size(type));
}

Number scalar_at(const void* data, cudaDataType type) {
  MUST(cudaStreamSynchronize(stream));
  return download(data, 1, type)[0];
}

int main(int count, char** arguments) {
  const unsigned seed = count > 1 ? atoi(arguments[1]) : 1;
  const int cases = count > 2 ? atoi(arguments[2]) : 100;
  const std::string choice = count > 3 ? arguments[3] : "";
  mode = choice == "damaged" ? kDamaged : choice == "digest" ? kDigest : kCompared;
  struct Suite {
    const char* name;
    void (*test)();
    int cases;
  };
#define SUITE(name, cases) \
  Suite { #name, test_##name, cases }
  const int once = mode == kCompared;
  const Suite suites[] = {
      SUITE(descriptors, once),  SUITE(refusals, once),     SUITE(spmv, 2 * cases),
      SUITE(spmm, 2 * cases),    SUITE(sddmm, cases),       SUITE(block_products, cases),
      SUITE(spgemm, cases),      SUITE(sum, cases),         SUITE(vectors, cases),
      SUITE(spsv, cases),        SUITE(spsm, cases),        SUITE(block_solves, cases),
      SUITE(incomplete, cases),  SUITE(bands, cases),       SUITE(dense_conversions, cases),
      SUITE(compression, cases), SUITE(conversions, cases), SUITE(sorts, cases)};
  open_device();
  int done = 0;
  for (const Suite& suite : suites) {
    if (mode == kCompared && !choice.empty() && choice != suite.name) continue;
    for (int i = 0; i < suite.cases; ++i, ++done) run_case(suite.name, suite.test, seed, i);
  }
  MUST(cusparseDestroy(handle));
  MUST(cudaStreamDestroy(stream));
  if (mode == kDigest) printf("digest %zx\n", digest);
  printf("%d cases with seed %u, %d failures\n", done, seed, failures);
  return failures != 0 || done == 0;
}
