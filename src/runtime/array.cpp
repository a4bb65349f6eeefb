// Arrays, and the texture and surface objects over them.
#include "runtime/array.h"

#include <algorithm>
#include <array>

#include "runtime/call.h"

namespace anywarp::runtime {
namespace {

struct FormatName {
  cudaChannelFormatKind kind;
  int bits;
  CUarray_format format;
};

// In the order of the formats of views.
constexpr auto kFormats = std::to_array<FormatName>({
    {cudaChannelFormatKindUnsigned, 8, CU_AD_FORMAT_UNSIGNED_INT8},
    {cudaChannelFormatKindSigned, 8, CU_AD_FORMAT_SIGNED_INT8},
    {cudaChannelFormatKindUnsigned, 16, CU_AD_FORMAT_UNSIGNED_INT16},
    {cudaChannelFormatKindSigned, 16, CU_AD_FORMAT_SIGNED_INT16},
    {cudaChannelFormatKindUnsigned, 32, CU_AD_FORMAT_UNSIGNED_INT32},
    {cudaChannelFormatKindSigned, 32, CU_AD_FORMAT_SIGNED_INT32},
    {cudaChannelFormatKindFloat, 16, CU_AD_FORMAT_HALF},
    {cudaChannelFormatKindFloat, 32, CU_AD_FORMAT_FLOAT},
});

struct Format {
  CUarray_format format;
  unsigned channels;
};

Format to_driver(const cudaChannelFormatDesc& d) {
  const auto* name = std::ranges::find_if(
      kFormats, [&](const FormatName& known) { return known.kind == d.f && known.bits == d.x; });
  const bool is_even = d.z == d.w && (d.y == 0 ? d.z == 0 : d.y == d.x && (d.z == 0 || d.z == d.x));
  require(name != kFormats.end() && is_even, cudaErrorInvalidChannelDescriptor);
  const unsigned pair = d.y != 0 ? 2 : 1;
  return {name->format, d.z != 0 ? 4 : pair};
}

cudaChannelFormatDesc from_driver(CUarray_format format, unsigned channels) {
  const auto* name = std::ranges::find(kFormats, format, &FormatName::format);
  require(name != kFormats.end(), cudaErrorInvalidChannelDescriptor);
  const auto bits = [&](unsigned channel) { return channel < channels ? name->bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), name->kind};
}

CUDA_ARRAY3D_DESCRIPTOR to_driver(const cudaChannelFormatDesc* format, cudaExtent extent,
                                  unsigned flags) {
  const auto [channel, channels] = to_driver(out(format));
  return {extent.width, extent.height, extent.depth, channel, channels, flags};
}

CUmipmappedArray to_driver(cudaMipmappedArray_const_t array) {
  return reinterpret_cast<CUmipmappedArray>(const_cast<cudaMipmappedArray_t>(array));
}

CUDA_RESOURCE_DESC to_driver(const cudaResourceDesc& resource) {
  CUDA_RESOURCE_DESC result{.resType = static_cast<CUresourcetype>(resource.resType),
                            .res = {.reserved = {}}};
  switch (resource.resType) {
    case cudaResourceTypeArray:
      result.res.array = {runtime::to_driver(resource.res.array.array)};
      return result;
    case cudaResourceTypeMipmappedArray:
      result.res.mipmap = {to_driver(resource.res.mipmap.mipmap)};
      return result;
    case cudaResourceTypeLinear: {
      const auto& [pointer, texel, bytes] = resource.res.linear;
      const auto [format, channels] = to_driver(texel);
      result.res.linear = {address_of(pointer), format, channels, bytes};
      return result;
    }
    case cudaResourceTypePitch2D: {
      const auto& [pointer, texel, width, height, pitch] = resource.res.pitch2D;
      const auto [format, channels] = to_driver(texel);
      result.res.pitch2D = {address_of(pointer), format, channels, width, height, pitch};
      return result;
    }
  }
  throw Failure{cudaErrorInvalidValue};
}

cudaResourceDesc from_driver(const CUDA_RESOURCE_DESC& resource) {
  cudaResourceDesc result{.resType = static_cast<cudaResourceType>(resource.resType),
                          .res = {.reserved = {}}};
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) {
    result.res.array = {reinterpret_cast<cudaArray_t>(resource.res.array.hArray)};
  } else if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    result.res.mipmap = {
        reinterpret_cast<cudaMipmappedArray_t>(resource.res.mipmap.hMipmappedArray)};
  } else if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& [address, format, channels, bytes] = resource.res.linear;
    result.res.linear = {to_pointer(address), from_driver(format, channels), bytes};
  } else {
    const auto& [address, format, channels, width, height, pitch] = resource.res.pitch2D;
    result.res.pitch2D = {to_pointer(address), from_driver(format, channels), width, height, pitch};
  }
  return result;
}

