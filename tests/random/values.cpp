// Indices with known bounds, arbitrary values, conditions, and the variables that hold them.
#include <algorithm>
#include <bit>

#include "writer.h"

namespace anywarp::random {

/// A number that the compiler cannot see.
Text Writer::hidden(std::int64_t number) {
  return word("add.u32", "%zero", static_cast<std::int32_t>(number));
}

Index Writer::index_leaf(const Place& place, Level level) {
  std::vector<Index> counters;
  std::ranges::copy_if(place.counters, std::back_inserter(counters),
                       [&](const Index& counter) { return counter.level <= level; });
  if (!counters.empty() && one_in(3)) return pick(counters);
  if (one_in(8)) {
    const int mask = pick({1, 3, 7, 31, 0x60});
    return {word("and.b32", value(place, level, 0), mask), 0, mask};
  }
  const int last = threads() - 1;
  if (level == kBlock) {
    const int number = below(40);
    if (one_in(3)) return {"%block", 0, blocks_ - 1};
    return {one_in(4) ? word("mov.u32", number) : hidden(number), number, number};
  }
  if (level != kThread) {
    const int group = level == kWarp ? 32 : tile_;
    if (block_[0] % group == 0 && one_in(3)) return {"%y", 0, block_[1] - 1};
    if (one_in(4)) return {word("and.b32", "%t", -group), 0, last};
    return {word("div.u32", "%t", group), 0, last / group};
  }
  switch (below(8)) {
    case 0:
      return {"%lane", 0, 31};
    case 1:
      return {word("mad.lo.u32", "%block", threads(), "%t"), 0, (blocks_ * threads()) - 1};
    case 2:
      if (block_[2] > 1) return {"%z", 0, block_[2] - 1};
      [[fallthrough]];
    case 3:
      if (block_[1] > 1) return {"%y", 0, block_[1] - 1};
      [[fallthrough]];
    case 4:
    case 5:
      return {"%x", 0, block_[0] - 1};
    default:
      return {"%t", 0, last};
  }
}

Index Writer::index(const Place& place, Level level, int depth) {
  if (depth == 0 || one_in(5)) return index_leaf(place, level);
  Index a = index(place, level, depth - 1);
  const int number = pick({1, 2, 2, 3, 4, 4, 5, 7, 8, 12, 15, 16, 24, 31, 32, 33, 48, 64});
  const int shift = between(1, 5);
  const auto other = [&] { return index(place, one_in(2) ? kBlock : level, depth - 1); };
  const int ones = static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::max({a.high, -a.low, number})) + 1) - 1);
  const bool is_signed = a.low < 0 || one_in(3);
  const Text type = is_signed ? ".s32" : ".u32";
  switch (below(12)) {
    case 0:
    case 1: {
      const Index b = other();
      return {word("add.s32", a.name, b.name), a.low + b.low, a.high + b.high};
    }
    case 2: {
      const Index b = other();
      return {word("sub.s32", b.name, a.name), b.low - a.high, b.high - a.low};
    }
    case 3: {
      const int addend = pick({number, -number});
      return {word("add.s32", a.name, addend), a.low + addend, a.high + addend};
    }
    case 4:
    case 5: {
      if (ones > 1 << 16) return a;
      const int factor = pick({-1, -1, -2, 2, 2, 3, 4, number});
      return {word("mul.lo.s32", a.name, factor), std::min(a.low * factor, a.high * factor),
              std::max(a.low * factor, a.high * factor)};
    }
    case 6:
      return {word("shr" + type, a.name, shift), a.low >> shift, a.high >> shift};
    case 7:
      return {word("div" + type, a.name, number), a.low / number, a.high / number};
    case 8:
      return {word("rem" + type, a.name, number), a.low < 0 ? 1 - number : 0, number - 1};
    case 9:
      if (one_in(2)) return {word("and.b32", a.name, number), 0, number};
      return {word("and.b32", a.name, -(1 << shift)), a.low & -(1 << shift), a.high};
    case 10:
      return {word(pick({"xor.b32", "or.b32"}), a.name, number), a.low < 0 ? ~ones : 0, ones};
    default: {
      const Index b = other();
      const Text chosen =
          one_in(2) ? word(pick({"min.s32", "max.s32"}), a.name, b.name)
                    : word("selp.b32", a.name, b.name, test("lt.u32", "%block", between(1, 2)));
      return {chosen, std::min(a.low, b.low), std::max(a.high, b.high)};
    }
  }
}

