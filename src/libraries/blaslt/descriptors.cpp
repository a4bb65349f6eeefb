#include "libraries/blaslt/descriptors.h"

#include <cstring>

namespace anywarp::blaslt {
namespace {

template <class T>
Field field_of(T& member) {
  return std::as_writable_bytes(std::span<T, 1>(&member, 1));
}

[[noreturn]] void refuse_attribute() { throw libraries::Refusal{CUBLAS_STATUS_INVALID_VALUE}; }

}  // namespace

Field Layout::field(int attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE:
      return field_of(type);
    case CUBLASLT_MATRIX_LAYOUT_ORDER:
      return field_of(order);
    case CUBLASLT_MATRIX_LAYOUT_ROWS:
      return field_of(rows);
    case CUBLASLT_MATRIX_LAYOUT_COLS:
      return field_of(columns);
    case CUBLASLT_MATRIX_LAYOUT_LD:
      return field_of(leading);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
      return field_of(count);
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
      return field_of(stride);
    case CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET:
      return field_of(plane_offset);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_MODE:
      return field_of(batch_mode);
    default:
      refuse_attribute();
  }
}

Field Operation::field(int attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE:
      return field_of(compute);
    case CUBLASLT_MATMUL_DESC_SCALE_TYPE:
      return field_of(scale_type);
    case CUBLASLT_MATMUL_DESC_POINTER_MODE:
      return field_of(pointer_mode);
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return field_of(transa);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return field_of(transb);
    case CUBLASLT_MATMUL_DESC_TRANSC:
      return field_of(transc);
    case CUBLASLT_MATMUL_DESC_FILL_MODE:
      return field_of(fill_mode);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return field_of(epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return field_of(bias);
    case CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE:
      return field_of(bias_stride);
    case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
      return field_of(bias_type);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
      return field_of(aux);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
      return field_of(aux_leading);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
      return field_of(aux_stride);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE:
      return field_of(aux_type);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER:
      return field_of(aux_amax);
    case CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE:
      return field_of(alpha_stride);
    case CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET:
      return field_of(multiprocessors);
    case CUBLASLT_MATMUL_DESC_FAST_ACCUM:
      return field_of(accumulates_fast);
    case CUBLASLT_MATMUL_DESC_AMAX_D_POINTER:
      return field_of(d_amax);
    case CUBLASLT_MATMUL_DESC_A_SCALE_POINTER:
      return field_of(a_scale.pointer);
    case CUBLASLT_MATMUL_DESC_A_SCALE_MODE:
      return field_of(a_scale.mode);
    case CUBLASLT_MATMUL_DESC_B_SCALE_POINTER:
      return field_of(b_scale.pointer);
    case CUBLASLT_MATMUL_DESC_B_SCALE_MODE:
      return field_of(b_scale.mode);
    case CUBLASLT_MATMUL_DESC_C_SCALE_POINTER:
      return field_of(c_scale.pointer);
    case CUBLASLT_MATMUL_DESC_C_SCALE_MODE:
      return field_of(c_scale.mode);
    case CUBLASLT_MATMUL_DESC_D_SCALE_POINTER:
      return field_of(d_scale.pointer);
    case CUBLASLT_MATMUL_DESC_D_SCALE_MODE:
      return field_of(d_scale.mode);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER:
      return field_of(aux_scale.pointer);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE:
      return field_of(aux_scale.mode);
    case CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER:
      return field_of(d_out_scale.pointer);
    case CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE:
      return field_of(d_out_scale.mode);
    default:
      refuse_attribute();
  }
}

Field Preference::field(int attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_SEARCH_MODE:
      return field_of(search_mode);
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
      return field_of(workspace_bytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK:
      return field_of(reductions);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
      return field_of(alignments[0]);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
      return field_of(alignments[1]);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
      return field_of(alignments[2]);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
      return field_of(alignments[3]);
    case CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT:
      return field_of(waves);
    case CUBLASLT_MATMUL_PREF_IMPL_MASK:
      return field_of(implementations);
    default:
      refuse_attribute();
  }
}

Field Transform::field(int attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE:
      return field_of(scale_type);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE:
      return field_of(pointer_mode);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA:
      return field_of(transa);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB:
      return field_of(transb);
    default:
      refuse_attribute();
  }
}

Field Algorithm::field(int attribute) {
  switch (attribute) {
    case CUBLASLT_ALGO_CONFIG_ID:
      return field_of(id);
    case CUBLASLT_ALGO_CONFIG_TILE_ID:
      return field_of(tile);
    case CUBLASLT_ALGO_CONFIG_SPLITK_NUM:
      return field_of(splits);
    case CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME:
      return field_of(reduction);
    case CUBLASLT_ALGO_CONFIG_CTA_SWIZZLING:
      return field_of(swizzling);
    case CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION:
      return field_of(custom_option);
    case CUBLASLT_ALGO_CONFIG_STAGES_ID:
      return field_of(stages);
    case CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID:
      return field_of(inner_shape);
    case CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID:
      return field_of(cluster_shape);
    default:
      refuse_attribute();
  }
}

void write_field(Field field, const void* buffer, std::size_t bytes) {
  require(buffer != nullptr && bytes == field.size());
  std::memcpy(field.data(), buffer, bytes);
}

void read_field(std::span<const std::byte> field, void* buffer, std::size_t bytes,
                std::size_t* written) {
  require(bytes == 0 ? written != nullptr : buffer != nullptr && bytes == field.size());
  if (bytes != 0) std::memcpy(buffer, field.data(), field.size());
  if (written != nullptr) *written = field.size();
}

}  // namespace anywarp::blaslt
