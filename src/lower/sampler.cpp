// Which texels a fetch reads, and with what weights. No coordinate can lead outside the resource.
#include "lower/sampler.h"

#include <array>
#include <limits>
#include <numbers>

namespace anywarp::lower {
namespace {

using abi::Addressing;
using abi::kWeightOne;
using abi::TextureKind;
using abi::TextureObject;
using abi::TextureShape;

/// Positions count halves of a weight's unit, so that they can be rounded to it.
constexpr int kPositionBits = 9;
constexpr int kWeightBits = 8;
/// More texels than an offset and a filter reach together.
constexpr int kMargin = 10;
constexpr int kFaces = 6;

// Unlike min and max, each of these is one instruction. NaN gives the bound.
Value at_least(Value x, const Term& bound) { return select(x > bound, x, bound); }
Value at_most(Value x, const Term& bound) { return select(x < bound, x, bound); }

/// NaN and subnormals count as zero.
Value cleaned(Value x) { return select(abs(x) >= std::numeric_limits<float>::min(), x, 0); }
Value floor_of(Value x) { return round_to_whole(x, Rounding::kDown).to_integer(32, true); }
Value is_below(Value index, Value size) { return index.as_unsigned() < size; }

/// `weight`'s share for the upper neighbour.
Value share(Value weight, Value fraction, int rounding = kWeightOne / 2) {
  return weight.known() == kWeightOne ? fraction : (weight * fraction + rounding) >> kWeightBits;
}

/// A place along one axis.
struct Index {
  Value at;
  std::optional<Value> is_inside = std::nullopt;  ///< if there is a border
};

struct Neighbours {
  Index lower, upper;
  Value fraction;
};

class SampledAxis {
 public:
  SampledAxis(Addressing mode, Value size, std::optional<Value> precision,
              std::optional<Value> offset)
      : mode_(mode), size_(size), precision_(precision), offset_(offset) {}

  [[nodiscard]] Index nearest(Value coordinate) const {
    if (mode_ == Addressing::kClamp && !precision_ && !offset_) {
      return {at_most(at_least(coordinate, 0), (size_ - 1).to_float(32)).to_integer(32, true)};
    }
    return resolve(position(coordinate) >> kPositionBits);
  }

  /// For a filter, which never reads a texel that it is exactly beside.
  [[nodiscard]] Neighbours between(Value coordinate) const {
    Value place = from_centre(coordinate);
    if (mode_ == Addressing::kClamp) place = min(max(place, 0), (size_ - 1) << kWeightBits);
    const Value lower = place >> kWeightBits;
    const Value upper = (place + (kWeightOne - 1)) >> kWeightBits;
    const Value fraction = place & (kWeightOne - 1);
    if (mode_ == Addressing::kClamp) return {{lower}, {upper}, fraction};
    return {resolve(lower), resolve(upper), fraction};
  }

  /// For a gather.
  [[nodiscard]] Neighbours around(Value coordinate) const {
    const Value lower = from_centre(coordinate) >> kWeightBits;
    return {resolve(lower), resolve(lower + 1), lower.like(0)};
  }

  /// In units of a weight, from the centre of texel 0.
  [[nodiscard]] Value from_centre(Value coordinate) const {
    return ((position(coordinate) + 1) >> 1) - (kWeightOne / 2);
  }

 private:
  [[nodiscard]] bool repeats() const {
    return mode_ == Addressing::kWrap || mode_ == Addressing::kMirror;
  }

  [[nodiscard]] Value position(Value coordinate) const {
    const Value place = precision_ ? scaled(coordinate) : unscaled(coordinate);
    return offset_ ? place + (*offset_ << kPositionBits) : place;
  }

  [[nodiscard]] Value unscaled(Value x) const {
    if (mode_ == Addressing::kClamp && !offset_) {
      return (at_most(at_least(x, 0), size_.to_float(32)) * (1 << kPositionBits))
          .to_integer(32, true);
    }
    const Value near = at_most(at_least(cleaned(x), -kMargin), (size_ + kMargin).to_float(32));
    return floor_of(near * (1 << kPositionBits));
  }

  /// A normalised coordinate is cut to fixed point before it is multiplied by the size.
  [[nodiscard]] Value scaled(Value x) const {
    const Value one = size_.like(1) << *precision_;
    x = repeats() ? cleaned(x - (round_to_whole(x * 0.5, Rounding::kZero) * 2))
                  : at_most(at_least(cleaned(x), -kMargin), kMargin + 1);
    Value fixed = floor_of(x * one.to_float(32));
    if (repeats()) fixed = fixed & ((mode_ == Addressing::kWrap ? one : one + one) - 1);
    // The whole product would not fit 32 bits.
    const Value spare = *precision_ - kPositionBits;
    const Value low = fixed & ((size_.like(1) << spare) - 1);
    return ((fixed >> spare) * size_) + ((low * size_).as_unsigned() >> spare);
  }

