// cuBLASLt against plain loops. Arguments: [SEED [CALLS]]. reference.h has the tolerances of the
// sums, and those of the epilogues are here.
#include <cublasLt.h>

#include "reference.h"

namespace {

cublasLtHandle_t handle;
cudaStream_t stream;
void* workspace;
constexpr std::size_t kWorkspaceBytes = 32 << 20;
bool on_cpu;
int refused = 0;
constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr cudaDataType F32 = CUDA_R_32F, F16 = CUDA_R_16F, BF16 = CUDA_R_16BF, F64 = CUDA_R_64F;
constexpr cudaDataType E4M3 = CUDA_R_8F_E4M3, E5M2 = CUDA_R_8F_E5M2;

struct Types {
  cublasComputeType_t compute;
  cudaDataType scale, a, b, c, d, bias;
};

constexpr Types kTypes[]{
    {CUBLAS_COMPUTE_32F, F32, F32, F32, F32, F32, F32},
    {CUBLAS_COMPUTE_32F_FAST_TF32, F32, F32, F32, F32, F32, F32},
    {CUBLAS_COMPUTE_32F, F32, F16, F16, F16, F16, F16},
    {CUBLAS_COMPUTE_32F, F32, BF16, BF16, BF16, BF16, BF16},
    {CUBLAS_COMPUTE_32F, F32, BF16, BF16, F32, F32, F32},
    {CUBLAS_COMPUTE_16F, F16, F16, F16, F16, F16, F16},
    {CUBLAS_COMPUTE_64F, F64, F64, F64, F64, F64, F64},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, F32},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, F32},
    {CUBLAS_COMPUTE_32I, F32, CUDA_R_8I, CUDA_R_8I, CUDA_R_8I, CUDA_R_8I, F32},
    {CUBLAS_COMPUTE_32F, F32, E4M3, E5M2, F32, F32, BF16},
    {CUBLAS_COMPUTE_32F, F32, E4M3, E4M3, BF16, BF16, BF16},
    {CUBLAS_COMPUTE_32F, F32, E4M3, E4M3, F16, E4M3, F16},
};

// The bits of an epilogue.
enum {
  kRelu = 2,
  kBias = 4,
  kDrelu = 8,
  kBgrad = 16,
  kGelu = 32,
  kDgelu = 64,
  kAux = 128,
  kBgradA = 256,
  kBgradB = 512
};

template <class Value>
void set(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t attribute, Value value) {
  OK(cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value));
}
template <class Value>
void set(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t attribute, Value value) {
  OK(cublasLtMatrixLayoutSetAttribute(layout, attribute, &value, sizeof value));
}

