// Arrays: texels in device memory, row after row and slice after slice, without padding.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "abi/texture.h"
#include "driver/core/context.h"

namespace anywarp::driver {

struct TexelFormat {
  /// Throws Error if there is no such format.
  static TexelFormat of(CUarray_format format, unsigned channels);
  [[nodiscard]] std::size_t bytes() const { return abi::bits_of(channel) / 8 * channels; }

  abi::Channel channel;
  unsigned channels;
};

struct Array {
  Context* context;
  CUDA_ARRAY3D_DESCRIPTOR description;
  TexelFormat format;
  std::byte* texels = nullptr;
  bool is_level = false;  ///< its mipmapped array owns it

  [[nodiscard]] bool has(unsigned flags) const { return (description.Flags & flags) != 0; }
  /// Whether its depth counts layers or faces.
  [[nodiscard]] bool is_stacked() const { return has(CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP); }
  [[nodiscard]] std::size_t row_bytes() const { return description.Width * format.bytes(); }
  [[nodiscard]] std::size_t rows() const { return std::max<std::size_t>(description.Height, 1); }
  [[nodiscard]] std::size_t slices() const { return std::max<std::size_t>(description.Depth, 1); }
  [[nodiscard]] std::size_t bytes() const { return row_bytes() * rows() * slices(); }
};

/// These throw Error for a bad handle.
Array find_array(CUarray handle);
std::vector<Array> find_levels(CUmipmappedArray handle);

/// Makes the objects over an array unusable, before its memory is freed.
void disable_objects_over(const Array& array);

}  // namespace anywarp::driver
