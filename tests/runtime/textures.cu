// Arrays, textures and surfaces.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "harness.h"

namespace {

using Bytes = std::vector<unsigned char>;

struct Random {
  std::uint64_t state;

  unsigned below(unsigned limit) {
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    return (state >> 33) % limit;
  }
  /// From -1.5 to 2.5.
  float around_unit() { return static_cast<float>(below(1 << 24)) / (1 << 22) - 1.5F; }
};

Bytes counting(std::size_t count) {
  Bytes bytes(count);
  for (std::size_t i = 0; i < count; ++i) bytes[i] = i + 1;
  return bytes;
}

void upload(cudaArray_t array, const void* texels, std::size_t texel_bytes) {
  cudaMemcpy3DParms copy{};
  OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  auto& [width, height, depth] = copy.extent;
  height = std::max<std::size_t>(height, 1);
  depth = std::max<std::size_t>(depth, 1);
  copy.srcPtr = make_cudaPitchedPtr(const_cast<void*>(texels), width * texel_bytes, width, height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
}

/// Its texels count from 1.
template <class T>
cudaArray_t counting_array(cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray_t array = nullptr;
  OK(cudaMalloc3DArray(&array, &format, extent, flags));
  T texels[256];
  for (int i = 0; i < 256; ++i) texels[i] = i + 1;
  upload(array, texels, sizeof(T));
  return array;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& modes = {},
                               const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &modes, view));
  return texture;
}

cudaSurfaceObject_t surface_of(cudaArray_t array) {
  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  return surface;
}

// The sweep

struct Point {
  float x, y, z, level;
  int layer;
};

enum Geometry { k1D, k2D, k3D, k1DLayered, k2DLayered, kCube, kCubeLayered, kGather, kGeometries };

template <int kGeometry>
__global__ void sample(cudaTextureObject_t t, const Point* points, float4* results) {
  const auto [x, y, z, level, layer] = points[threadIdx.x];
  float4* result = results + threadIdx.x;
  if (kGeometry == k1D) tex1DLod(result, t, x, level);
  if (kGeometry == k2D) tex2DLod(result, t, x, y, level);
  if (kGeometry == k3D) tex3DLod(result, t, x, y, z, level);
  if (kGeometry == k1DLayered) tex1DLayeredLod(result, t, x, layer, level);
  if (kGeometry == k2DLayered) tex2DLayeredLod(result, t, x, y, layer, level);
  if (kGeometry == kCube) texCubemapLod(result, t, x - 0.5F, y - 0.5F, z - 0.5F, level);
  if (kGeometry == kCubeLayered) {
    texCubemapLayeredLod(result, t, x - 0.5F, y - 0.5F, z - 0.5F, layer, level);
  }
  if (kGeometry == kGather) tex2Dgather(result, t, x, y);
}

Bytes random_texels(Random& random, const cudaChannelFormatDesc& format) {
  Bytes bytes(1 << 14);
  for (unsigned char& byte : bytes) byte = random.below(256);
  if (format.f != cudaChannelFormatKindFloat) return bytes;
  // Finite numbers, not too far apart.
  for (std::size_t top = (format.x / 8) - 1; top < bytes.size(); top += format.x / 8) {
    bytes[top] = (bytes[top] & 0x83) | 0x3c;
  }
  return bytes;
}

cudaTextureDesc random_modes(Random& random, bool is_float, bool is_mipmapped) {
  cudaTextureDesc modes{};
  for (auto& mode : modes.addressMode) mode = static_cast<cudaTextureAddressMode>(random.below(4));
  for (float& colour : modes.borderColor) colour = random.around_unit();
  modes.filterMode = random.below(3) != 0 ? cudaFilterModeLinear : cudaFilterModePoint;
  modes.readMode = is_float ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  modes.normalizedCoords = random.below(2) != 0 || is_mipmapped;
  modes.mipmapFilterMode = static_cast<cudaTextureFilterMode>(random.below(2));
  modes.mipmapLevelBias = random.around_unit() / 4;
  modes.maxMipmapLevelClamp = 9;
  return modes;
}