/// By rows, it describes the transpose of `matrix`.
cublasLtMatrixLayoutOpaque_t layout_of(const Matrix& matrix, bool is_by_rows = false,
                                       bool is_array = false) {
  cublasLtMatrixLayoutOpaque_t layout;
  OK(cublasLtMatrixLayoutInit(&layout, matrix.type, is_by_rows ? matrix.columns : matrix.rows,
                              is_by_rows ? matrix.rows : matrix.columns, matrix.leading));
  if (is_by_rows) set(&layout, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
  if (is_array) set(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, CUBLASLT_BATCH_MODE_POINTER_ARRAY);
  set(&layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, matrix.count);
  set(&layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, matrix.stride);
  return layout;
}

double gelu(double x) {
  return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}
double gelu_gradient(double x) { return (gelu(x + 1e-5) - gelu(x - 1e-5)) / 2e-5; }

/// All that is chosen at random for a call.
struct Choices {
  int kind = below(std::size(kTypes));
  Types types = kTypes[kind];
  bool is_fp8 = types.a == E4M3;
  bool is_narrow = format_of(types.a).bytes == 1;
  bool is_real = types.scale != CUDA_C_32F && types.scale != CUDA_R_32I;
  Shape shape = random_shape();
  int epilogue = 1;
  int mode = one_of({CUBLASLT_POINTER_MODE_HOST, CUBLASLT_POINTER_MODE_DEVICE});
  bool has_scale_vectors = is_fp8 && types.d == types.c && below(3) == 0;
  bool is_by_rows = false, is_array = false, is_in_place = types.c == types.d && below(2) == 0;
  // NVIDIA's library has few kernels for other sizes than multiples of 16.
  int multiple = is_narrow || below(2) == 0 ? 16 : 1;
  cublasOperation_t transa = is_narrow ? T : one_of({N, T}),
                    transb = is_narrow ? N : one_of({N, T});

  Choices() {
    for (int* size : {&shape.m, &shape.n, &shape.k})
      *size = std::max((*size + multiple - 1) / multiple, 1) * multiple;
    shape.count = has_scale_vectors ? 1 : std::clamp(shape.count, 1, 20);
    if (is_real && below(4) != 0) {
      epilogue = is_narrow
                     ? one_of<int>({kBias, kRelu, kRelu | kBias, is_fp8 ? kGelu | kBias : kBias})
                     : one_of<int>({kBias, kRelu, kRelu | kBias, kRelu | kAux, kRelu | kAux | kBias,
                                    kDrelu | kAux, kDrelu | kAux | kBgrad, kGelu, kGelu | kBias,
                                    kGelu | kAux, kGelu | kAux | kBias, kDgelu | kAux,
                                    kDgelu | kAux | kBgrad, kBgradA, kBgradB});
      if (has(kBgradA | kBgradB)) transa = N, transb = T;
    } else if (!is_narrow) {
      is_by_rows = below(2) == 0;
      is_array = !is_by_rows && below(3) == 0;
      if (!is_real) transa = one_of({N, T, CUBLAS_OP_C});
    }
    if (is_real && !is_by_rows && !is_array && !is_fp8 && below(5) == 0) {
      mode = one_of({CUBLASLT_POINTER_MODE_DEVICE_VECTOR,
                     CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO,
                     CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST});
    }
  }
  bool has(int parts) const { return (epilogue & parts) != 0; }
};

class RandomCall : Choices {
 public:
  explicit RandomCall(int number) {
    if (mode < CUBLASLT_POINTER_MODE_DEVICE_VECTOR) {
      alpha.set(types.d == CUDA_R_8I        ? 0x1p-10
                : types.scale == CUDA_R_32I ? 1
                                            : one_of<Number>({1, {0.7, 0.2}}));
    }
    if (mode != CUBLASLT_POINTER_MODE_DEVICE_VECTOR) {
      beta.set(mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO
                   ? 0
                   : one_of({0.0, 1.0, is_real ? -0.5 : 1}));
      if (beta.at(0, 0) == 0.0) c.spoil();
    }
    std::snprintf(call_text, sizeof call_text,
                  "call %d, types %d, operations %d %d, %d x %d x %d, %d of them, epilogue %d, "
                  "mode %d, beta %g%s%s%s",
                  number, kind, transa, transb, m, n, k, count, epilogue, mode,
                  beta.at(0, 0).real(), is_by_rows ? ", by rows" : "", is_array ? ", arrays" : "",
                  has_scale_vectors ? ", scale vectors" : "");
    if (run()) judge();
  }

 private:
  Matrix matrix(cudaDataType type, bool is_transposed, int rows, int columns) const {
    if (is_transposed != is_by_rows) std::swap(rows, columns);
    return Matrix(type, rows, columns, multiple * below(2), shape.count, multiple * below(2));
  }

  void describe(cublasLtMatmulDesc_t operation) {
    set(operation, CUBLASLT_MATMUL_DESC_TRANSA, transa);
    set(operation, CUBLASLT_MATMUL_DESC_TRANSB, transb);
    set(operation, CUBLASLT_MATMUL_DESC_POINTER_MODE, mode);
    set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (has(kBias | kBgrad | kBgradA | kBgradB)) {
      set(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.device);
      set(operation, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, bias.stride);
    }
    if (has(kAux)) {
      const long long unit = has(kRelu | kDrelu) ? 8 : 1;
      set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux.device);
      set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, unit * aux.leading);
      set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, unit * aux.stride);
    }
    if (!is_fp8) return;
    set(operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, a_scale.device);
    set(operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, b_scale.device);
    if (has_scale_vectors) {
      set(operation, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
      set(operation, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
    }
    if (types.d != E4M3) return;
    d_scale.set(one_of({0.5, 300.0}));
    set(operation, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, d_scale.device);
    set(operation, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, amax.device);
  }

  /// False if it was refused, which only a GPU may do.
  bool run() {
    cublasLtMatmulDesc_t operation;
    cublasLtMatmulPreference_t preference;
    OK(cublasLtMatmulDescCreate(&operation, types.compute, types.scale));
    OK(cublasLtMatmulPreferenceCreate(&preference));
    OK(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                            &kWorkspaceBytes, sizeof kWorkspaceBytes));
    describe(operation);
    auto la = layout_of(a, is_by_rows, is_array), lb = layout_of(b, is_by_rows, is_array);
    auto lc = layout_of(c, is_by_rows, is_array), ld = layout_of(d, is_by_rows, is_array);
    const auto start = [&](Matrix& one) { return is_array ? (void*)one.array() : one.device; };
    void *pa = start(a), *pb = start(b), *pc = start(c), *pd = start(d);
    const bool is_beta_on_host = mode == CUBLASLT_POINTER_MODE_HOST ||
                                 mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    int status = cublasLtMatmulAlgoGetHeuristic(handle, operation, &la, &lb, &lc, &ld, preference,
                                                1, &best, &found);
    if (status == 0 && found == 0) status = CUBLAS_STATUS_NOT_SUPPORTED;
    if (status == 0) {
      status = run_in(stream, below(8) == 0, [&] {
        const int result =
            cublasLtMatmul(handle, operation,
                           mode == CUBLASLT_POINTER_MODE_HOST ? alpha.host.data() : alpha.device,
                           pa, &la, pb, &lb, is_beta_on_host ? beta.host.data() : beta.device, pc,
                           &lc, pd, &ld, &best.algo, workspace, kWorkspaceBytes, stream);
        // The descriptors must have been read by now.
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU);
        la = lb = lc = ld = {};
        return result;
      });
    }
    OK(cublasLtMatmulPreferenceDestroy(preference));
    OK(cublasLtMatmulDescDestroy(operation));
    if (on_cpu || status != CUBLAS_STATUS_NOT_SUPPORTED) return OK(status);
    std::printf("%s: no algorithm\n", call_text);
    ++refused;
    return false;
  }

  /// The element of alpha A B + beta C + bias.
  Wanted linear(Wanted sum, int index, int row, int column) const {
    Number factor = alpha.at(0, row % alpha.rows);
    if (is_fp8) factor *= a_scale.at(0, row % a_scale.rows) * b_scale.at(0, column % b_scale.rows);
    const Number weight = beta.at(0, row % beta.rows);
    const Number old = weight == 0.0 ? 0 : weight * c.at(is_by_rows ? T : N, index, row, column);
    const Number shift = has(kBias) ? bias.at(index, row) : 0;
    const Number scaled = factor * sum.value;
    // A GPU may round to C's type before each addition.
    const double early = on_cpu ? 0
                                : 2 * format_of(types.c).rounding *
                                      (std::abs(scaled) + std::abs(old) + std::abs(shift));
    return {scaled + old + shift,
            std::abs(factor) * sum.error + precision * (std::abs(old) + std::abs(shift)) + early};
  }

  std::vector<Wanted> sums() const {
    if (!is_by_rows) return product_of(a, transa, b, transb, m, n, k, precision);
    return product_of(b, transb, a, transa, n, m, k, precision);
  }

  void judge() {
    // The GPU's tanh is a fast one, and some of its kernels work in C's type.
    const double gelu_error = !on_cpu          ? 2e-3 + 4 * format_of(types.c).rounding
                              : types.d == F64 ? 1e-9
                                               : 2e-6;
    const std::vector<char> mask = aux.download();
    std::vector<Wanted> results = sums(), inputs, gradient(bias.rows * count);
    Wanted largest;
    int wrong_bits = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const int index = i / m / n, row = is_by_rows ? i / n % m : i % m,
                column = is_by_rows ? i % n : i / m % n;
      Wanted x = linear(results[i], index, row, column);
      inputs.push_back(x);
      const double value = x.value.real();
      const bool bit = has(kAux) && has(kRelu | kDrelu) &&
                       (mask[aux.offset(index, row / 8, column)] >> row % 8 & 1);
      if (has(kRelu) && has(kAux) && std::abs(value) > x.error) wrong_bits += bit != (value > 0);
      if (has(kRelu)) x.value = std::max(value, 0.0);
      if (has(kDrelu) && !bit) x = {};
      if (has(kGelu)) x = {gelu(value), 1.2 * x.error + gelu_error * std::abs(value)};
      if (has(kDgelu))
        x = {value * gelu_gradient(aux.at(index, row, column).real()),
             1.2 * x.error + gelu_error * std::abs(value)};
      if (has(kBgrad)) {
        gradient[index * m + row].value += x.value;
        gradient[index * m + row].error +=
            x.error + (precision + format_of(types.d).rounding) * std::abs(x.value) +
            format_of(types.d).least;
      }
      largest = {std::max(largest.value.real(), std::abs(x.value)),
                 std::max(largest.error, x.error)};
      if (types.d == E4M3) {
        const double scale = d_scale.at(0, 0).real();
        x = {std::clamp(x.value.real() * scale, -448.0, 448.0), x.error * scale};
      }
      if (types.d == CUDA_R_8I) x.value = std::clamp(x.value.real(), -128.0, 127.0);
      results[i] = x;
    }
    compare("D", d, results);
    EXPECT(wrong_bits == 0);
    if (!is_in_place) EXPECT(c.download() == c.host);
    if (has(kGelu) && has(kAux)) compare("aux", aux, inputs);
    if (types.d == E4M3) compare("amax", amax, {largest});
    for (int i = 0; has(kBgradA | kBgradB) && i < bias.rows * count * k; ++i) {
      const int index = i / k / bias.rows, row = i / k % bias.rows;
      const Number term =
          has(kBgradA) ? a.at(transa, index, row, i % k) : b.at(transb, index, i % k, row);
      gradient[i / k].value += term;
      gradient[i / k].error += precision * std::abs(term);
    }
    if (has(kBgrad | kBgradA | kBgradB)) compare("the bias's gradient", bias, gradient);
  }

  const int m = shape.m, n = shape.n, k = shape.k, count = shape.count;
  const double precision =
      types.d == CUDA_R_8I ? 0x1p-20 : precision_of(types.compute, types.a, on_cpu);
  Matrix a = matrix(types.a, transa != N, m, k), b = matrix(types.b, transb != N, k, n);
  Matrix c = matrix(types.c, false, m, n), apart = matrix(types.d, false, m, n);
  Matrix& d = is_in_place ? c : apart;
  Matrix alpha{types.scale, mode >= CUBLASLT_POINTER_MODE_DEVICE_VECTOR ? m : 1};
  Matrix beta{types.scale, mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR ? m : 1};
  Matrix bias{types.bias, has(kBgradB) ? n : m, 1, 0, count, has(kBias) ? one_of({0, -1}) : 0};
  // A mask's columns are multiples of 128 bits.
  Matrix aux = has(kRelu | kDrelu) ? Matrix(CUDA_R_8I, (m + 127) / 128 * 16, n, 0, count)
                                   : Matrix(types.d, m, n, 7 - (m + 7) % 8, count);
  Matrix a_scale{F32, has_scale_vectors ? m : 1}, b_scale{F32, has_scale_vectors ? n : 1};
  Matrix d_scale{F32, 1}, amax{F32, 1};
};