  /// Without an offset, an index that repeats is at most one texel outside its period.
  [[nodiscard]] Index resolve(Value index) const {
    if (mode_ == Addressing::kBorder)
      return {min(max(index, 0), size_ - 1), is_below(index, size_)};
    if (mode_ == Addressing::kClamp) return {min(max(index, 0), size_ - 1)};
    const Value period = mode_ == Addressing::kWrap ? size_ : size_ + size_;
    if (offset_) index = (index + (period * kMargin)) % max(period, 1);
    if (mode_ == Addressing::kMirror) return {max(min(index, period - 1 - index), 0)};
    return {select(index < 0, size_ - 1, select(index < size_, index, 0))};
  }

  Addressing mode_;
  Value size_;
  std::optional<Value> precision_;  ///< if coordinates are normalised
  std::optional<Value> offset_;
};

/// The face of a cube that a direction points at.
class Face {
 public:
  explicit Face(const Values& d)
      : is_z_((abs(d[2]) >= abs(d[0])) & (abs(d[2]) >= abs(d[1]))),
        is_y_(~is_z_ & (abs(d[1]) >= abs(d[0]))),
        is_negative_(select(is_z_, d[2], select(is_y_, d[1], d[0])) < 0) {}

  [[nodiscard]] Value number() const {
    const Value sign = is_negative_.resize(32).as_signed();
    return sign + select(is_z_, 4, select(is_y_, 2, sign.like(0)));
  }

  /// A vector's parts to the right, downward and outward.
  [[nodiscard]] Values project(const Values& v) const {
    const auto outward = [&](Value part) { return select(is_negative_, -part, part); };
    return {select(is_y_, v[0], outward(select(is_z_, v[0], -v[2]))),
            select(is_y_, outward(v[2]), -v[1]),
            outward(select(is_z_, v[2], select(is_y_, v[1], v[0])))};
  }

  /// The reverse.
  [[nodiscard]] Values direction(Value right, Value down, Value out) const {
    const auto outward = [&](Value part) { return select(is_negative_, -part, part); };
    return {select(is_y_, right, outward(select(is_z_, right, out))),
            select(is_y_, outward(out), -down),
            select(is_y_, outward(down), outward(select(is_z_, out, -right)))};
  }

 private:
  Value is_z_, is_y_, is_negative_;
};

/// A GPU's estimate of a vector's length.
Value rough_length(const Values& v) {
  if (v.size() == 1) return abs(v[0]);
  const Value high = at_least(abs(v[0]), abs(v[1]));
  const Value low = at_most(abs(v[0]), abs(v[1]));
  if (v.size() == 2) return high + (low * (11.0 / 32));
  const Value third = abs(v[2]);
  return at_least(high, third) + (at_least(low, at_most(high, third)) * (11.0 / 32)) +
         (at_most(low, third) * 0.25);
}

/// To 1 part in 100,000.
Value log2_of(Value x) {
  const Value bits = x.as_signed();
  const Value mantissa = ((bits & 0x7fffff) | 0x3f800000).as_float();
  const Value z = (mantissa - 1) / (mantissa + 1);
  const Value square = z * z;
  const Value series = fma(fma(fma(square, 1.0 / 7, 1.0 / 5), square, 1.0 / 3), square, 1);
  return fma(series * z, 2 * std::numbers::log2e, ((bits >> 23) - 127).to_float(32));
}

class Sampler {
 public:
  Sampler(TextureKind kind, const ObjectFields& object, const Fetch& fetch)
      : kind_(kind),
        object_(object),
        fetch_(fetch),
        zero_(object.address.resize(32).as_signed().like(0)),
        coordinates_(fetch.coordinates),
        slice_(zero_) {
    const bool is_cube = kind.shape == TextureShape::kCube;
    if (!fetch.layer.empty()) {
      const Value layers = is_cube ? full_size(2) / kFaces : full_size(2);
      slice_ = min(fetch.layer[0].as_unsigned(), layers - 1).as_signed();
    }
    if (is_cube) {
      turn_to_face();
    } else if (kind.shape == TextureShape::kPlane && coordinates_.size() == 1) {
      coordinates_.push_back(coordinates_[0].like(0));
    }
  }

