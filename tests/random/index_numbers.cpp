// The indices and conditions of an index kernel.
#include <algorithm>

#include "index_writer.h"

namespace anywarp::random {

/// What may have wrapped may be anything.
IndexWriter::Number IndexWriter::bounded(Text name, std::int64_t low, std::int64_t high) {
  if (low < INT32_MIN || high > INT32_MAX) return {std::move(name)};
  return {std::move(name), low, high};
}

/// Near the places where 8, 16 and 32 bits wrap.
std::int64_t IndexWriter::odd_value() {
  const std::int64_t edge = pick<std::int64_t>({0, 0, 1 << 7, 1 << 15, 1 << 16, 1 << 30, 1 << 30,
                                                3 << 29, -(3 << 29), INT32_MIN, INT32_MIN});
  return static_cast<std::int32_t>(edge + pick({0, 0, -1, 1, -between(2, 700), between(2, 99)}));
}

IndexWriter::Number IndexWriter::operand(const std::function<std::int64_t()>& choose) {
  return one_in(2) ? constant(choose()) : number_argument(by_launch(choose));
}

IndexWriter::Number IndexWriter::sum(const Number& left, const Number& right) {
  return bounded(word("add.s32", left.name, right.name), left.low + right.low,
                 left.high + right.high);
}

IndexWriter::Number IndexWriter::product(const Number& left, const Number& right) {
  const auto [low, high] = std::minmax(
      {left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high});
  return bounded(word("mul.lo.s32", left.name, right.name), low, high);
}

IndexWriter::Number IndexWriter::extreme(bool is_least, const Number& left, const Number& right) {
  const bool is_signed = is_signed_ || one_in(3);
  const Text name = word(fmt::format("{}.{}32", is_least ? "min" : "max", is_signed ? 's' : 'u'),
                         left.name, right.name);
  if (!is_signed && is_least && right.low >= 0) return {name, 0, right.high};
  const std::int64_t low = std::min(left.low, right.low);
  const std::int64_t high = std::max(left.high, right.high);
  if (!is_signed) return {name, low, high};
  return is_least ? Number{name, low, std::min(left.high, right.high)}
                  : Number{name, std::max(left.low, right.low), high};
}

IndexWriter::Number IndexWriter::divide(bool gives_remainder, const Number& dividend,
                                        const Number& divisor) {
  const char sign = is_signed_ ? 's' : 'u';
  const Text opcode = fmt::format("{}.{}", gives_remainder ? "rem" : "div", sign);
  Text name;
  if (one_in(6)) {
    const Text extension = fmt::format("cvt.{0}64.{0}32", sign);
    const Text left = wide(extension, dividend.name);
    const Text right = wide(extension, word("mov.u32", divisor.name));
    name = word("cvt.u32.u64", wide(opcode + "64", left, right));
  } else {
    name = word(opcode + "32", dividend.name, divisor.name);
  }
  if (divisor.low <= 0) return {name};
  if (gives_remainder)
    return {name, is_signed_ && dividend.low < 0 ? -divisor.high : 0, divisor.high - 1};
  if (!is_signed_ && dividend.low < 0) return {name};
  return {name, std::min<std::int64_t>(0, dividend.low / divisor.low),
          std::max<std::int64_t>(0, dividend.high / divisor.low)};
}

IndexWriter::Number IndexWriter::in_bits(const Number& from) {
  const int bits = pick({1, 2, 5, 6, 7, 8, 12});
  const int mask = (1 << bits) - 1;
  switch (below(7)) {
    case 0:
    case 1:
      return {word("and.b32", from.name, mask), 0, mask};
    case 2:
      return {word("shr.s32", from.name, bits), from.low >> bits, from.high >> bits};
    case 3:
      return {word("shr.u32", from.name, bits), 0, (from.low < 0 ? UINT32_MAX : from.high) >> bits};
    case 4:
      return bounded(word("xor.b32", from.name, pick({1, mask})), from.low - mask,
                     from.high + mask);
    case 5:
      return {word("or.b32", from.name, odd_value())};
    default:
      if (one_in(2)) return {word("cvt.s32.s16", from.name), INT16_MIN, INT16_MAX};
      return {word("cvt.u32.u8", from.name), 0, UINT8_MAX};
  }
}

/// A step to one side, and one of the usual ways to deal with the edge.
IndexWriter::Number IndexWriter::neighbour(const Spot& spot, const Number& place,
                                           const Number& size) {
  const Number step =
      spot.counters.empty() || one_in(4) ? constant(between(-3, 3)) : pick(spot.counters);
  Number moved = sum(place, step);
  switch (below(7)) {
    case 0:
      return extreme(false, moved, constant(0));
    case 1:
    case 2: {
      const Number inside = extreme(false, moved, constant(0));
      return extreme(true, inside, sum(size, constant(-1)));
    }
    case 3:
      return divide(true, sum(moved, size), size);
    case 4: {
      const Number round = sum(moved, size);
      return {word("selp.b32", round.name, moved.name, test("lt.s32", moved.name, 0)),
              std::min(moved.low, round.low), std::max(moved.high, round.high)};
    }
    default:
      return moved;
  }
}

IndexWriter::Number IndexWriter::index(const Spot& spot, int depth) {
  if (depth == 0 || one_in(4)) {
    if (one_in(2)) return pick({spot.x, spot.x, spot.y, spot.own, spot.own});
    Number x = neighbour(spot, spot.x, spot.width);
    if (one_in(3)) return x;
    const Number y = one_in(2) ? spot.y : neighbour(spot, spot.y, number_argument(height_));
    return sum(product(y, spot.width), x);
  }
  const Number from = index(spot, depth - 1);
  const auto usually = [&](const std::function<std::int64_t()>& choose) {
    return operand([&] { return one_in(5) ? odd_value() : choose(); });
  };
  switch (below(9)) {
    case 0:
      return sum(from, usually([&] { return between(-40, 40); }));
    case 1:
      return product(from, usually([&] { return between(-2, 5); }));
    case 2:
      return sum(from, spot.counters.empty() ? index(spot, 0) : pick(spot.counters));
    case 3: {
      const Number backwards = product(from, constant(-1));
      return sum(backwards, spot.width);
    }
    case 4: {
      const bool is_least = one_in(2);
      return extreme(is_least, from, usually([&] { return between(0, 2000); }));
    }
    case 5: {
      const bool gives_remainder = one_in(2);
      return divide(gives_remainder, from,
                    usually([&] { return pick({3, 64, between(60, 400)}); }));
    }
    case 6: {
      // All lanes may wrap, or some, or none.
      const Number raised = extreme(false, from, constant(odd_value()));
      return sum(one_in(2) ? raised : from, operand([&] { return odd_value(); }));
    }
    default:
      return in_bits(from);
  }
}

Text IndexWriter::condition(const Spot& spot) {
  const Text type = is_signed_ != one_in(6) ? ".s32" : ".u32";
  switch (below(6)) {
    case 0:
      return test(pick({"gt", "ge", "ne"}) + type, spot.x.name, between(0, 3));
    case 1: {
      const Number next = neighbour(spot, spot.x, spot.width);
      return test(pick({"lt", "le", "ne"}) + type, next.name, spot.width.name);
    }
    case 2: {
      const Text first = condition(spot);
      const Text second = condition(spot);
      return op(Type::kPredicate, pick({"and.pred", "or.pred"}), first, second);
    }
    default: {
      const Number left = index(spot);
      const Number right =
          one_in(4) ? index(spot, 0)
                    : operand([&] { return one_in(3) ? odd_value() : between(0, 3000); });
      return test(pick({"lt", "lt", "le", "gt", "ge", "ne", "eq"}) + type, left.name, right.name);
    }
  }
}

/// The index in 64 bits, times `scale`.
Text IndexWriter::extend(const Number& index, int scale) {
  const char sign = is_signed_ || index.low < 0 ? 's' : 'u';
  if (one_in(2)) return wide(fmt::format("mul.wide.{}32", sign), index.name, scale);
  return wide("mul.lo.s64", wide(fmt::format("cvt.{0}64.{0}32", sign), index.name), scale);
}

// An extension shows whether it is right even where no address could.
void IndexWriter::observe(const Spot& spot) {
  const Number from = index(spot, 3);
  const Text extended = wide(one_in(2) ? "cvt.s64.s32" : "cvt.u64.u32", from.name);
  const Text scale =
      argument(64, by_launch([&] { return one_in(2) ? 3 : odd_value() * pick({1, 2, 4}); }));
  mix_wide(wide(pick({"add.s64", "mul.lo.s64", "min.s64", "div.u64"}), extended, scale));
}

// A tensor's coordinates, from an array of sizes among the parameters.
void IndexWriter::walk_sizes(const Spot& spot) {
  const Text rest = word("mov.u32", spot.own.name);
  const Number rank = operand([&] { return between(1, 3); });
  counting(kSizes - 1, "sub.s32", 1, "ge", word("sub.s32", kSizes, rank.name),
           [&](const Text& axis) {
             const Text address = wide("mad.wide.u32", axis, 4, wide("mov.u64", "sizes"));
             const Number size{word("ld.param.u32", "[" + address + "]")};
             const Text place = word("and.b32", divide(true, {rest}, size).name, 0xfff);
             mix(load(wide("mad.wide.u32", place, 4, "%input"), 0, 4));
             move(Type::kU32, rest, divide(false, {rest}, size).name);
           });
}

}  // namespace anywarp::random