/// Of the results of fetches from a random texture.
std::uint32_t sweep_hash(unsigned seed) {
  constexpr int kPoints = 256;
  constexpr unsigned kLevels = 3;
  const struct {
    void (*kernel)(cudaTextureObject_t, const Point*, float4*);
    cudaExtent extent;
    unsigned flags;
  } shapes[] = {{sample<k1D>, {13, 0, 0}, 0},
                {sample<k2D>, {13, 6, 0}, 0},
                {sample<k3D>, {7, 6, 5}, 0},
                {sample<k1DLayered>, {13, 0, 3}, cudaArrayLayered},
                {sample<k2DLayered>, {13, 6, 3}, cudaArrayLayered},
                {sample<kCube>, {4, 4, 6}, cudaArrayCubemap},
                {sample<kCubeLayered>, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered},
                {sample<kGather>, {13, 6, 0}, cudaArrayTextureGather}};
  const auto [kernel, extent, flags] = shapes[seed % kGeometries];

  Random random{seed * 977U};
  const auto kind = static_cast<cudaChannelFormatKind>(random.below(3));
  const bool is_float = kind == cudaChannelFormatKindFloat;
  const int bits = (is_float ? 16 : 8) << random.below(2);
  const int channels = 1 << random.below(3);
  const int wide = channels == 4 ? bits : 0;
  const auto format = cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, wide, wide, kind);
  const bool is_mipmapped = random.below(3) == 0 && flags != cudaArrayTextureGather;

  cudaResourceDesc resource{};
  cudaArray_t array = nullptr;
  if (is_mipmapped) {
    resource.resType = cudaResourceTypeMipmappedArray;
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, kLevels, flags));
  } else {
    OK(cudaMalloc3DArray(&array, &format, extent, flags));
    resource = resource_of(array);
  }
  for (unsigned level = 0; level < (is_mipmapped ? kLevels : 1); ++level) {
    if (is_mipmapped) OK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    upload(array, random_texels(random, format).data(), bits / 8 * channels);
  }

  const cudaTextureDesc modes = random_modes(random, is_float, is_mipmapped);
  const bool is_cube = (flags & cudaArrayCubemap) != 0;
  const auto coordinate = [&] {
    const float odd[] = {NAN, INFINITY, -INFINITY, 1e30F, -3e9F, -1e-40F, 0, 1};
    if (!is_cube && random.below(16) == 0) return odd[random.below(8)];
    return random.around_unit() * (modes.normalizedCoords != 0 ? 1 : 8);
  };
  Point* points = nullptr;
  OK(cudaMallocHost(&points, kPoints * sizeof(Point)));
  for (int i = 0; i < kPoints; ++i) {
    points[i] = {coordinate(), coordinate(), coordinate(), random.around_unit(),
                 static_cast<int>(random.below(4))};
  }
  auto* results = device_zeros<float4>(kPoints);
  kernel<<<1, kPoints>>>(texture_of(resource, modes), points, results);
  OK(cudaGetLastError());
  std::uint32_t hash = 2166136261;
  for (const auto word : download(reinterpret_cast<std::uint32_t*>(results), 4 * kPoints)) {
    hash = ((hash ^ word) * 16777619) ^ (hash >> 15);
  }
  return hash;
}

TEST(textures_give_the_bits_that_a_gpu_gives) {
  // By seed, as an H200 gave them.
  constexpr std::uint32_t kHashes[] = {
      0xcf11c385, 0xd9afcaf9, 0xc0e39ee4, 0x3679d9fa, 0xd8c4a097, 0x5cdf541d, 0x28917b86,
      0x556225b2, 0x0863f152, 0x6d67194a, 0x9288e906, 0x79ff9312, 0xdd20adf8, 0x852092b2,
      0xabc1ba34, 0xbe088e9f, 0x66f0ee2e, 0xb8589cff, 0x258f9250, 0x67fc9a38, 0x1ca66f47,
      0x75e4c89d, 0xe1e840be, 0x9a34d3c3, 0x4c28b15f, 0x96737cd2, 0x0c9e7955, 0xbb88399a,
      0x17fdcab3, 0x9809710a, 0x9aa8c5cf, 0x57426f67, 0x6a5961b6, 0x38e9bf18, 0xea3ba4bb,
      0x09d042fd, 0x1f85d55c, 0x1555c819, 0x9ba661b1, 0x967e9ac9};
  for (unsigned seed = 0; seed < std::size(kHashes); ++seed) {
    const std::uint32_t hash = sweep_hash(seed);
    if (hash != kHashes[seed]) std::printf("seed %u gives 0x%08x\n", seed, hash);
    EXPECT(hash == kHashes[seed]);
  }
}

