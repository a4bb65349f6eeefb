// The launches and arguments of an index kernel, its guards and its loops.
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "index_writer.h"

namespace anywarp::random {

IndexWriter::IndexWriter(std::uint64_t seed) : Scribe(seed), is_signed_(!one_in(3)) {
  choose_launches();
  for (int count = between(1, 3); count > 0; --count) {
    kinds_.push_back(pick<Statement>({&IndexWriter::read_record, &IndexWriter::read_record,
                                      &IndexWriter::read_far, &IndexWriter::write_record,
                                      &IndexWriter::walk_rows, &IndexWriter::filter_pixels,
                                      &IndexWriter::short_floats, &IndexWriter::observe}));
  }
  kinds_.push_back(&IndexWriter::read_record);
  if (one_in(2)) kinds_.push_back(&IndexWriter::loop);
  if (one_in(6)) kinds_.push_back(&IndexWriter::walk_sizes);
  for (ByLaunch& size : sizes_) size = by_launch([&] { return between(1, 200); });
}

// Rows are long enough for most gangs to lie inside one, or no copy would be made for them.
void IndexWriter::choose_launches() {
  block_ = pick<std::array<int, 3>>({{32, 1, 1},
                                     {64, 1, 1},
                                     {128, 1, 1},
                                     {256, 1, 1},
                                     {between(20, 140), 1, 1},
                                     {32, 4, 1},
                                     {16, 8, 1},
                                     {8, 4, 1},
                                     {between(5, 40), between(2, 5), 1},
                                     {16, 2, 2},
                                     {32, 1, 3}});
  width_ =
      by_launch([&] { return one_in(6) ? between(1, 40) : pick({128, 256, between(90, 300)}); });
  height_ = by_launch([&] { return between(1, 14); });
  const int padding = pick({0, 0, 1, 32});
  const int short_by = one_in(5) ? 1 : 0;
  const bool is_flat = threads() == block_[0] && !one_in(4);
  const int layers = is_flat || !one_in(3) ? 1 : 2;
  const ByLaunch few_blocks = by_launch([&] { return between(1, 5); });
  const bool steps = one_in(3);
  for (int launch = 0; launch < kLaunches; ++launch) {
    const auto blocks = [&](std::int64_t size, int length) {
      return std::max<std::int64_t>(1, ((size + length - 1) / length) - short_by);
    };
    pitch_[launch] = width_[launch] + padding;
    grid_[0][launch] = blocks(width_[launch] * (is_flat ? height_[launch] : 1), block_[0]);
    if (is_flat && steps) grid_[0][launch] = few_blocks[launch];
    grid_[1][launch] = is_flat ? 1 : blocks(height_[launch], block_[1] * block_[2] * layers);
    grid_[2][launch] = layers;
  }
}

/// The last launch is like the first, so it costs no compile, but may meet more general code.
IndexWriter::ByLaunch IndexWriter::by_launch(const std::function<std::int64_t()>& choose) {
  const std::int64_t first = choose();
  return {first, one_in(3) ? first : choose(), first};
}

/// `start` is "input" or "output" for an address.
Text IndexWriter::argument(int bits, const ByLaunch& values, const Text& start) {
  const Text name = fmt::format("a{}", parameters_.size());
  parameters_.push_back(fmt::format(".param .b{} {}", bits, name));
  for (int launch = 0; launch < kLaunches; ++launch)
    arguments_[launch] += fmt::format(" {}{:+}", start, values[launch]);
  // A kernel's entry block is where compilers load its parameters.
  std::string rest = std::exchange(code_, "");
  Text result =
      op(bits == 64 ? Type::kU64 : Type::kU32, fmt::format("ld.param.s{}", bits), "[" + name + "]");
  code_ += rest;
  return result;
}

IndexWriter::Number IndexWriter::number_argument(const ByLaunch& values) {
  const auto [low, high] = std::ranges::minmax(values);
  if (sizes_used_ < kSizes && one_in(4)) {
    sizes_[sizes_used_] = values;
    return {word("ld.param.u32", fmt::format("[sizes+{}]", 4 * sizes_used_++)), low, high};
  }
  if (one_in(8)) return {word("cvt.u32.u64", argument(64, values)), low, high};
  const int bits = low >= INT8_MIN && high <= INT8_MAX     ? 8
                   : low >= INT16_MIN && high <= INT16_MAX ? 16
                                                           : 32;
  return {argument(one_in(8) ? bits : 32, values), low, high};
}

IndexWriter::Number IndexWriter::place_on(int axis) {
  const auto special = [&](const char* name) {
    return word("mov.u32", fmt::format("%{}.{}", name, "xyz"[axis]));
  };
  const Text block = special("ctaid");
  const Text size = special("ntid");
  return {word("mad.lo.s32", block, size, special("tid")), 0,
          (std::ranges::max(grid_[axis]) * block_[axis]) - 1};
}

void IndexWriter::only_if(const Text& predicate, const std::function<void()>& write) {
  const Text end = new_label();
  emit("@!{} bra {}", predicate, end);
  write();
  put(end);
}

void IndexWriter::on_plane() {
  const Text less = is_signed_ ? "lt.s32" : "lt.u32";
  const Number x = place_on(0);
  const Number row = place_on(1);
  const Number layer = place_on(2);
  const Number rows{word("mul.lo.s32", word("mov.u32", "%nctaid.y"), block_[1]), 1, row.high + 1};
  const Number y = sum(product(layer, rows), row);
  const Number width = number_argument(width_);
  const Number height = number_argument(height_);
  const Number own = sum(product(y, number_argument(pitch_)), x);
  const Spot spot{x, y, width, own};
  const int form = below(5);
  if (form == 0)
    return only_if(test(less, extreme(false, x, y).name, width.name), [&] { statements(spot); });
  const Text in_row = test(less, x.name, width.name);
  const Text in_plane = test(less, y.name, height.name);
  if (form == 1) return only_if(in_plane, [&] { only_if(in_row, [&] { statements(spot); }); });
  only_if(op(Type::kPredicate, "and.pred", in_row, in_plane), [&] { statements(spot); });
}

IndexWriter::Spot IndexWriter::split(const Number& flat) {
  if (one_in(4)) {
    const int bits = between(4, 8);
    return {{word("and.b32", flat.name, (1 << bits) - 1), 0, (1 << bits) - 1},
            {word(is_signed_ ? "shr.s32" : "shr.u32", flat.name, bits), 0, flat.high >> bits},
            constant(1 << bits),
            flat};
  }
  const Number width = number_argument(width_);
  const Number y = divide(false, flat, width);
  if (one_in(2)) return {divide(true, flat, width), y, width, flat};
  return {{word("sub.s32", flat.name, product(y, width).name), 0, width.high - 1}, y, width, flat};
}

void IndexWriter::on_flat_index() {
  ByLaunch sizes{};
  const int missing = one_in(2) ? 0 : below(50);
  for (int launch = 0; launch < kLaunches; ++launch)
    sizes[launch] = std::max<std::int64_t>(0, (width_[launch] * height_[launch]) - missing);
  const Number size = number_argument(sizes);
  const Number first = place_on(0);
  const Text less = is_signed_ ? "lt.s32" : "lt.u32";
  if (first.high + 1 >= size.high && !one_in(6)) {
    if (one_in(5)) return statements(split(first));
    return only_if(test(less, first.name, size.name), [&] { statements(split(first)); });
  }
  // A grid-stride loop, whose counter may have 64 bits.
  const bool is_wide = one_in(4);
  Text stride = word("mul.lo.s32", word("mov.u32", "%nctaid.x"), block_[0]);
  if (is_wide) stride = wide("cvt.u64.u32", stride);
  const Text counter = is_wide ? wide("cvt.u64.u32", first.name) : word("mov.u32", first.name);
  const Text limit = is_wide ? argument(64, sizes) : size.name;
  const Text top = new_label();
  only_if(test(is_wide ? "lt.u64" : less, counter, limit), [&] {
    put(top);
    statements(split({is_wide ? word("cvt.u32.u64", counter) : counter, 0, size.high}));
    emit("add.s{0} {1}, {1}, {2}", is_wide ? 64 : 32, counter, stride);
    emit("@{} bra {}", test(is_wide ? "lt.u64" : less, counter, limit), top);
  });
}

void IndexWriter::statements(const Spot& spot) {
  for (int count = between(1, spot.counters.empty() ? 3 : 2); count > 0; --count) {
    const Statement kind = pick(kinds_);
    removable([&] {
      if (!one_in(3)) return (this->*kind)(spot);
      only_if(condition(spot), [&] { (this->*kind)(spot); });
    });
  }
}

/// `for (int i = first; i COMPARISON last; i = i STEP by)`, with its first test left out.
void IndexWriter::counting(int first, const Text& step, int by, const Text& comparison,
                           const Text& last, const std::function<void(const Text&)>& body) {
  const Text counter = word("mov.u32", first);
  const Text top = new_label();
  put(top);
  body(counter);
  emit("{0} {1}, {1}, {2}", step, counter, by);
  emit("@{} bra {}", test(comparison + ".s32", counter, last), top);
}

void IndexWriter::loop(const Spot& spot) {
  if (spot.counters.size() == 2) return read_record(spot);
  const auto inside = [&](std::int64_t low, std::int64_t high) {
    return [&, low, high](const Text& counter) {
      Spot inner = spot;
      inner.counters.push_back({counter, low, high});
      statements(inner);
    };
  };
  switch (below(5)) {
    case 0: {
      const Number last = operand([&] { return pick({0, 2, 5, 8}); });
      return counting(1, "shl.b32", 1, "lt", last.name, inside(1, 8));
    }
    case 1:
      return counting(pick({4, 7}), pick({"shr.s32", "shr.u32"}), 1, "gt", "0", inside(1, 7));
    case 2: {
      // A window that ends at the edge of the row.
      const Text room = word("sub.s32", spot.width.name, spot.x.name);
      return counting(-1, "add.s32", 1, "lt", word("min.s32", room, 2), inside(-1, 1));
    }
    default: {
      const int first = between(-2, 0);
      const Number last = operand([&] { return one_in(8) ? 40 : between(-1, 2); });
      return counting(first, "add.s32", between(1, 2), "le", last.name,
                      inside(first, std::max<std::int64_t>(last.high, 0)));
    }
  }
}

// A reduction, a scan or a sorting network.
void IndexWriter::exchange_in_steps() {
  const bool by_shuffles = threads() % 32 == 0 && one_in(2);
  const int last = by_shuffles ? 32 : threads();
  const Text partner_by = pick({"xor.b32", "add.s32", "sub.s32"});
  const Text direction = pick({"bfly", "down", "up"});
  const auto cell = [&](const Text& thread) {
    return "[" + word("mad.lo.s32", thread, 4, word("mov.u32", "cells")) + "]";
  };
  const auto step = [&](const Text& stride) {
    if (by_shuffles) {
      return mix(word(fmt::format("shfl.sync.{}.b32", direction), "%sum", stride,
                      direction == "up" ? 0 : 31, "0xffffffff"));
    }
    emit("st.shared.u32 {}, %sum", cell("%t"));
    emit("bar.sync 0");
    const Text partner = word(partner_by, "%t", stride);
    only_if(test("lt.u32", partner, threads()), [&] { mix(word("ld.shared.u32", cell(partner))); });
    emit("bar.sync 0");
  };
  const Text limit = operand([&] { return pick({last, last, 8}); }).name;
  switch (below(4)) {
    case 0:
      return counting(1, pick({"shl.b32", "shl.b32", "add.s32"}), between(1, 2), "lt", limit, step);
    case 1:
      return counting(last / 2, "shr.u32", 1, "gt", "0", step);
    case 2:
      return counting(last / 2, "div.s32", between(2, 3), "gt", "0", step);
    default:
      return counting(2, "shl.b32", 1, "le", "8",
                      [&](const Text& size) { counting(1, "shl.b32", 1, "lt", size, step); });
  }
}

void IndexWriter::mix(const Text& result) { emit("mad.lo.u32 %sum, %sum, 31, {}", result); }

void IndexWriter::mix_wide(const Text& result) {
  mix(word("cvt.u32.u64", result));
  mix(word("cvt.u32.u64", wide("shr.u64", result, 32)));
}

std::string IndexWriter::module() {
  Text thread = word("mov.u32", 0);
  Text block = thread;
  std::int64_t blocks = 1;
  for (const int axis : {2, 1, 0}) {
    const auto special = [&](const char* name) {
      return word("mov.u32", fmt::format("%{}.{}", name, "xyz"[axis]));
    };
    thread = word("mad.lo.u32", thread, block_[axis], special("tid"));
    const Text count = special("nctaid");
    block = word("mad.lo.u32", block, count, special("ctaid"));
    blocks *= std::ranges::max(grid_[axis]);
  }
  move(Type::kU32, "%t", thread);
  move(Type::kU32, "%sum", thread);
  move(Type::kU64, "%input", argument(64, by_launch([] { return kInputBytes / 2; }), "input"));
  const Number id{word("mad.lo.u32", block, threads(), "%t"), 0, (blocks * threads()) - 1};

  const bool is_flat = threads() == block_[0] && std::ranges::max(grid_[1]) * grid_[2][0] == 1;
  for (int count = one_in(4) ? 2 : 1; count > 0; --count) {
    removable([&] { is_flat ? on_flat_index() : on_plane(); });
    if (one_in(6)) removable([&] { exchange_in_steps(); });
  }
  store(own_place({.own = id}, 4), 0, 4, "%sum");

  std::string heading = fmt::format("// launches {} {}\n", fmt::join(block_, " "), output_bytes_);
  for (int launch = 0; launch < kLaunches; ++launch) {
    heading += fmt::format("// grid {} {} {}{}", grid_[0][launch], grid_[1][launch],
                           grid_[2][launch], arguments_[launch]);
    for (int pair = 0; pair < kSizes; pair += 2) {
      heading += fmt::format(
          " {}", (sizes_[pair + 1][launch] << 32) | (sizes_[pair][launch] & UINT32_MAX));
    }
    heading += '\n';
  }
  const std::string body = std::exchange(code_, "");
  declare_registers();
  return fmt::format(
      "{}.version 8.0\n.target sm_80\n.address_size 64\n.shared .align 4 .b8 cells[{}];\n\n"
      ".visible .entry {}({},\n    .param .align 8 .b8 sizes[{}])\n{{\n"
      "  .reg .b32 %t, %sum;\n  .reg .b64 %input;\n{}{}  ret;\n}}\n",
      heading, 4 * threads(), kKernel, fmt::join(parameters_, ", "), 4 * kSizes, code_, body);
}

}  // namespace anywarp::random
