// Fetches from texture objects.
#pragma once

#include "../channel_descriptor.h"

namespace __anywarp {

/// The four registers that every fetch fills.
struct Fetched {
  unsigned bits[4];

  template <class T>
  ANYWARP_DEVICE_INLINE T as() const {
    typedef typename Channels<T>::Type Channel;
    static_assert(Channels<T>::kCount != 0,
                  "a texel is 1, 2 or 4 floats, or integers of up to 32 bits");
    const Channel channels[4] = {channel<Channel>(0), channel<Channel>(1), channel<Channel>(2),
                                 channel<Channel>(3)};
    T texel;
    __builtin_memcpy(&texel, channels, sizeof texel);
    return texel;
  }

  template <class Channel>
  ANYWARP_DEVICE_INLINE Channel channel(int index) const {
    return __is_same(Channel, float) ? Channel(__builtin_bit_cast(float, bits[index]))
                                     : Channel(bits[index]);
  }
};

}  // namespace __anywarp

#define ANYWARP_LIST(...) __VA_ARGS__

// %4 is the texture, and the inputs follow it.
#define ANYWARP_FETCH_AS(type, opcode, operands, ...)                                              \
  asm(opcode ".v4." type operands ";"                                                              \
      : "=r"(fetched.bits[0]), "=r"(fetched.bits[1]), "=r"(fetched.bits[2]), "=r"(fetched.bits[3]) \
      : "l"(object), __VA_ARGS__)
#define ANYWARP_FETCH(...)                                                    \
  if (int(__anywarp::Channels<T>::kKind) == cudaChannelFormatKindFloat)       \
    ANYWARP_FETCH_AS("f32", __VA_ARGS__);                                     \
  else if (int(__anywarp::Channels<T>::kKind) == cudaChannelFormatKindSigned) \
    ANYWARP_FETCH_AS("s32", __VA_ARGS__);                                     \
  else                                                                        \
    ANYWARP_FETCH_AS("u32", __VA_ARGS__)

#define ANYWARP_TEXTURE(name, parameters, arguments, opcode, coordinate, operands, ...)            \
  template <class T>                                                                               \
  ANYWARP_DEVICE_INLINE T name(cudaTextureObject_t object, ANYWARP_LIST parameters) {              \
    __anywarp::Fetched fetched;                                                                    \
    ANYWARP_FETCH(opcode, coordinate " {%0, %1, %2, %3}, " operands, __VA_ARGS__);                 \
    return fetched.as<T>();                                                                        \
  }                                                                                                \
  template <class T>                                                                               \
  ANYWARP_DEVICE_INLINE void name(T* texel, cudaTextureObject_t object, ANYWARP_LIST parameters) { \
    *texel = name<T>(object, ANYWARP_LIST arguments);                                              \
  }

