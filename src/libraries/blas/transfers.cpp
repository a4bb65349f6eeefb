#include "libraries/blas/transfers.h"

#include "libraries/blas/handle.h"
#include "libraries/blas/log.h"
#include "libraries/common/call.h"

namespace anywarp::blas {
namespace {

std::size_t bytes_for(std::int64_t count, std::int64_t each) {
  std::int64_t bytes = 0;
  require(!__builtin_mul_overflow(count, each, &bytes));
  return bytes;
}

}  // namespace

void transfer_matrix(std::int64_t rows, std::int64_t columns, std::int64_t element_bytes,
                     const void* from, std::int64_t from_leading, void* to, std::int64_t to_leading,
                     std::optional<CUstream> stream) {
  log_call();
  require(rows >= 0 && columns >= 0 && element_bytes > 0 && from_leading > 0 && to_leading > 0);
  if (rows == 0 || columns == 0) return;
  libraries::current_context();
  const auto source = reinterpret_cast<CUdeviceptr>(from);
  const auto target = reinterpret_cast<CUdeviceptr>(to);
  const std::size_t width = bytes_for(rows, element_bytes);
  CUresult result = CUDA_SUCCESS;
  if (rows == from_leading && rows == to_leading) {
    const std::size_t bytes = bytes_for(columns, width);
    result =
        stream ? cuMemcpyAsync(target, source, bytes, *stream) : cuMemcpy(target, source, bytes);
  } else {
    const CUDA_MEMCPY2D columnwise{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                   .srcDevice = source,
                                   .srcPitch = bytes_for(from_leading, element_bytes),
                                   .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                   .dstDevice = target,
                                   .dstPitch = bytes_for(to_leading, element_bytes),
                                   .WidthInBytes = width,
                                   .Height = static_cast<std::size_t>(columns)};
    result = stream ? cuMemcpy2DAsync(&columnwise, *stream) : cuMemcpy2DUnaligned(&columnwise);
  }
  libraries::require(result == CUDA_SUCCESS, CUBLAS_STATUS_MAPPING_ERROR);
}

void transfer_vector(std::int64_t count, std::int64_t element_bytes, const void* from,
                     std::int64_t from_step, void* to, std::int64_t to_step,
                     std::optional<CUstream> stream) {
  libraries::require(count >= 0, CUBLAS_STATUS_MAPPING_ERROR);
  transfer_matrix(1, count, element_bytes, from, from_step, to, to_step, stream);
}

}  // namespace anywarp::blas