Index Writer::index_below(const Place& place, Level level, int limit) {
  Index any = index(place, level, between(0, 2));
  if (any.low >= 0 && any.high < limit) return any;
  return {word("rem.u32", any.name, limit), 0, limit - 1};
}

Text Writer::fold(const Text& doubleword) {
  return word("mad.lo.u32", word("cvt.u32.u64", wide("shr.u64", doubleword, 32)), 77,
              word("cvt.u32.u64", doubleword));
}

Text Writer::read(const Variable& variable) {
  switch (variable.type) {
    case Type::kPredicate:
      return word("selp.b32", between(1, 9), 0, variable.name);
    case Type::kU16:
      return word(pick({"cvt.u32.u16", "cvt.s32.s16", "cvt.s32.s8", "cvt.u32.u8"}), variable.name);
    case Type::kU32:
      return word("mov.b32", variable.name);
    case Type::kU64:
      return one_in(3) ? word("cvt.u32.u64", variable.name) : fold(variable.name);
    case Type::kF32:
      return word(pick({"mov.b32", "cvt.rzi.s32.f32"}), variable.name);
    default:
      return fold(wide("mov.b64", variable.name));
  }
}

Text Writer::wide_value(const Place& place, Level level) {
  // Such sums overflow between two lanes of a warp.
  const Text sum = word("add.u32", index(place, level, 1).name,
                        hidden(pick<std::int64_t>({0, 0x7fffffff, 0xffff, 0x7fff}) - below(40)));
  Text extended =
      one_in(3) ? wide(pick({"cvt.u64.u16", "cvt.s64.s16"}), op(Type::kU16, "cvt.u16.u32", sum))
                : wide(pick({"cvt.u64.u32", "cvt.s64.s32"}), sum);
  if (one_in(2)) return extended;
  return wide(pick({"mul.lo.s64", "add.s64", "and.b64", "xor.b64"}), extended,
              pick<std::int64_t>({-1, 3, 8, 0xffff, 0xffff0, 0xffffffff, 0x100000001}));
}

Text Writer::value(const Place& place, Level level, int depth) {
  if (depth == 0) {
    std::vector<Variable> readable;
    std::ranges::copy_if(variables_, std::back_inserter(readable),
                         [&](const Variable& variable) { return variable.level <= level; });
    if (!readable.empty() && !one_in(4)) return read(pick(readable));
    return index(place, level, 1).name;
  }
  switch (below(10)) {
    case 0:
    case 1:
    case 2:
      return index(place, level, depth + 1).name;
    case 3:
    case 4:
      return value(place, level, 0);
    case 5:
      return fold(wide_value(place, level));
    default:
      break;
  }
  const Text a = value(place, level, depth - 1);
  const Text b = value(place, one_in(2) ? kBlock : level, depth - 1);
  if (one_in(6)) return word("selp.b32", a, b, condition(place, std::min(level, any_level())));
  if (one_in(6)) return word(pick({"shl.b32", "shr.u32", "shr.s32"}), a, word("and.b32", b, 39));
  return word(pick({"add.u32", "add.u32", "sub.u32", "mul.lo.u32", "mul.hi.u32", "xor.b32",
                    "or.b32", "min.u32", "max.s32"}),
              a, b);
}

Text Writer::condition(const Place& place, Level level) {
  for (const Variable& flag : variables_) {
    if (flag.type == Type::kPredicate && flag.level <= level && one_in(3))
      return op(Type::kPredicate, "mov.pred", flag.name);
  }
  if (one_in(8)) {
    const Text first = condition(place, level);
    return op(Type::kPredicate, pick({"and.pred", "or.pred", "xor.pred"}), first,
              condition(place, std::min(level, any_level())));
  }
  if ((level == kWarp || level == kTile) && one_in(2)) {
    const int group = level == kWarp ? 32 : tile_;
    const int bound = group * between(1, std::max(1, (threads() - 1) / group));
    if (one_in(2)) return test(pick({"le.u32", "gt.s32"}), "%t", bound - 1);
    return test(pick({"lt.s32", "ge.u32"}), "%t", word("mul.lo.u32", hidden(bound / group), group));
  }
  if (one_in(3)) {
    const Text bits = word("and.b32", value(place, level, 1), pick({1, 1, 2, 3, 4}));
    return test(pick({"eq.u32", "ne.u32"}), bits, 0);
  }
  const Index left = index(place, level, between(0, 2));
  const int bound = between(left.low, left.high) & pick({-1, -1, -8, -32});
  return test(pick({"lt.s32", "lt.u32", "le.s32", "le.u32", "gt.s32", "gt.u32", "ge.s32", "ge.u32",
                    "eq.u32", "ne.u32"}),
              left.name, one_in(2) ? hidden(bound) : fmt::to_string(bound));
}