// The plain, Lod and Grad functions of one geometry. Its coordinates are %5 to %8.
#define ANYWARP_GEOMETRY(name, geometry, coordinates, Gradient, gradients, parameters, arguments, \
                         ...)                                                                     \
  ANYWARP_TEXTURE(name, parameters, arguments, "tex." geometry, ".f32", "[%4, " coordinates "]",  \
                  __VA_ARGS__)                                                                    \
  ANYWARP_TEXTURE(name##Lod, (ANYWARP_LIST parameters, float level),                              \
                  (ANYWARP_LIST arguments, level), "tex.level." geometry, ".f32",                 \
                  "[%4, " coordinates "], %9", __VA_ARGS__, "f"(level))                           \
  ANYWARP_TEXTURE(name##Grad, (ANYWARP_LIST parameters, Gradient dx, Gradient dy),                \
                  (ANYWARP_LIST arguments, dx, dy), "tex.grad." geometry, ".f32",                 \
                  "[%4, " coordinates "], " gradients, __VA_ARGS__, ANYWARP_INPUTS_##Gradient)
#define ANYWARP_INPUTS_float "f"(dx), "f"(dy)
#define ANYWARP_INPUTS_float2 "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)
#define ANYWARP_INPUTS_float4 "f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z)
#define ANYWARP_GRADIENTS1 "{%9}, {%10}"
#define ANYWARP_GRADIENTS2 "{%9, %10}, {%11, %12}"
#define ANYWARP_GRADIENTS3 "{%9, %10, %11, %11}, {%12, %13, %14, %14}"

ANYWARP_TEXTURE(tex1Dfetch, (int x), (x), "tex.1d", ".s32", "[%4, {%5}]", "r"(x))
ANYWARP_GEOMETRY(tex1D, "1d", "{%5}", float, ANYWARP_GRADIENTS1, (float x), (x), "f"(x), "n"(0),
                 "n"(0), "n"(0))
ANYWARP_GEOMETRY(tex2D, "2d", "{%5, %6}", float2, ANYWARP_GRADIENTS2, (float x, float y), (x, y),
                 "f"(x), "f"(y), "n"(0), "n"(0))
ANYWARP_GEOMETRY(tex3D, "3d", "{%5, %6, %7, %7}", float4, ANYWARP_GRADIENTS3,
                 (float x, float y, float z), (x, y, z), "f"(x), "f"(y), "f"(z), "n"(0))
ANYWARP_GEOMETRY(tex1DLayered, "a1d", "{%5, %6}", float, ANYWARP_GRADIENTS1, (float x, int layer),
                 (x, layer), "r"(layer), "f"(x), "n"(0), "n"(0))
ANYWARP_GEOMETRY(tex2DLayered, "a2d", "{%5, %6, %7, %7}", float2, ANYWARP_GRADIENTS2,
                 (float x, float y, int layer), (x, y, layer), "r"(layer), "f"(x), "f"(y), "n"(0))
ANYWARP_GEOMETRY(texCubemap, "cube", "{%5, %6, %7, %7}", float4, ANYWARP_GRADIENTS3,
                 (float x, float y, float z), (x, y, z), "f"(x), "f"(y), "f"(z), "n"(0))
ANYWARP_GEOMETRY(texCubemapLayered, "acube", "{%5, %6, %7, %8}", float4, ANYWARP_GRADIENTS3,
                 (float x, float y, float z, int layer), (x, y, z, layer), "r"(layer), "f"(x),
                 "f"(y), "f"(z))

#define ANYWARP_GATHER(component) \
  ANYWARP_FETCH("tld4." component ".2d", ".f32 {%0, %1, %2, %3}, [%4, {%5, %6}]", "f"(x), "f"(y))

template <class T>
ANYWARP_DEVICE_INLINE T tex2Dgather(cudaTextureObject_t object, float x, float y,
                                    int component = 0) {
  __anywarp::Fetched fetched;
  if (component == 1) {
    ANYWARP_GATHER("g");
  } else if (component == 2) {
    ANYWARP_GATHER("b");
  } else if (component == 3) {
    ANYWARP_GATHER("a");
  } else {
    ANYWARP_GATHER("r");
  }
  return fetched.as<T>();
}

template <class T>
ANYWARP_DEVICE_INLINE void tex2Dgather(T* texels, cudaTextureObject_t object, float x, float y,
                                       int component = 0) {
  *texels = tex2Dgather<T>(object, x, y, component);
}

#undef ANYWARP_GATHER
#undef ANYWARP_GRADIENTS3
#undef ANYWARP_GRADIENTS2
#undef ANYWARP_GRADIENTS1
#undef ANYWARP_INPUTS_float4
#undef ANYWARP_INPUTS_float2
#undef ANYWARP_INPUTS_float
#undef ANYWARP_GEOMETRY
#undef ANYWARP_TEXTURE
#undef ANYWARP_FETCH
#undef ANYWARP_FETCH_AS
#undef ANYWARP_LIST
