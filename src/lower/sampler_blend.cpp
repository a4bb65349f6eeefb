// Turns stored channels into results, with the arithmetic of a GPU's texture unit. Each rule here
// was fitted to recorded results; docs/reference/textures.md states them.
#include <cmath>
#include <limits>

#include "lower/sampler.h"

namespace anywarp::lower {
namespace {

using abi::Channel;
using abi::TextureKind;

constexpr int kFractionBits = 23;
constexpr std::int64_t kExponentMask = 0x7f800000;
constexpr int kOneExponent = 127;

Value as_float(TextureKind kind, const ObjectFields& object, Value stored) {
  if (abi::is_float(kind.channel)) return stored.as_float().resize(32);
  const Value table = object.wide(offsetof(abi::TextureObject, srgb_table));
  return load(table + (stored.as_unsigned().resize(64) << 2), 32, abi::kReadOnlySpace).as_float();
}

Value as_number(TextureKind kind, Value stored) {
  return stored.as_integer(abi::is_signed(kind.channel)).resize(32).as_signed();
}

Value normalized(TextureKind kind, Value number, unsigned bits) {
  const bool is_signed = abi::is_signed(kind.channel);
  const int one = (1 << (is_signed ? bits - 1 : bits)) - 1;
  return ((is_signed ? max(number, -one) : number).to_float(32) / one).as_unsigned();
}

/// Integers are blended exactly, and then rounded to 16 bits.
Value blend_integers(TextureKind kind, const std::vector<Footprint>& footprints, unsigned channel) {
  Value sum = footprints[0][0].weight.like(0);
  for (const Footprint& footprint : footprints) {
    for (const Tap& tap : footprint)
      sum = as_number(kind, tap.channels[channel]) * tap.weight + sum;
  }
  if (kind.channel == Channel::kS8) {
    return normalized(kind, sum + (((sum >> 4) + (sum >> 12) + 4) >> 3), 16);
  }
  if (kind.channel == Channel::kU8) sum = sum * 257;
  return normalized(kind, (sum + (abi::kWeightOne / 2)) >> 8, 16);
}

struct FloatFormat {
  int kept_bits;       ///< of the largest texel of a footprint; the others are cut at that place
  int least_exponent;  ///< biased
  unsigned sum_bits;   ///< enough for the sum to be exact
};

/// The weighted sum of a footprint.
Value weighted_sum(const Footprint& footprint, Values texels, FloatFormat format) {
  for (std::size_t i = 0; i < texels.size(); ++i) {
    const Value is_finite = differ(texels[i].as_signed() & kExponentMask, kExponentMask);
    texels[i] = select(equal(footprint[i].weight, 0) & is_finite, -0.0, texels[i]);
  }
  Value exponent = texels[0].as_signed().like(format.least_exponent << kFractionBits);
  for (const Value texel : texels) exponent = max(exponent, texel.as_signed() & kExponentMask);
  exponent = min(exponent, kExponentMask - (1 << kFractionBits));
  // Two steps, since one factor would not always fit a float.
  const Value to_near_one = (exponent.like(kExponentMask) - exponent).as_float();
  const double to_whole = std::ldexp(1.0, format.kept_bits - 2);

  std::optional<Value> sum;
  for (std::size_t i = 0; i < texels.size(); ++i) {
    const Value whole = round_to_whole(texels[i] * to_near_one * to_whole, Rounding::kZero);
    // An infinity wins even if its weight was rounded to zero.
    const Value weight = footprint[i].weight.to_float(32) + 0x1p-100;
    const Value texel = whole.resize(format.sum_bits);
    const Value factor = weight.resize(format.sum_bits);
    sum = sum ? fma(texel, factor, *sum) : texel * factor;
  }
  const double unit = std::ldexp(1.0, 1 - format.kept_bits) / abi::kWeightOne;
  return round_to_whole(*sum, Rounding::kNearest) *
         (exponent.as_float().resize(format.sum_bits) * unit);
}

Value blend_floats(TextureKind kind, const ObjectFields& object,
                   const std::vector<Footprint>& footprints, unsigned channel) {
  constexpr int kLeastHalfExponent = kOneExponent - 14;
  FloatFormat format{28, 1, 64};
  if (kind.channel == Channel::kHalf) format = {15, kLeastHalfExponent, 32};
  if (kind.srgb != 0) format = {8, kOneExponent - 7, 32};

  std::optional<Value> sum;
  for (const Footprint& footprint : footprints) {
    Values texels;
    for (const Tap& tap : footprint)
      texels.push_back(as_float(kind, object, tap.channels[channel]));
    const Value part = weighted_sum(footprint, texels, format);
    sum = sum ? *sum + part : part;
  }

  // Ties round away from zero.
  if (kind.channel == Channel::kFloat) {
    const Value result = (*sum * (1 + 0x1p-50)).resize(32);
    const Value bits = result.as_unsigned();
    const Value flushed = select(equal(bits & kExponentMask, 0), bits & 0x80000000, bits);
    return select(is_nan(result), 0x7fffffff, flushed);
  }
  const Value is_finite = abs(*sum) < std::numeric_limits<double>::infinity();
  const Value result = select(is_finite, (sum->as_unsigned() | 1).as_float(), *sum);
  return select(is_nan(*sum), 0x7fffe000, result.resize(16).resize(32).as_unsigned());
}

}  // namespace

Value decode_channel(TextureKind kind, const ObjectFields& object, const Tap& tap,
                     unsigned channel) {
  const Value stored = tap.channels[channel];
  if (abi::is_float(kind.channel) || kind.is_srgb(channel)) {
    return as_float(kind, object, stored).as_unsigned();
  }
  const Value number = as_number(kind, stored);
  return kind.normalizes_reads != 0 ? normalized(kind, number, stored.bits()) : number;
}

Value blend_channel(TextureKind kind, const ObjectFields& object,
                    const std::vector<Footprint>& footprints, unsigned channel) {
  return abi::is_float(kind.channel) || kind.is_srgb(channel)
             ? blend_floats(kind, object, footprints, channel)
             : blend_integers(kind, footprints, channel);
}

}  // namespace anywarp::lower