// Textures

__global__ void fetch_linear(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex1Dfetch<short>(texture, static_cast<int>(threadIdx.x) - 1);
}

__global__ void fetch_each(const cudaTextureObject_t* textures, float* out) {
  out[threadIdx.x] = tex2D<float>(textures[threadIdx.x], -1, 1);
}

__global__ void fetch_many(cudaTextureObject_t texture, float* out) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 32; ++i)
    sum += tex2D<float>(texture, static_cast<float>(threadIdx.x + i) + 1, 1);
  out[threadIdx.x] = sum;
}

__global__ void fetch_in_ptx(cudaTextureObject_t texture, int* out) {
  asm("tex.a2d.v4.s32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %6, %6}], {%7, %5};"
      : "=r"(out[0]), "=r"(out[1]), "=r"(out[1]), "=r"(out[1])
      : "l"(texture), "r"(1), "f"(0.5F), "r"(2));
  asm("txq.width.b32 %0, [%1];" : "=r"(out[2]) : "l"(texture));
  asm("txq.depth.b32 %0, [%1];" : "=r"(out[3]) : "l"(texture));
}

__global__ void fetch_by_gradient(cudaTextureObject_t texture, float* out) {
  const float step = static_cast<float>(1 << threadIdx.x) / 8;
  out[threadIdx.x] = tex2DGrad<float>(texture, 0.99F, 0.99F, {step, 0}, {0, step});
}

TEST(textures_over_linear_memory_give_zero_outside) {
  const short texels[] = {-7, 8, 9};
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {device_zeros<short>(256), cudaCreateChannelDesc<short>(), 4};
  OK(cudaMemcpy(resource.res.linear.devPtr, texels, sizeof texels, cudaMemcpyHostToDevice));
  int* out = device_zeros(4);
  fetch_linear<<<1, 4>>>(texture_of(resource), out);
  EXPECT(download(out, 4) == std::vector{0, -7, 8, 0});
}

TEST(textures_may_differ_by_thread) {
  const cudaResourceDesc resource = resource_of(counting_array<float>({4, 2, 0}));
  cudaTextureDesc border{{cudaAddressModeBorder}};
  border.borderColor[0] = 42;
  cudaTextureObject_t* textures = nullptr;
  OK(cudaMallocHost(&textures, 3 * sizeof *textures));
  textures[0] = texture_of(resource);
  textures[1] = texture_of(resource, border);
  textures[2] = texture_of(resource, {{}, cudaFilterModeLinear});
  auto* out = device_zeros<float>(3);
  fetch_each<<<1, 3>>>(textures, out);
  EXPECT(download(out, 3) == std::vector<float>{5, 42, 3});
}

TEST(textures_serve_many_fetches) {
  auto* out = device_zeros<float>(2);
  fetch_many<<<1, 2>>>(
      texture_of(resource_of(counting_array<float>({64, 2, 0})), {{}, cudaFilterModeLinear}), out);
  EXPECT(download(out, 2) == std::vector<float>{32 * 49, 32 * 50});
}

TEST(textures_have_views_offsets_and_sizes) {
  const cudaResourceViewDesc view{cudaResViewFormatSignedInt1, 4, 2, 4, 0, 0, 1, 3};
  int* out = device_zeros(4);
  fetch_in_ptx<<<1, 1>>>(
      texture_of(resource_of(counting_array<int>({4, 2, 4}, cudaArrayLayered)), {}, &view), out);
  EXPECT(download(out, 4) == std::vector{23, 0, 4, 3});
}

