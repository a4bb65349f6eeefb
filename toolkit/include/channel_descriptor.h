/* The channel format of each element type. */
#pragma once

#include "cuda_runtime_api.h"

#ifdef __cplusplus

namespace __anywarp {

/// What a texel is made of. A type that cannot be one has no channels.
template <class T>
struct Channels {
  typedef int Type;
  enum { kCount = 0, kKind = cudaChannelFormatKindNone };
};

#define ANYWARP_CHANNELS(T, Channel, count, kind)                 \
  template <>                                                     \
  struct Channels<T> {                                            \
    typedef Channel Type;                                         \
    enum { kCount = count, kKind = cudaChannelFormatKind##kind }; \
  };
#define ANYWARP_TEXELS(Channel, name, kind)   \
  ANYWARP_CHANNELS(Channel, Channel, 1, kind) \
  ANYWARP_CHANNELS(name##1, Channel, 1, kind) \
  ANYWARP_CHANNELS(name##2, Channel, 2, kind) \
  ANYWARP_CHANNELS(name##4, Channel, 4, kind)
#ifdef __CHAR_UNSIGNED__
ANYWARP_CHANNELS(char, char, 1, Unsigned)
#else
ANYWARP_CHANNELS(char, char, 1, Signed)
#endif
ANYWARP_TEXELS(signed char, char, Signed)
ANYWARP_TEXELS(unsigned char, uchar, Unsigned)
ANYWARP_TEXELS(short, short, Signed)
ANYWARP_TEXELS(unsigned short, ushort, Unsigned)
ANYWARP_TEXELS(int, int, Signed)
ANYWARP_TEXELS(unsigned int, uint, Unsigned)
ANYWARP_TEXELS(float, float, Float)
#undef ANYWARP_TEXELS
#undef ANYWARP_CHANNELS

inline cudaChannelFormatDesc channel_format(int bits, int count, int kind) {
  const cudaChannelFormatDesc format = {count > 0 ? bits : 0, count > 1 ? bits : 0,
                                        count > 2 ? bits : 0, count > 3 ? bits : 0,
                                        static_cast<cudaChannelFormatKind>(kind)};
  return format;
}

}  // namespace __anywarp

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef __anywarp::Channels<T> Channels;
  return __anywarp::channel_format(8 * sizeof(typename Channels::Type), Channels::kCount,
                                   Channels::kKind);
}

#define ANYWARP_HALF_FORMAT(name, count)                                     \
  inline cudaChannelFormatDesc name() {                                      \
    return __anywarp::channel_format(16, count, cudaChannelFormatKindFloat); \
  }
ANYWARP_HALF_FORMAT(cudaCreateChannelDescHalf, 1)
ANYWARP_HALF_FORMAT(cudaCreateChannelDescHalf1, 1)
ANYWARP_HALF_FORMAT(cudaCreateChannelDescHalf2, 2)
ANYWARP_HALF_FORMAT(cudaCreateChannelDescHalf4, 4)
#undef ANYWARP_HALF_FORMAT

#endif