/// Of one channel, as a fetch sees it.
cudaChannelFormatDesc channel_of(const Driver& cu, const CUDA_RESOURCE_DESC& resource,
                                 unsigned view_format) {
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR)
    return from_driver(resource.res.linear.format, 1);
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D)
    return from_driver(resource.res.pitch2D.format, 1);
  if (view_format != cudaResViewFormatNone && view_format <= cudaResViewFormatFloat4) {
    return from_driver(kFormats.at((view_format - 1) / 3).format, 1);
  }
  CUarray array = resource.res.array.hArray;
  if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    check(cu.cuMipmappedArrayGetLevel(&array, resource.res.mipmap.hMipmappedArray, 0));
  }
  return from_driver(describe(cu, reinterpret_cast<cudaArray_t>(array)).Format, 1);
}

bool can_normalize(const cudaChannelFormatDesc& channel) {
  return channel.f != cudaChannelFormatKindFloat && channel.x < 32;
}

CUDA_TEXTURE_DESC to_driver(const cudaTextureDesc& d, const cudaChannelFormatDesc& channel) {
  const bool normalizes = d.readMode == cudaReadModeNormalizedFloat;
  const bool gives_integers =
      channel.f != cudaChannelFormatKindFloat && !(normalizes && can_normalize(channel));
  require(!gives_integers || d.filterMode != cudaFilterModeLinear, cudaErrorInvalidFilterSetting);
  require(!normalizes || can_normalize(channel), cudaErrorInvalidNormSetting);
  const auto flag = [](int is_set, unsigned bit) { return is_set != 0 ? bit : 0; };
  CUDA_TEXTURE_DESC result{
      .filterMode = static_cast<CUfilter_mode>(d.filterMode),
      .flags = (gives_integers ? CU_TRSF_READ_AS_INTEGER : 0) |
               flag(d.normalizedCoords, CU_TRSF_NORMALIZED_COORDINATES) |
               flag(d.sRGB, CU_TRSF_SRGB) |
               flag(d.disableTrilinearOptimization, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) |
               flag(d.seamlessCubemap, CU_TRSF_SEAMLESS_CUBEMAP),
      .maxAnisotropy = d.maxAnisotropy,
      .mipmapFilterMode = static_cast<CUfilter_mode>(d.mipmapFilterMode),
      .mipmapLevelBias = d.mipmapLevelBias,
      .minMipmapLevelClamp = d.minMipmapLevelClamp,
      .maxMipmapLevelClamp = d.maxMipmapLevelClamp};
  for (int axis = 0; axis < 3; ++axis)
    result.addressMode[axis] = static_cast<CUaddress_mode>(d.addressMode[axis]);
  std::ranges::copy(d.borderColor, result.borderColor);
  return result;
}

cudaTextureDesc from_driver(const CUDA_TEXTURE_DESC& d, const cudaChannelFormatDesc& channel) {
  const auto has = [&](unsigned bit) { return (d.flags & bit) != 0 ? 1 : 0; };
  const bool normalizes = can_normalize(channel) && has(CU_TRSF_READ_AS_INTEGER) == 0;
  cudaTextureDesc result{
      .filterMode = static_cast<cudaTextureFilterMode>(d.filterMode),
      .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
      .sRGB = has(CU_TRSF_SRGB),
      .normalizedCoords = has(CU_TRSF_NORMALIZED_COORDINATES),
      .maxAnisotropy = d.maxAnisotropy,
      .mipmapFilterMode = static_cast<cudaTextureFilterMode>(d.mipmapFilterMode),
      .mipmapLevelBias = d.mipmapLevelBias,
      .minMipmapLevelClamp = d.minMipmapLevelClamp,
      .maxMipmapLevelClamp = d.maxMipmapLevelClamp,
      .disableTrilinearOptimization = has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
      .seamlessCubemap = has(CU_TRSF_SEAMLESS_CUBEMAP)};
  for (int axis = 0; axis < 3; ++axis)
    result.addressMode[axis] = static_cast<cudaTextureAddressMode>(d.addressMode[axis]);
  std::ranges::copy(d.borderColor, result.borderColor);
  return result;
}

/// The two APIs' views have the same fields.
template <class To, class From>
To converted_view(const From& v) {
  return {.format = static_cast<decltype(To::format)>(v.format),
          .width = v.width,
          .height = v.height,
          .depth = v.depth,
          .firstMipmapLevel = v.firstMipmapLevel,
          .lastMipmapLevel = v.lastMipmapLevel,
          .firstLayer = v.firstLayer,
          .lastLayer = v.lastLayer};
}

}  // namespace

CUDA_ARRAY3D_DESCRIPTOR describe(const Driver& cu, cudaArray_const_t array) {
  require(array != nullptr, cudaErrorInvalidResourceHandle);
  CUDA_ARRAY3D_DESCRIPTOR description{.Format = CU_AD_FORMAT_UNSIGNED_INT8};
  check(cu.cuArray3DGetDescriptor(&description, to_driver(array)));
  return description;
}

