// cuBLASLt's descriptors and their attributes.
//
// A program may keep a descriptor in its own memory, copy it and never destroy it. So each is plain
// data that fits in the header's opaque struct, and a tag tells it from other bytes. Attributes are
// judged when a descriptor is used, and until then an enum is held as a plain integer.
#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <new>
#include <span>

#include "libraries/common/call.h"

namespace anywarp::blaslt {

inline void require(bool condition) { libraries::require(condition, CUBLAS_STATUS_INVALID_VALUE); }
/// For what NVIDIA's library does not support either.
inline void require_support(bool condition) {
  libraries::require(condition, CUBLAS_STATUS_NOT_SUPPORTED);
}

/// The bytes of an attribute. Each `field` refuses one that does not exist.
using Field = std::span<std::byte>;

struct Layout {
  static constexpr std::uint32_t kTag = 0x4C61796F;
  std::uint32_t tag = kTag;
  std::uint32_t type;
  std::uint64_t rows;
  std::uint64_t columns;
  std::int64_t leading;
  std::int64_t stride = 0;
  std::int64_t plane_offset = 0;
  std::int32_t order = CUBLASLT_ORDER_COL;
  std::int32_t count = 1;
  std::int32_t batch_mode = CUBLASLT_BATCH_MODE_STRIDED;

  Layout(cudaDataType type, std::uint64_t rows, std::uint64_t columns, std::int64_t leading)
      : type(type), rows(rows), columns(columns), leading(leading) {}
  Field field(int attribute);
};

/// The factors of one matrix of 8-bit floats.
struct Scale {
  const float* pointer = nullptr;
  std::int32_t mode = CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;
};

struct Operation {
  static constexpr std::uint32_t kTag = 0x4F706572;
  static constexpr std::int32_t kDefaultType = -1;
  std::uint32_t tag = kTag;
  std::int32_t compute;
  std::int32_t scale_type;
  std::int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  std::int32_t transa = CUBLAS_OP_N;
  std::int32_t transb = CUBLAS_OP_N;
  std::int32_t transc = CUBLAS_OP_N;
  std::int32_t fill_mode = CUBLAS_FILL_MODE_FULL;
  std::uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  std::int32_t bias_type = kDefaultType;
  std::int32_t aux_type = kDefaultType;
  std::int32_t multiprocessors = 0;
  std::int8_t accumulates_fast = 0;
  void* bias = nullptr;
  std::int64_t bias_stride = 0;
  void* aux = nullptr;
  std::int64_t aux_leading = 0;
  std::int64_t aux_stride = 0;
  std::int64_t alpha_stride = 0;
  Scale a_scale;
  Scale b_scale;
  Scale c_scale;
  Scale d_scale;
  Scale aux_scale;
  Scale d_out_scale;
  float* d_amax = nullptr;
  float* aux_amax = nullptr;

  Operation(cublasComputeType_t compute, cudaDataType scale_type)
      : compute(compute), scale_type(scale_type) {}
  Field field(int attribute);
};

/// No preference rules out the CPU's one algorithm.
struct Preference {
  static constexpr std::uint32_t kTag = 0x50726566;
  std::uint32_t tag = kTag;
  std::uint32_t search_mode = CUBLASLT_SEARCH_BEST_FIT;
  std::uint64_t workspace_bytes = 0;
  std::uint64_t implementations = ~std::uint64_t{0};
  std::uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::uint32_t alignments[4]{256, 256, 256, 256};
  float waves = 0;

  Field field(int attribute);
};

struct Transform {
  static constexpr std::uint32_t kTag = 0x5472616E;
  std::uint32_t tag = kTag;
  std::int32_t scale_type;
  std::int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  std::int32_t transa = CUBLAS_OP_N;
  std::int32_t transb = CUBLAS_OP_N;

  explicit Transform(cudaDataType scale_type) : scale_type(scale_type) {}
  Field field(int attribute);
};

/// Its settings tune a GPU's kernels, and are only remembered.
struct Algorithm {
  static constexpr std::uint32_t kTag = 0x416C676F;
  std::uint32_t tag = kTag;
  std::int32_t id = 0;
  std::uint32_t tile = CUBLASLT_MATMUL_TILE_UNDEFINED;
  std::uint32_t splits = 1;
  std::uint32_t reduction = CUBLASLT_REDUCTION_SCHEME_NONE;
  std::uint32_t swizzling = 0;
  std::uint32_t custom_option = 0;
  std::uint32_t stages = CUBLASLT_MATMUL_STAGES_UNDEFINED;
  std::uint16_t inner_shape = CUBLASLT_MATMUL_INNER_SHAPE_UNDEFINED;
  std::uint16_t cluster_shape = CUBLASLT_CLUSTER_SHAPE_AUTO;

  Field field(int attribute);
};

// What each opaque struct holds. These are never called.
Layout content_of(const cublasLtMatrixLayoutOpaque_t*);
Operation content_of(const cublasLtMatmulDescOpaque_t*);
Preference content_of(const cublasLtMatmulPreferenceOpaque_t*);
Transform content_of(const cublasLtMatrixTransformDescOpaque_t*);
Algorithm content_of(const cublasLtMatmulAlgo_t*);
template <class Opaque>
using Content = decltype(content_of(static_cast<Opaque*>(nullptr)));

/// Refuses one that is null or was never initialised.
template <class Opaque>
Content<Opaque>& described_by(const Opaque* opaque) {
  auto* content = reinterpret_cast<Content<Opaque>*>(const_cast<Opaque*>(opaque));
  require(content != nullptr && content->tag == content->kTag);
  return *content;
}

template <class Opaque, class... Arguments>
void initialise(Opaque* opaque, std::size_t bytes, Arguments... arguments) {
  static_assert(sizeof(Content<Opaque>) <= sizeof(Opaque));
  require(opaque != nullptr);
  libraries::require(bytes >= sizeof(Content<Opaque>), CUBLAS_STATUS_ALLOC_FAILED);
  new (opaque) Content<Opaque>(arguments...);
}

template <class Opaque, class... Arguments>
void create(Opaque** opaque, Arguments... arguments) {
  require(opaque != nullptr);
  *opaque = new Opaque{};
  initialise(*opaque, sizeof(Opaque), arguments...);
}

template <class Opaque>
void destroy(Opaque* opaque) {
  if (opaque == nullptr) return;
  described_by(opaque);
  delete opaque;
}

void write_field(Field field, const void* buffer, std::size_t bytes);
/// With no bytes it only tells the size.
void read_field(std::span<const std::byte> field, void* buffer, std::size_t bytes,
                std::size_t* written);

template <class Opaque>
void set_attribute(Opaque* opaque, int attribute, const void* buffer, std::size_t bytes) {
  write_field(described_by(opaque).field(attribute), buffer, bytes);
}

template <class Opaque>
void get_attribute(const Opaque* opaque, int attribute, void* buffer, std::size_t bytes,
                   std::size_t* written) {
  read_field(described_by(opaque).field(attribute), buffer, bytes, written);
}

}  // namespace anywarp::blaslt
