// Reads and writes of surface objects. They move bytes, so only an element's size matters.
#pragma once

#include "../surface_types.h"

namespace __anywarp {

template <class T>
union SurfaceBits {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "a surface's element has 1, 2, 4, 8 or 16 bytes");
  unsigned short narrow;
  unsigned words[4];
};

}  // namespace __anywarp

#define ANYWARP_LIST(...) __VA_ARGS__

// In each instruction the data is %0 to %3, and the surface and its coordinates follow.
#define ANYWARP_READ(suffix, data, address, first, ...)                                   \
  asm volatile("suld.b." suffix " " data ", " address ";"                                 \
               : "=" first, "=r"(bits.words[1]), "=r"(bits.words[2]), "=r"(bits.words[3]) \
               : "l"(object), __VA_ARGS__, "n"(8 * sizeof(T))                             \
               : "memory")
#define ANYWARP_WRITE(suffix, data, address, first, ...)                               \
  asm volatile("sust.b." suffix " " address ", " data ";" ::first, "r"(bits.words[1]), \
               "r"(bits.words[2]), "r"(bits.words[3]), "l"(object), __VA_ARGS__,       \
               "n"(8 * sizeof(T))                                                      \
               : "memory")
#define ANYWARP_BY_SIZE(Access, geometry, boundary, address, ...)                              \
  if (sizeof(T) < 4)                                                                           \
    Access(geometry ".b%8" boundary, "{%0}", address, "h"(bits.narrow), __VA_ARGS__);          \
  else if (sizeof(T) == 4)                                                                     \
    Access(geometry ".b32" boundary, "{%0}", address, "r"(bits.words[0]), __VA_ARGS__);        \
  else if (sizeof(T) == 8)                                                                     \
    Access(geometry ".v2.b32" boundary, "{%0, %1}", address, "r"(bits.words[0]), __VA_ARGS__); \
  else                                                                                         \
    Access(geometry ".v4.b32" boundary, "{%0, %1, %2, %3}", address, "r"(bits.words[0]),       \
           __VA_ARGS__)
#define ANYWARP_BY_MODE(Access, geometry, ...)                \
  if (mode == cudaBoundaryModeZero) {                         \
    ANYWARP_BY_SIZE(Access, geometry, ".zero", __VA_ARGS__);  \
  } else if (mode == cudaBoundaryModeClamp) {                 \
    ANYWARP_BY_SIZE(Access, geometry, ".clamp", __VA_ARGS__); \
  } else {                                                    \
    ANYWARP_BY_SIZE(Access, geometry, ".trap", __VA_ARGS__);  \
  }

#define ANYWARP_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define ANYWARP_READ_BY_VALUE(name, parameters, arguments)                                \
  template <class T>                                                                      \
  ANYWARP_DEVICE_INLINE T name##read(cudaSurfaceObject_t object, ANYWARP_LIST parameters, \
                                     ANYWARP_BOUNDARY) {                                  \
    T element;                                                                            \
    name##read(&element, object, ANYWARP_LIST arguments, mode);                           \
    return element;                                                                       \
  }

#define ANYWARP_SURFACE(name, parameters, arguments, ...)                             \
  template <class T>                                                                  \
  ANYWARP_DEVICE_INLINE void name##read(T* element, cudaSurfaceObject_t object,       \
                                        ANYWARP_LIST parameters, ANYWARP_BOUNDARY) {  \
    __anywarp::SurfaceBits<T> bits;                                                   \
    ANYWARP_BY_MODE(ANYWARP_READ, __VA_ARGS__)                                        \
    __builtin_memcpy((void*)element, &bits, sizeof(T));                               \
  }                                                                                   \
  template <class T>                                                                  \
  ANYWARP_DEVICE_INLINE void name##write(T element, cudaSurfaceObject_t object,       \
                                         ANYWARP_LIST parameters, ANYWARP_BOUNDARY) { \
    __anywarp::SurfaceBits<T> bits = {};                                              \
    __builtin_memcpy(&bits, (const void*)&element, sizeof(T));                        \
    ANYWARP_BY_MODE(ANYWARP_WRITE, __VA_ARGS__)                                       \
  }                                                                                   \
  ANYWARP_READ_BY_VALUE(name, parameters, arguments)

// A cubemap's faces are layers.
#define ANYWARP_CUBEMAP(name)                                                                 \
  template <class T>                                                                          \
  ANYWARP_DEVICE_INLINE void name##read(T* element, cudaSurfaceObject_t object, int x, int y, \
                                        int face, ANYWARP_BOUNDARY) {                         \
    surf2DLayeredread(element, object, x, y, face, mode);                                     \
  }                                                                                           \
  template <class T>                                                                          \
  ANYWARP_DEVICE_INLINE void name##write(T element, cudaSurfaceObject_t object, int x, int y, \
                                         int face, ANYWARP_BOUNDARY) {                        \
    surf2DLayeredwrite(element, object, x, y, face, mode);                                    \
  }                                                                                           \
  ANYWARP_READ_BY_VALUE(name, (int x, int y, int face), (x, y, face))

ANYWARP_SURFACE(surf1D, (int x), (x), "1d", "[%4, {%5}]", "r"(x), "n"(0), "n"(0))
ANYWARP_SURFACE(surf2D, (int x, int y), (x, y), "2d", "[%4, {%5, %6}]", "r"(x), "r"(y), "n"(0))
ANYWARP_SURFACE(surf3D, (int x, int y, int z), (x, y, z), "3d", "[%4, {%5, %6, %7, %7}]", "r"(x),
                "r"(y), "r"(z))
ANYWARP_SURFACE(surf1DLayered, (int x, int layer), (x, layer), "a1d", "[%4, {%5, %6}]", "r"(layer),
                "r"(x), "n"(0))
ANYWARP_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer), "a2d",
                "[%4, {%5, %6, %7, %7}]", "r"(layer), "r"(x), "r"(y))
ANYWARP_CUBEMAP(surfCubemap)
ANYWARP_CUBEMAP(surfCubemapLayered)

#undef ANYWARP_CUBEMAP
#undef ANYWARP_SURFACE
#undef ANYWARP_READ_BY_VALUE
#undef ANYWARP_BOUNDARY
#undef ANYWARP_BY_MODE
#undef ANYWARP_BY_SIZE
#undef ANYWARP_WRITE
#undef ANYWARP_READ
#undef ANYWARP_LIST
