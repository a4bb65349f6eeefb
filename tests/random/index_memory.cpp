// The statements of an index kernel that reach memory: records, rows, pixels and short floats.
#include <algorithm>

#include "index_writer.h"

namespace anywarp::random {

namespace {

/// How far a load may be from %input, which is the middle of the input.
constexpr std::int64_t kReach = (kInputBytes / 2) - 4096;

}  // namespace

/// Gives where the bytes start in the output.
int IndexWriter::reserve(std::int64_t bytes) {
  return std::exchange(output_bytes_, output_bytes_ + static_cast<int>((bytes + 15) / 16 * 16));
}

Text IndexWriter::own_place(const Spot& spot, int bytes) {
  const int start = reserve((spot.own.high + 1) * bytes);
  const Text area = argument(64, by_launch([&] { return start; }), "output");
  return wide("add.s64", area, extend(spot.own, bytes));
}

/// Gives 32 bits that depend on all the bytes.
Text IndexWriter::load(const Text& address, int offset, int bytes, bool is_signed) {
  const Text space = one_in(8) ? "ld" : "ld.global";
  const Text at = fmt::format("[{}+{}]", address, offset);
  if (bytes <= 4) return word(fmt::format("{}.{}{}", space, is_signed ? 's' : 'u', 8 * bytes), at);
  std::array<Text, 2> halves{fresh(Type::kU64), fresh(Type::kU64)};
  if (bytes == 8) {
    emit("{}.u64 {}, {}", space, halves[0], at);
  } else {
    emit("{}.v2.u64 {{{}, {}}}, {}", space, halves[0], halves[1], at);
    halves[0] = wide("mad.lo.u64", halves[0], 3, halves[1]);
  }
  return word("cvt.u32.u64", wide("xor.b64", halves[0], wide("shr.u64", halves[0], 32)));
}

void IndexWriter::store(const Text& address, int offset, int bytes, const Text& value) {
  const Text at = fmt::format("[{}+{}]", address, offset);
  if (bytes == 16)
    return emit("st.global.v4.u32 {0}, {{{1}, %t, {2}, {1}}}", at, value, word("not.b32", value));
  emit("st.global.u{} {}, {}", 8 * bytes, at,
       bytes == 8 ? wide("mul.wide.u32", value, 0x9e3779b1) : value);
}

void IndexWriter::read_record(const Spot& spot) {
  const int size = pick({1, 1, 2, 4, 4, 4, 8, 16});
  const int fields = one_in(2) ? 1 : pick({2, 3, 4, 4, 5, 8});
  Number place = index(spot);
  if (one_in(5)) {
    const Text loaded = load(wide("add.s64", "%input", extend(spot.own, 4)), 0, 4);
    place = {word("and.b32", loaded, 1023), 0, 1023};
  }
  const auto read = [&] {
    const bool adds_to_index = one_in(3);
    const Text address = wide("add.s64", "%input", extend(place, size * fields));
    for (int count = between(1, 4), field = below(fields); count > 0; --count) {
      removable([&] {
        const Text own =
            adds_to_index
                ? wide("add.s64", "%input",
                       extend(sum(product(place, constant(fields)), constant(field)), size))
                : address;
        mix(load(own, adds_to_index ? 0 : field * size, size, one_in(4)));
      });
      field = one_in(4) ? below(fields + 1) : field + 1;
    }
  };
  const std::int64_t most = kReach / size / fields;
  if (place.low >= -most && place.high <= most) return read();
  only_if(test("lt.u32", word("add.s32", place.name, most), 2 * most), read);
}

// An index near 2^31, and a pointer that is as far before the input.
void IndexWriter::read_far(const Spot& spot) {
  const int size = pick({1, 4, 8});
  const bool is_signed = one_in(2);
  const ByLaunch starts = by_launch([&] { return odd_value(); });
  ByLaunch extended{};
  ByLaunch pointers{};
  for (int launch = 0; launch < kLaunches; ++launch) {
    extended[launch] = is_signed ? starts[launch] : starts[launch] & UINT32_MAX;
    pointers[launch] = std::int64_t{kInputBytes / 2} - (extended[launch] * size);
  }
  const Number near = index(spot, 1);
  const Text far =
      wide(is_signed ? "cvt.s64.s32" : "cvt.u64.u32", sum(near, number_argument(starts)).name);
  const Text distance = wide("sub.s64", far, argument(64, extended));
  const Text address = wide("mad.lo.s64", far, size, argument(64, pointers, "input"));
  const std::int64_t most = kReach / size;
  only_if(test("lt.u64", wide("add.s64", distance, most), 2 * most),
          [&] { mix(load(address, 0, size)); });
}

void IndexWriter::write_record(const Spot& spot) {
  const int size = pick({1, 2, 4, 4, 8, 16});
  const int fields = between(1, std::min(6, 48 / size));
  const Text address = own_place(spot, size * fields);
  for (int count = between(1, fields + 1), field = 0; count > 0; --count) {
    removable([&] {
      if (one_in(3)) read_record(spot);
      mix(spot.x.name);
      store(address, field * size, size, "%sum");
    });
    field = one_in(5) ? below(fields) : (field + 1) % fields;
  }
}

// Each thread owns a row in each of two planes. One pointer argument leads to the first plane, and
// another to either plane, at the row's start or a little later. The planes are far apart, but the
// first pointer reaches both.
void IndexWriter::walk_rows(const Spot& spot) {
  const int size = pick({1, 2, 4, 4, 4, 8});
  const int length = pick({4, 4, 6});
  const int stride = (length + 2) * size;
  const int start = reserve((spot.own.high + 1) * stride);
  const int plane = reserve((spot.own.high + 1) * stride) - start;
  const Text row = extend(spot.own, stride);
  const Text first = wide("add.s64", argument(64, by_launch([&] { return start; }), "output"), row);
  const ByLaunch others =
      by_launch([&] { return start + pick({0, plane, plane}) + (size * pick({0, 0, 1, 2})); });
  const Text second = wide("add.s64", argument(64, others, "output"), row);
  std::array<std::pair<Text, int>, 2> ends;
  for (auto& end : ends)
    end = pick<std::pair<Text, int>>({{first, 0}, {first, plane}, {second, 0}, {second, 0}});
  const auto& [from, to] = ends;
  const bool goes_back = one_in(4);
  for (int step = 0; step < length; ++step) {
    const int offset = size * (goes_back ? length - 1 - step : step);
    removable([&] {
      const int bytes = one_in(10) ? 1 : size;
      mix(load(from.first, from.second + offset, bytes));
      if (!one_in(8)) store(to.first, to.second + offset, size, "%sum");
    });
  }
}

Text IndexWriter::pixel(const Text& address, int depth) {
  if (depth == 0) {
    const int bytes = pick({1, 1, 1, 2});
    return load(address, 2 * between(-2, 2), bytes, one_in(3));
  }
  const Text left = pixel(address, depth - 1);
  const Text sign = one_in(3) ? ".u32" : ".s32";
  const auto other = [&] {
    if (one_in(2)) return pixel(address, below(depth));
    return operand([&] { return pick({0, 255, -128, 32767, 65535, between(-9, 300)}); }).name;
  };
  switch (below(8)) {
    case 0:
      return word("shl.b32", left, pick({1, 4, 8, 15}));
    case 1:
    case 2:
      return word("shr" + sign, left, pick({1, 2, 4, 8, 9, 15}));
    case 3: {
      const Text opcode = pick({"div", "rem"}) + sign;
      return word(opcode, left, operand([&] { return pick({3, 9, 16, 255, 40000, -3}); }).name);
    }
    case 4: {
      const Text right = other();
      if (one_in(2)) return word("abs.s32", word("sub.s32", left, right));
      return word("selp.b32", left, other(), test("lt" + sign, left, right));
    }
    default: {
      const Text opcode = pick<Text>({"add.s32", "add.s32", "sub.s32", "mul.lo.s32", "min" + sign,
                                      "max" + sign, "and.b32", "xor.b32"});
      return word(opcode, left, other());
    }
  }
}

void IndexWriter::filter_pixels(const Spot& spot) {
  const Text address = wide("add.s64", "%input", extend(spot.own, 2));
  for (int count = between(2, 4); count > 0; --count) {
    removable([&] {
      const Text result = pixel(address, between(2, 5));
      const int bytes = between(1, 2);
      store(own_place(spot, bytes), 0, bytes, result);
    });
  }
}

void IndexWriter::short_floats(const Spot& spot) {
  const bool is_bfloat = one_in(3);
  const int bytes = pick({2, 4});
  const Type type = bytes == 2 ? Type::kU16 : Type::kU32;
  const Text suffix = fmt::format("{}f16{}", is_bfloat ? "b" : "", bytes == 2 ? "" : "x2");
  // Any bits; numbers near 1, with all their digits or few, which makes ties; and tiny ones.
  using Mold = std::pair<unsigned, unsigned>;
  const std::vector<Mold> molds =
      is_bfloat ? std::vector<Mold>{{0xffff, 0}, {0x83ff, 0x3c00}, {0x87f0, 0x3800}, {0x80ff, 0}}
                : std::vector<Mold>{{0xffff, 0}, {0x8fff, 0x3000}, {0x9fc0, 0x2000}, {0x87ff, 0}};
  const auto number = [&](const Text& counter) {
    const auto [kept, set] = pick(molds);
    const Text place = word("add.s32", counter, one_in(4) ? "0" : spot.own.name);
    const Text bits = load(wide("mad.wide.s32", place, bytes, "%input"), 4 * below(999), bytes);
    const Text molded = word("or.b32", word("and.b32", bits, kept * 0x10001), set * 0x10001);
    return bytes == 2 ? op(type, "cvt.u16.u32", molded) : molded;
  };
  const Text total = op(type, fmt::format("mov.b{}", 8 * bytes), one_in(2) ? "0" : number("0"));
  const auto update = [&](const Text& counter) {
    const Text other = number(counter);
    if (!is_bfloat && one_in(2))
      return emit("{0}.rn.{1} {2}, {2}, {3}", pick({"add", "sub", "mul"}), suffix, total, other);
    const Text third = number(counter);
    const bool adds = !one_in(3);
    emit("fma.rn.{} {}, {}, {}, {}", suffix, total, adds ? third : total, other,
         adds ? total : third);
  };
  counting(0, "add.s32", 1, "lt", operand([&] { return pick({1, 3, 20}); }).name,
           [&](const Text& counter) {
             for (int count = between(1, 2); count > 0; --count)
               removable([&] {
                 one_in(4) ? only_if(condition(spot), [&] { update(counter); }) : update(counter);
               });
           });
  // A NaN may have any sign and payload.
  const Text bits = bytes == 2 ? word("cvt.u32.u16", total) : total;
  for (int shift = 0; shift < 8 * bytes; shift += 16) {
    const Text half = word("bfe.u32", bits, shift, 16);
    const Text is_nan = test("gt.u32", word("and.b32", half, 0x7fff), is_bfloat ? 0x7f80 : 0x7c00);
    mix(word("selp.b32", 0x7fff, half, is_nan));
  }
}

}  // namespace anywarp::random