void Writer::update(const Variable& variable, const Text& with, const Text& guard) {
  const auto combine = [&](const char* bits, const Text& operand) {
    if (one_in(3)) {
      emit("{}mov.b{} {}, {}", guard, bits, variable.name, operand);
    } else {
      emit("{0}{1}{2} {3}, {3}, {4}", guard, pick({"add.u", "add.u", "sub.u", "xor.b"}), bits,
           variable.name, operand);
    }
  };
  switch (variable.type) {
    case Type::kPredicate:
      emit("{0}setp.ne.xor.u32 {1}, {2}, 0, {1}", guard, variable.name,
           word("and.b32", with, pick({1, 2, 5})));
      break;
    case Type::kU16:
      combine("16", op(Type::kU16, "cvt.u16.u32", with));
      break;
    case Type::kU32:
      combine("32", with);
      break;
    case Type::kU64:
      combine("64", wide(pick({"cvt.u64.u32", "cvt.s64.s32"}), with));
      break;
    default: {
      const Text type = variable.type == Type::kF32 ? "f32" : "f64";
      emit("{0}fma.rn.{1} {2}, {2}, 0.5, {3}", guard, type, variable.name,
           op(variable.type, "cvt.rn." + type + ".s32", with));
    }
  }
}

/// Puts a result of the given level where it will show.
void Writer::keep(const Place& place, Level level, const Text& result) {
  const Variable variable = pick(variables_);
  const bool fits = variable.level >= std::max(level, place.level);
  if (fits) update(variable, result);
  if (!fits || one_in(2)) mix(result);
}

void Writer::mix(const Text& result) { emit("mad.lo.u32 %sum, %sum, 1000003, {}", result); }

void Writer::assign(const Place& place) {
  const Variable variable = pick(variables_);
  if (variable.level < place.level) return observe(place);
  const Text guard =
      one_in(6) ? fmt::format("@{} ", condition(place, std::min(variable.level, any_level()))) : "";
  if (variable.type == Type::kU64 && one_in(2))
    return emit("{}mov.b64 {}, {}", guard, variable.name, wide_value(place, variable.level));
  const Text with = value(place, one_in(2) ? kBlock : variable.level, between(0, 2));
  update(variable, with, guard);
}

/// A variable's old value outlives its next one, and may move on to another variable.
void Writer::carry(const Place& place) {
  const Variable variable = pick(variables_);
  if (variable.level < place.level) return observe(place);
  const Variable old{fresh(variable.type), variable.type, variable.level};
  copy(old, variable.name);
  update(variable, value(place, one_in(3) ? kBlock : variable.level, below(2)));
  if (budget_ > 0 && one_in(2)) statements(place, 1);
  const Variable other = pick(variables_);
  if (other.name != variable.name && other.type == old.type && other.level >= old.level) {
    copy(other, old.name);
  } else if (!one_in(3)) {
    sometimes(place, [&] { mix(read(old)); });
  }
}

void Writer::observe(const Place& place) { mix(value(place, any_level(), between(0, 2))); }

void Writer::divide(const Place& place) {
  const Text divisor =
      one_in(2) ? index_below(place, any_level(), 5).name : value(place, any_level(), 1);
  const Text dividend = value(place, any_level(), 1);
  // Neither 0 nor -1, which may overflow.
  when(test("gt.u32", word("add.u32", divisor, 1), 1), [&] {
    const Text operation = pick({"div", "rem"}) + Text(pick({".u", ".s"}));
    if (one_in(3)) {
      mix(fold(
          wide(operation + "64", wide("cvt.s64.s32", dividend), wide("cvt.u64.u32", divisor))));
    } else {
      mix(word(operation + "32", dividend, divisor));
    }
  });
}

}  // namespace anywarp::random