/// C = A^T / 4 - B / 2, where B is stored by rows.
void test_transform(cudaDataType from, cudaDataType to) {
  std::snprintf(call_text, sizeof call_text, "a transform from type %d to %d", from, to);
  const int m = 70, n = 45, count = 2;
  Matrix a(from, n, m, 3, count), b(from, n, m, 0, count, 8), c(to, m, n, 2, count);
  auto la = layout_of(a), lb = layout_of(b, true), lc = layout_of(c);
  cublasLtMatrixTransformDesc_t transform;
  OK(cublasLtMatrixTransformDescCreate(&transform, F32));
  OK(cublasLtMatrixTransformDescSetAttribute(transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &T,
                                             sizeof T));
  const float alpha = 0.25, beta = -0.5;
  OK(cudaDeviceSynchronize());
  OK(cublasLtMatrixTransform(handle, transform, &alpha, a.device, &la, &beta, b.device, &lb,
                             c.device, &lc, stream));
  OK(cublasLtMatrixTransformDescDestroy(transform));
  std::vector<Wanted> wanted;
  for (int i = 0; i < m * n * count; ++i) {
    const double value =
        (0.25 * a.at(T, i / m / n, i % m, i / m % n) - 0.5 * b.at(T, i / m / n, i % m, i / m % n))
            .real();
    // A GPU rounds each term.
    wanted.push_back({value, on_cpu ? 1e-7 : format_of(to).rounding + 3 * format_of(to).least});
  }
  compare("C", c, wanted);
}

