/* The runtime API's arrays and resources: a part of driver_types.h. */
#pragma once

typedef const struct cudaArray* cudaArray_const_t;
typedef struct cudaMipmappedArray* cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray* cudaMipmappedArray_const_t;

#define cudaArrayDefault 0x0
#define cudaArrayLayered 0x1
#define cudaArraySurfaceLoadStore 0x2
#define cudaArrayCubemap 0x4
#define cudaArrayTextureGather 0x8

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned = 0,
  cudaChannelFormatKindUnsigned = 1,
  cudaChannelFormatKindFloat = 2,
  cudaChannelFormatKindNone = 3
};

struct cudaChannelFormatDesc {
  int x, y, z, w;
  enum cudaChannelFormatKind f;
};

enum cudaResourceType {
  cudaResourceTypeArray = 0,
  cudaResourceTypeMipmappedArray = 1,
  cudaResourceTypeLinear = 2,
  cudaResourceTypePitch2D = 3
};

struct cudaResourceDesc {
  enum cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      cudaMipmappedArray_t mipmap;
    } mipmap;
    struct {
      void* devPtr;
      struct cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      struct cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
    struct {
      int reserved[32];
    } reserved;
  } res;
  unsigned flags;
};

#define ANYWARP_VIEWS(name, first) name##1 = first, name##2, name##4
enum cudaResourceViewFormat {
  cudaResViewFormatNone = 0,
  ANYWARP_VIEWS(cudaResViewFormatUnsignedChar, 0x01),
  ANYWARP_VIEWS(cudaResViewFormatSignedChar, 0x04),
  ANYWARP_VIEWS(cudaResViewFormatUnsignedShort, 0x07),
  ANYWARP_VIEWS(cudaResViewFormatSignedShort, 0x0a),
  ANYWARP_VIEWS(cudaResViewFormatUnsignedInt, 0x0d),
  ANYWARP_VIEWS(cudaResViewFormatSignedInt, 0x10),
  ANYWARP_VIEWS(cudaResViewFormatHalf, 0x13),
  ANYWARP_VIEWS(cudaResViewFormatFloat, 0x16)
};
#undef ANYWARP_VIEWS

struct cudaResourceViewDesc {
  enum cudaResourceViewFormat format;
  size_t width, height, depth;
  unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
  unsigned reserved[16];
};