TEST(textures_choose_levels_by_gradient) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {8, 8, 0}, 99));
  cudaArray_t level = nullptr;
  for (int i = 0; i < 4; ++i) {
    OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
    upload(level, std::vector<float>(64, static_cast<float>(i)).data(), sizeof(float));
  }
  INVALID(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 4));
  cudaTextureDesc modes{};
  modes.normalizedCoords = 1;
  modes.maxMipmapLevelClamp = 2;
  auto* out = device_zeros<float>(4);
  fetch_by_gradient<<<1, 4>>>(texture_of(resource, modes), out);
  EXPECT(download(out, 4) == std::vector<float>{0, 1, 2, 2});
  OK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

TEST(textures_that_are_gone_give_an_error) {
  only_on_cpu();
  for (int way = 0; way < 4; ++way) {
    cudaArray_t array = counting_array<float>({4, 2, 0});
    cudaTextureObject_t texture = way == 0 ? 0 : texture_of(resource_of(array));
    if (way % 2 != 0) OK(cudaDestroyTextureObject(texture));
    if (way == 2) OK(cudaFreeArray(array));
    auto* out = device_zeros<float>();
    Capture errors(stderr);
    if (way == 3) {
      fetch_each<<<1, 1>>>(::upload(std::vector{texture}), out);
    } else {
      fetch_many<<<1, 1>>>(texture, out);
    }
    const cudaError_t error = cudaDeviceSynchronize();
    EXPECT(contains(errors.finish(), "null or destroyed"));
    EXPECT_ERROR(cudaErrorIllegalAddress, error);
    OK(cudaDeviceReset());
  }
}

TEST(textures_refuse_bad_descriptions) {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  const cudaChannelFormatDesc three =
      cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindSigned);
  cudaArray_t array = nullptr;
  EXPECT_ERROR(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &three, 4));
  INVALID(cudaMallocArray(&array, &floats, 0));
  INVALID(cudaMallocArray(&array, &floats, attribute(cudaDevAttrMaxTexture1DWidth) + 1));
  INVALID(cudaMalloc3DArray(&array, &floats, {4, 3, 6}, cudaArrayCubemap));

  const auto create = [](const cudaResourceDesc& resource, const cudaTextureDesc& modes = {}) {
    cudaTextureObject_t texture = 0;
    return cudaCreateTextureObject(&texture, &resource, &modes, nullptr);
  };
  const cudaResourceDesc integers = resource_of(counting_array<int>({4, 2, 0}));
  EXPECT_ERROR(cudaErrorInvalidFilterSetting, create(integers, {{}, cudaFilterModeLinear}));
  EXPECT_ERROR(cudaErrorInvalidNormSetting,
               create(integers, {{}, {}, cudaReadModeNormalizedFloat}));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, create(resource_of(nullptr)));
  cudaResourceDesc rows{cudaResourceTypePitch2D};
  char* memory = device_zeros<char>(4096);
  rows.res.pitch2D = {memory, floats, 8, 8, 48};
  INVALID(create(rows));
  rows.res.pitch2D = {memory + 32, floats, 8, 8, 32};
  INVALID(create(rows));

  rows.res.pitch2D.devPtr = memory;
  const cudaTextureObject_t texture = texture_of(rows, {{cudaAddressModeBorder}});
  cudaResourceDesc resource{};
  cudaTextureDesc modes{};
  OK(cudaGetTextureObjectResourceDesc(&resource, texture));
  OK(cudaGetTextureObjectTextureDesc(&modes, texture));
  EXPECT(resource.res.pitch2D.devPtr == memory && resource.res.pitch2D.desc.x == 32);
  EXPECT(modes.addressMode[0] == cudaAddressModeBorder &&
         modes.readMode == cudaReadModeElementType);
  OK(cudaDestroyTextureObject(texture));
  INVALID(cudaGetTextureObjectResourceDesc(&resource, texture));
}