  Values results() {
    if (!coordinates_[0].is_float()) return indexed();
    if (fetch_.gathered_channel) return gathered(*fetch_.gathered_channel);
    std::vector<Footprint> footprints;
    const Value whole = zero_.like(kWeightOne);
    if (kind_.has_levels == 0) {
      add_footprints(footprints, level(std::nullopt), whole);
    } else if (const Value detail = level_of_detail(); kind_.filters_levels == 0) {
      add_footprints(footprints, level((detail + (kWeightOne / 2)) >> kWeightBits), whole);
    } else {
      const Value fraction = detail & (kWeightOne - 1);
      add_footprints(footprints, level(detail >> kWeightBits), whole - fraction);
      add_footprints(footprints, level((detail + (kWeightOne - 1)) >> kWeightBits), fraction);
    }
    return finish(footprints);
  }

 private:
  struct Level {
    Values size;
    Value pitch, start;
  };

  [[nodiscard]] Value full_size(unsigned axis) const {
    return object_.word(offsetof(TextureObject, size), axis);
  }
  [[nodiscard]] Value widened(Value index) const {
    return index.resize(kind_.is_huge != 0 ? 64 : 32);
  }
  [[nodiscard]] bool is_one_row() const {
    return kind_.shape == TextureShape::kLine || kind_.ignores_y != 0;
  }

  [[nodiscard]] Level level(std::optional<Value> number) const {
    Values size{full_size(0), full_size(1), full_size(2)};
    if (!number) return {size, object_.word(offsetof(TextureObject, pitch)), widened(zero_)};
    for (Value& length : size) length = max(length >> *number, 1);
    const Value entry =
        object_.address + offsetof(TextureObject, level_starts) + (number->resize(64) << 3);
    return {size, size[0], load(entry, widened(zero_).bits(), abi::kReadOnlySpace).as_signed()};
  }

  [[nodiscard]] SampledAxis axis(const Level& level, unsigned number) const {
    std::optional<Value> precision;
    if (kind_.normalized_coordinates != 0) {
      precision = object_.word(offsetof(TextureObject, precision), number);
    }
    return {std::array{kind_.x, kind_.y, kind_.z}.at(number), level.size[number], precision,
            offset(number)};
  }

  /// From -8 to 7.
  [[nodiscard]] std::optional<Value> offset(unsigned axis) const {
    if (axis >= fetch_.offsets.size()) return std::nullopt;
    return (fetch_.offsets[axis].as_signed() << 28) >> 28;
  }

  void turn_to_face() {
    face_.emplace(fetch_.coordinates);
    first_face_ = slice_ * kFaces;
    slice_ = *first_face_ + face_->number();
    const Values parts = face_->project(fetch_.coordinates);
    coordinates_ = {fma(cleaned(parts[0] / parts[2]), 0.5, 0.5),
                    fma(cleaned(parts[1] / parts[2]), 0.5, 0.5)};
  }

  /// How many texels of the first level a step along the gradient crosses.
  [[nodiscard]] Values in_texels(Values gradient) const {
    if (face_) {
      const Values at = face_->project(fetch_.coordinates);
      const Values step = face_->project(gradient);
      gradient.pop_back();
      for (unsigned i = 0; i < 2; ++i)
        gradient[i] = (step[i] - (at[i] * step[2] / at[2])) / at[2] * 0.5;
    }
    for (unsigned i = 0; i < gradient.size(); ++i)
      gradient[i] = gradient[i] * full_size(i).to_float(32);
    return gradient;
  }

  [[nodiscard]] Value level_of_gradients() const {
    const Values dx = in_texels(fetch_.dx);
    const Values dy = in_texels(fetch_.dy);
    Values sum;
    Values difference;
    for (unsigned i = 0; i < dx.size(); ++i) {
      sum.push_back(dx[i] + dy[i]);
      difference.push_back(dx[i] - dy[i]);
    }
    const Value diagonal = at_least(rough_length(sum), rough_length(difference)) * (11.0 / 16);
    const Value longest = at_least(at_least(rough_length(dx), rough_length(dy)), diagonal);
    return log2_of(cleaned(longest)) + (0.5 / kWeightOne);
  }

  [[nodiscard]] Value level_of_detail() const {
    constexpr int kFarLevel = 128;
    Value detail = zero_;
    if (!fetch_.level.empty() || !fetch_.dx.empty()) {
      const Value asked = fetch_.dx.empty() ? cleaned(fetch_.level[0]) : level_of_gradients();
      detail = (at_most(at_least(asked, -kFarLevel), kFarLevel) * kWeightOne).to_integer(32, true);
    }
    detail = detail + object_.word(offsetof(TextureObject, level_bias));
    return max(min(detail, object_.word(offsetof(TextureObject, greatest_level))),
               object_.word(offsetof(TextureObject, least_level)));
  }

