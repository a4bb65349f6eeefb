#include "libraries/blaslt/algorithms.h"

#include <atomic>

#include "libraries/blaslt/handle.h"
#include "libraries/blaslt/matmul.h"

namespace anywarp::blaslt {
namespace {

std::atomic<std::size_t> cache_capacity = 8192;

void report_success(cublasLtMatmulHeuristicResult_t& result) {
  result.workspaceSize = 0;
  result.state = CUBLAS_STATUS_SUCCESS;
  result.wavesCount = 1;
}

void make_algorithm(cublasLtMatmulAlgo_t& algorithm, int id) {
  algorithm = {};
  initialise(&algorithm, sizeof algorithm);
  described_by(&algorithm).id = id;
}

}  // namespace

void choose_algorithms(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                       cublasLtMatrixLayout_t d, cublasLtMatmulPreference_t preference, int wanted,
                       cublasLtMatmulHeuristicResult_t* results, int* found) {
  require_handle(handle);
  require(wanted > 0 && results != nullptr && found != nullptr);
  *found = 0;
  described_by(preference);
  check_matmul(operation, a, b, c, d);
  make_algorithm(results->algo, 0);
  report_success(*results);
  *found = 1;
}

void list_algorithms(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                     cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int wanted,
                     int* ids, int* found) {
  require_handle(handle);
  require(wanted > 0 && ids != nullptr && found != nullptr);
  arithmetic_of(compute, scale, a, b, c, d);
  *ids = 0;
  *found = 1;
}

/// Programs name algorithms that they have found on some GPU, so any number stands for ours.
void initialise_algorithm(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                          cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int id,
                          cublasLtMatmulAlgo_t* algorithm) {
  require_handle(handle);
  require(algorithm != nullptr && id >= 0);
  arithmetic_of(compute, scale, a, b, c, d);
  make_algorithm(*algorithm, id);
}

void check_algorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                     cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                     cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* algorithm,
                     cublasLtMatmulHeuristicResult_t* result) {
  require_handle(handle);
  require(result != nullptr);
  described_by(algorithm);
  check_matmul(operation, a, b, c, d);
  report_success(*result);
}

void get_capability(const cublasLtMatmulAlgo_t* algorithm, int attribute, void* buffer,
                    std::size_t bytes, std::size_t* written) {
  described_by(algorithm);
  const auto answer = [&](auto value) {
    read_field(std::as_bytes(std::span(&value, 1)), buffer, bytes, written);
  };
  switch (attribute) {
    case CUBLASLT_ALGO_CAP_TILE_IDS:
    case CUBLASLT_ALGO_CAP_STAGES_IDS:
      // Each is a list, of which a caller first asks the size. Ours are empty.
      if (written != nullptr) *written = 0;
      return;
    case CUBLASLT_ALGO_CAP_SPLITK_SUPPORT:
    case CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK:
    case CUBLASLT_ALGO_CAP_CTA_SWIZZLING_SUPPORT:
    case CUBLASLT_ALGO_CAP_UPLO_SUPPORT:
    case CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX:
    case CUBLASLT_ALGO_CAP_CUSTOM_MEMORY_ORDER:
    case CUBLASLT_ALGO_CAP_LD_NEGATIVE:
    case CUBLASLT_ALGO_CAP_FLOATING_POINT_EMULATION_SUPPORT:
      return answer(0);
    case CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT:
    case CUBLASLT_ALGO_CAP_POINTER_ARRAY_BATCH_SUPPORT:
    case CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES:
      return answer(1);
    // These two have every bit, up to that of the last value.
    case CUBLASLT_ALGO_CAP_POINTER_MODE_MASK:
      return answer(2 * CUBLASLT_POINTER_MODE_MASK_ALPHA_DEVICE_VECTOR_BETA_HOST - 1);
    case CUBLASLT_ALGO_CAP_EPILOGUE_MASK:
      return answer(2 * CUBLASLT_EPILOGUE_BGRADB - 1);
    case CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS:
      return answer(CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA);
    default:
      require(false);
  }
}

void configure_algorithm(cublasLtMatmulAlgo_t* algorithm, int attribute, const void* buffer,
                         std::size_t bytes) {
  require(attribute != CUBLASLT_ALGO_CONFIG_ID);
  set_attribute(algorithm, attribute, buffer, bytes);
}

void set_cache_capacity(std::size_t capacity) { cache_capacity = capacity; }

void get_cache_capacity(std::size_t* capacity) {
  require(capacity != nullptr);
  *capacity = cache_capacity;
}

}  // namespace anywarp::blaslt