std::size_t texel_bytes(const Driver& cu, cudaArray_const_t array) {
  const CUDA_ARRAY3D_DESCRIPTOR description = describe(cu, array);
  return std::size_t{description.NumChannels} * from_driver(description.Format, 1).x / 8;
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return with_context([&](const Driver& cu) {
    out(array) = nullptr;
    const CUDA_ARRAY3D_DESCRIPTOR description = to_driver(format, extent, flags);
    return cu.cuArray3DCreate(reinterpret_cast<CUarray*>(array), &description);
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array,
                                     const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return with_context([&](const Driver& cu) {
    out(array) = nullptr;
    const CUDA_ARRAY3D_DESCRIPTOR description = to_driver(format, extent, flags);
    return cu.cuMipmappedArrayCreate(reinterpret_cast<CUmipmappedArray*>(array), &description,
                                     levels);
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* level, cudaMipmappedArray_const_t array,
                                       unsigned index) {
  return with_context([&](const Driver& cu) {
    return cu.cuMipmappedArrayGetLevel(reinterpret_cast<CUarray*>(level), to_driver(array), index);
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return with_context([&](const Driver& cu) {
    return array != nullptr ? cu.cuArrayDestroy(to_driver(array)) : CUDA_SUCCESS;
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return with_context([&](const Driver& cu) {
    return array != nullptr ? cu.cuMipmappedArrayDestroy(to_driver(array)) : CUDA_SUCCESS;
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return with_context([&](const Driver& cu) {
    const CUDA_ARRAY3D_DESCRIPTOR d = describe(cu, array);
    if (format != nullptr) *format = from_driver(d.Format, d.NumChannels);
    if (extent != nullptr) *extent = {d.Width, d.Height, d.Depth};
    if (flags != nullptr) *flags = d.Flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return with_context([&](const Driver& cu) {
    const CUDA_ARRAY3D_DESCRIPTOR d = describe(cu, array);
    out(format) = from_driver(d.Format, d.NumChannels);
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return with_context([&](const Driver& cu) {
    require(texture != nullptr);
    const CUDA_RESOURCE_DESC memory = to_driver(out(resource));
    const auto seen = view != nullptr ? converted_view<CUDA_RESOURCE_VIEW_DESC>(*view)
                                      : CUDA_RESOURCE_VIEW_DESC{};
    const CUDA_TEXTURE_DESC modes = to_driver(out(sampling), channel_of(cu, memory, seen.format));
    return cu.cuTexObjectCreate(texture, &memory, &modes, view != nullptr ? &seen : nullptr);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return with_context([&](const Driver& cu) {
    return texture != 0 ? cu.cuTexObjectDestroy(texture) : CUDA_SUCCESS;
  });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return with_context([&](const Driver& cu) {
    CUDA_RESOURCE_DESC memory{};
    check(cu.cuTexObjectGetResourceDesc(&memory, texture));
    out(resource) = from_driver(memory);
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling,
                                            cudaTextureObject_t texture) {
  return with_context([&](const Driver& cu) {
    CUDA_RESOURCE_DESC memory{};
    CUDA_TEXTURE_DESC modes{};
    CUDA_RESOURCE_VIEW_DESC view{};
    check(cu.cuTexObjectGetResourceDesc(&memory, texture));
    check(cu.cuTexObjectGetTextureDesc(&modes, texture));
    if (cu.cuTexObjectGetResourceViewDesc(&view, texture) != CUDA_SUCCESS) view = {};
    out(sampling) = from_driver(modes, channel_of(cu, memory, view.format));
  });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view,
                                                 cudaTextureObject_t texture) {
  return with_context([&](const Driver& cu) {
    CUDA_RESOURCE_VIEW_DESC seen{};
    check(cu.cuTexObjectGetResourceViewDesc(&seen, texture));
    out(view) = converted_view<cudaResourceViewDesc>(seen);
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* elements,
                                                 const cudaChannelFormatDesc* format, int device) {
  return with_device(device, [&](const Driver& cu) {
    const auto [channel, channels] = to_driver(out(format));
    return cu.cuDeviceGetTexture1DLinearMaxWidth(elements, channel, channels, device);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return with_context([&](const Driver& cu) {
    const CUDA_RESOURCE_DESC memory = to_driver(out(resource));
    return cu.cuSurfObjectCreate(surface, &memory);
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return with_context([&](const Driver& cu) {
    return surface != 0 ? cu.cuSurfObjectDestroy(surface) : CUDA_SUCCESS;
  });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return with_context([&](const Driver& cu) {
    CUDA_RESOURCE_DESC memory{};
    check(cu.cuSurfObjectGetResourceDesc(&memory, surface));
    out(resource) = from_driver(memory);
  });
}

}  // extern "C"
}  // namespace anywarp::runtime