  [[nodiscard]] Values stored_at(Value index) const {
    const unsigned bits = abi::bits_of(kind_.channel);
    const unsigned texel_bits = bits * kind_.channels;
    const Value address =
        object_.wide(offsetof(TextureObject, texels)) + (index.resize(64) * (texel_bits / 8));
    // A texel is read whole where one gather can hold it.
    const unsigned piece_bits = texel_bits > 64 ? bits : texel_bits;
    Values channels;
    for (unsigned first = 0; first < texel_bits; first += piece_bits) {
      const Value piece = load(address + (first / 8), piece_bits, abi::kGlobalSpace);
      for (unsigned bit = 0; bit < piece_bits; bit += bits)
        channels.push_back(piece.field(bit, bits));
    }
    return channels;
  }

  [[nodiscard]] Values texel(const Level& level, const Index& x, const Index& y,
                             const Index& z) const {
    Value row = y.at;
    if (z.at.known() != 0) row = (z.at * level.size[1]) + row;
    Value index = widened(x.at) + level.start;
    if (row.known() != 0) index = (widened(row) * widened(level.pitch)) + index;
    Values channels = stored_at(index);
    std::optional<Value> is_inside;
    for (const Index& part : {x, y, z}) {
      if (part.is_inside) is_inside = is_inside ? *is_inside & *part.is_inside : part.is_inside;
    }
    for (unsigned i = 0; is_inside && i < channels.size(); ++i) {
      const Value border = object_.word(offsetof(TextureObject, border), i);
      channels[i] = select(*is_inside, channels[i], border.resize(channels[i].bits()));
    }
    return channels;
  }

  /// A texel that may lie one step over the edge of its face, and so on the next one.
  [[nodiscard]] Values texel_of_cube(const Level& level, Value x, Value y) const {
    const Value size = level.size[0];
    const Values direction = face_->direction(x + x + 1 - size, y + y + 1 - size, size);
    const Face face(direction);
    const Values parts = face.project(direction);
    const auto index = [&](Value part) { return Index{min(max((part + size) >> 1, 0), size - 1)}; };
    return texel(level, index(parts[0]), index(parts[1]), {*first_face_ + face.number()});
  }

  /// The upper left, upper right, lower left and lower right.
  static Values weights(Value weight, Value x, Value y) {
    const Value right = share(weight, x);
    const Value left = weight - right;
    const Value lower_left = share(left, y, (kWeightOne / 2) - 1);
    const Value lower_right = share(right, y);
    return {left - lower_left, right - lower_right, lower_left, lower_right};
  }

  [[nodiscard]] Footprint seamless_footprint(const Level& level, Value weight) const {
    const Value x = axis(level, 0).from_centre(coordinates_[0]);
    const Value y = axis(level, 1).from_centre(coordinates_[1]);
    const Values shares = weights(weight, x & (kWeightOne - 1), y & (kWeightOne - 1));
    Footprint footprint;
    Values is_missing;
    Value third = zero_;
    for (unsigned i = 0; i < 4; ++i) {
      const Value column = (x >> kWeightBits) + (i % 2);
      const Value row = (y >> kWeightBits) + (i / 2);
      footprint.push_back({texel_of_cube(level, column, row), shares[i]});
      is_missing.push_back(~is_below(column, level.size[0]) & ~is_below(row, level.size[0]));
      third = select(is_missing[i], shares[i] / 3, third);
    }
    // Only three texels meet at a corner. They share the weight of the fourth.
    for (unsigned i = 0; i < 4; ++i) {
      const Value extra = select(is_missing[3 - i], shares[3 - i] - third - third, third);
      footprint[i].weight = select(is_missing[i], 0, shares[i] + extra);
    }
    return footprint;
  }

  [[nodiscard]] Footprint filtered(const Level& level, const Index& z, Value weight) const {
    if (kind_.seamless != 0) return seamless_footprint(level, weight);
    const Neighbours x = axis(level, 0).between(coordinates_[0]);
    if (is_one_row()) {
      const Value right = share(weight, x.fraction);
      return {{texel(level, x.lower, {zero_}, z), weight - right},
              {texel(level, x.upper, {zero_}, z), right}};
    }
    const Neighbours y = axis(level, 1).between(coordinates_[1]);
    const Values shares = weights(weight, x.fraction, y.fraction);
    return {{texel(level, x.lower, y.lower, z), shares[0]},
            {texel(level, x.upper, y.lower, z), shares[1]},
            {texel(level, x.lower, y.upper, z), shares[2]},
            {texel(level, x.upper, y.upper, z), shares[3]}};
  }