TEST(texture_arrays_are_copied_by_runs_and_rectangles) {
  cudaArray_t first = counting_array<unsigned char>({4, 3, 0});
  cudaArray_t second = counting_array<unsigned char>({3, 4, 0});
  OK(cudaMemcpyArrayToArray(second, 1, 0, first, 2, 1, 6));
  Bytes bytes(10);
  OK(cudaMemcpyFromArray(bytes.data(), second, 1, 0, 10, cudaMemcpyDeviceToHost));
  EXPECT(bytes == Bytes{7, 8, 9, 10, 11, 12, 8, 9, 10, 11});
  OK(cudaMemcpy2DToArray(first, 1, 1, counting(8).data(), 4, 2, 2, cudaMemcpyHostToDevice));
  OK(cudaMemcpy2DFromArrayAsync(bytes.data(), 5, first, 0, 1, 4, 2, cudaMemcpyDeviceToHost));
  OK(cudaDeviceSynchronize());
  EXPECT(bytes == Bytes{5, 1, 2, 8, 11, 9, 5, 6, 12, 11});
  INVALID(cudaMemcpyToArray(first, 3, 1, bytes.data(), 6, cudaMemcpyHostToDevice));
  INVALID(cudaMemcpy2DToArray(first, 3, 0, bytes.data(), 2, 2, 2, cudaMemcpyHostToDevice));
  EXPECT_ERROR(cudaErrorInvalidMemcpyDirection,
               cudaMemcpyToArray(first, 0, 0, bytes.data(), 1, cudaMemcpyDeviceToHost));
}

// Surfaces

__global__ void use_surfaces(cudaSurfaceObject_t plane, cudaSurfaceObject_t cube, int* out) {
  out[0] = surf2Dread<int>(plane, 20, 0, cudaBoundaryModeZero);
  out[1] = surf2Dread<int>(plane, 400, -1, cudaBoundaryModeClamp);
  out[2] = surf2Dread<int2>(plane, 16, 1, cudaBoundaryModeClamp).y;
  out[3] = surf2Dread<unsigned char>(plane, 4, 2);
  out[4] = surfCubemapread<int>(cube, 4, 1, 5);
  asm volatile("suq.height.b32 %0, [%1];" : "=r"(out[5]) : "l"(plane));
  surf2Dwrite(make_int4(-1, -2, -3, -4), plane, 0, 2);
  surf2Dwrite(99, plane, 0, 3, cudaBoundaryModeZero);
  asm volatile("sured.b.add.2d.u32.trap [%0, {%1, %1}], %2;" ::"l"(plane), "r"(0), "r"(100));
  asm volatile("sust.p.2d.b32.trap [%0, {%1, %1}], {%2};" ::"l"(plane), "r"(1), "r"(70));
}

__global__ void write_surface(cudaSurfaceObject_t surface, int x) { surf2Dwrite(1, surface, x, 0); }

TEST(texture_surfaces_follow_their_boundary_modes) {
  cudaArray_t plane = counting_array<int>({5, 3, 0}, cudaArraySurfaceLoadStore);
  cudaArray_t cube = counting_array<int>({2, 2, 6}, cudaArraySurfaceLoadStore | cudaArrayCubemap);
  int* out = device_zeros(6);
  use_surfaces<<<1, 1>>>(surface_of(plane), surface_of(cube), out);
  EXPECT(download(out, 6) == std::vector{0, 5, 9, 12, 24, 3});
  std::vector<int> texels(15);
  OK(cudaMemcpyFromArray(texels.data(), plane, 0, 0, 60, cudaMemcpyDeviceToHost));
  EXPECT(texels == std::vector{101, 2, 3, 4, 5, 6, 70, 8, 9, 10, -1, -2, -3, -4, 15});
}

cudaError_t error_of_write(int x) {
  Capture errors(stderr);
  write_surface<<<1, 1>>>(surface_of(counting_array<int>({5, 3, 0}, cudaArraySurfaceLoadStore)), x);
  const cudaError_t error = cudaDeviceSynchronize();
  errors.finish();
  return error;
}

TEST(texture_surfaces_trap_outside) { EXPECT_ERROR(cudaErrorIllegalAddress, error_of_write(20)); }

TEST(texture_surfaces_trap_when_misaligned) {
  EXPECT_ERROR(cudaErrorMisalignedAddress, error_of_write(2));
}

}  // namespace