void test_descriptors() {
  std::strcpy(call_text, "descriptors");
  cublasLtMatmulDescOpaque_t operation;
  OK(cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, F32));
  std::size_t bytes = 0;
  int value = 0;
  OK(cublasLtMatmulDescGetAttribute(&operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, nullptr, 0,
                                    &bytes));
  EXPECT(bytes == sizeof(void*));
  OK(cublasLtMatmulDescGetAttribute(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, sizeof value,
                                    &bytes));
  EXPECT(value == CUBLASLT_EPILOGUE_DEFAULT && bytes == sizeof value);
  STATUS(INVALID_VALUE,
         cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, &value, 2));
  STATUS(INVALID_VALUE,
         cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, nullptr, 4));

  Matrix a(F32, 32, 32), d(F32, 32, 32), narrow(F32, 16, 32), halves(F16, 32, 32);
  auto square = layout_of(a), short_layout = layout_of(narrow), half_layout = layout_of(halves);
  const float one = 1, zero = 0;
  const auto matmul = [&](cublasLtHandle_t with, cublasLtMatrixLayout_t la,
                          const cublasLtMatmulAlgo_t* algorithm = nullptr) {
    return cublasLtMatmul(with, &operation, &one, a.device, la, a.device, &square, &zero, d.device,
                          &square, d.device, &square, algorithm, workspace, kWorkspaceBytes,
                          stream);
  };
  STATUS(INVALID_VALUE, matmul(handle, &short_layout));
  STATUS(INVALID_VALUE, matmul(handle, &half_layout));
  auto tiled = square;
  set(&tiled, CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL32);
  STATUS(NOT_SUPPORTED, matmul(handle, &tiled));
  set(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
  STATUS(INVALID_VALUE, matmul(handle, &square));
  set(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT);
  EXPECT(d.download() == d.host);

  // The first algorithm that passes its check, with a handle of cuBLAS as PyTorch has.
  cublasHandle_t blas;
  OK(cublasCreate(&blas));
  const auto borrowed = reinterpret_cast<cublasLtHandle_t>(blas);
  int ids[40], found = 0;
  OK(cublasLtMatmulAlgoGetIds(borrowed, CUBLAS_COMPUTE_32F, F32, F32, F32, F32, F32, 40, ids,
                              &found));
  for (int i = 0; i < found; ++i) {
    cublasLtMatmulAlgo_t algorithm;
    cublasLtMatmulHeuristicResult_t result;
    OK(cublasLtMatmulAlgoInit(borrowed, CUBLAS_COMPUTE_32F, F32, F32, F32, F32, F32, ids[i],
                              &algorithm));
    OK(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_ID, &value,
                                            sizeof value, &bytes));
    EXPECT(value == ids[i]);
    OK(cublasLtMatmulAlgoCapGetAttribute(&algorithm, CUBLASLT_ALGO_CAP_TILE_IDS, nullptr, 0,
                                         &bytes));
    std::vector<int> tiles(bytes / sizeof(int));
    if (!tiles.empty()) {
      OK(cublasLtMatmulAlgoCapGetAttribute(&algorithm, CUBLASLT_ALGO_CAP_TILE_IDS, tiles.data(),
                                           bytes, &bytes));
      OK(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, CUBLASLT_ALGO_CONFIG_TILE_ID,
                                              tiles.data(), sizeof(int)));
    }
    if (cublasLtMatmulAlgoCheck(borrowed, &operation, &square, &square, &square, &square,
                                &algorithm, &result) != 0)
      continue;
    OK(matmul(borrowed, &square, &algorithm));
    break;
  }
  compare("D", d, product_of(a, N, a, N, 32, 32, 32, 0x1p-18));
  OK(cublasDestroy(blas));

  OK(cublasLtGetProperty(MAJOR_VERSION, &value));
  EXPECT(cublasLtGetVersion() / 10000 == static_cast<std::size_t>(value));
  EXPECT(std::strcmp(cublasLtGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED),
                     "CUBLAS_STATUS_NOT_SUPPORTED") == 0);
}

}  // namespace

int main(int argc, char** argv) {
  random_state = argc > 1 ? std::atoi(argv[1]) : 1;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 600;
  on_cpu = is_on_cpu();
  OK(cublasLtCreate(&handle));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaMalloc(&workspace, kWorkspaceBytes));
  for (int number = 0; number < calls; ++number) RandomCall{number};

  EXPECT(refused <= calls / 2);
  test_transform(F32, F32);
  test_transform(F16, F16);
  test_transform(CUDA_R_8I, CUDA_R_8I);
  test_transform(F32, F16);
  test_descriptors();
  OK(cudaFree(workspace));
  OK(cudaStreamDestroy(stream));
  OK(cublasLtDestroy(handle));
  return finish();
}