  void add_footprints(std::vector<Footprint>& footprints, const Level& level, Value weight) const {
    const bool is_volume = kind_.shape == TextureShape::kVolume;
    if (kind_.filters == 0) {
      const auto nearest = [&](unsigned i) { return axis(level, i).nearest(coordinates_[i]); };
      const Index x = nearest(0);
      const Index y = is_one_row() ? Index{zero_} : nearest(1);
      footprints.push_back({{texel(level, x, y, is_volume ? nearest(2) : Index{slice_}), weight}});
    } else if (is_volume) {
      const Neighbours z = axis(level, 2).between(coordinates_[2]);
      const Value far = share(weight, z.fraction);
      footprints.push_back(filtered(level, z.lower, weight - far));
      footprints.push_back(filtered(level, z.upper, far));
    } else {
      footprints.push_back(filtered(level, {slice_}, weight));
    }
  }

  [[nodiscard]] Values finish(const std::vector<Footprint>& footprints) const {
    const bool blends = footprints.size() > 1 || footprints[0].size() > 1;
    Values results(4, zero_);
    for (unsigned channel = 0; channel < kind_.channels; ++channel) {
      results[channel] = blends ? blend_channel(kind_, object_, footprints, channel)
                                : decode_channel(kind_, object_, footprints[0][0], channel);
    }
    return results;
  }

  [[nodiscard]] Values gathered(unsigned channel) const {
    Values results(4, zero_);
    if (channel >= kind_.channels) return results;
    const Level first = level(std::nullopt);
    const Neighbours x = axis(first, 0).around(coordinates_[0]);
    const Neighbours y = axis(first, 1).around(coordinates_[1]);
    const std::array columns{x.lower, x.upper, x.upper, x.lower};
    for (unsigned i = 0; i < 4; ++i) {
      const Tap tap{texel(first, columns.at(i), i < 2 ? y.upper : y.lower, {slice_}),
                    zero_.like(kWeightOne)};
      // These get the 16 bits of a filter's result.
      const bool is_widened = kind_.channel == abi::Channel::kS8 && kind_.normalizes_reads != 0;
      results[i] = is_widened ? blend_channel(kind_, object_, {{tap}}, channel)
                              : decode_channel(kind_, object_, tap, channel);
    }
    return results;
  }

  /// Integer coordinates know no modes. A branch, unlike a clamp, lets them keep their stride.
  [[nodiscard]] Values indexed() const {
    std::optional<Value> number;
    Value is_inside = is_below(zero_, zero_.like(1));
    if (!fetch_.level.empty()) {
      const Value levels = max(object_.word(offsetof(TextureObject, levels)), 1);
      is_inside = is_below(fetch_.level[0], levels);
      if (kind_.has_levels != 0) number = select(is_inside, fetch_.level[0].as_signed(), 0);
    }
    const Level chosen = level(number);
    Values at{zero_, zero_, slice_};
    for (unsigned i = 0; i < coordinates_.size(); ++i) {
      at[i] = coordinates_[i].as_signed() + offset(i).value_or(zero_);
      is_inside = is_below(at[i], chosen.size[i]) & is_inside;
    }
    return when(
        is_inside, [&] { return finish({{{texel(chosen, {at[0]}, {at[1]}, {at[2]}), zero_}}}); },
        Values(4, zero_));
  }

  TextureKind kind_;
  const ObjectFields& object_;
  const Fetch& fetch_;
  Value zero_;
  Values coordinates_;
  Value slice_;  ///< the layer or face
  std::optional<Face> face_;
  std::optional<Value> first_face_;
};

}  // namespace

Values when(Value condition, llvm::function_ref<Values()> body, const Values& otherwise) {
  llvm::IRBuilderBase& builder = condition.builder();
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* inside =
      llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
  llvm::BasicBlock* after = llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateCondBr(condition.ir(), inside, after);
  builder.SetInsertPoint(inside);
  Values results = body();
  inside = builder.GetInsertBlock();
  if (inside->getTerminator() == nullptr) builder.CreateBr(after);
  builder.SetInsertPoint(after);
  for (std::size_t i = 0; i < results.size(); ++i) {
    llvm::PHINode* merged = builder.CreatePHI(results[i].ir()->getType(), 2);
    merged->addIncoming(results[i].ir(), inside);
    merged->addIncoming(otherwise[i].ir(), before);
    results[i] = Value(builder, merged);
  }
  return results;
}

Values sample(TextureKind kind, const ObjectFields& object, const Fetch& fetch) {
  return Sampler(kind, object, fetch).results();
}

}  // namespace anywarp::lower
