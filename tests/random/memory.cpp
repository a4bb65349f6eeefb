// Loads and stores in every state space, free of races by the way their indices are made.
#include <algorithm>
#include <bit>

#include "writer.h"

namespace anywarp::random {

namespace {

constexpr int kMaxSharedBytes = 32 << 10;
constexpr int kLocalBytes = 32;

bool is_narrow(const Pointer& pointer) {
  return pointer.address.starts_with("%r") && !pointer.address.starts_with("%rd");
}

Text vector_suffix(Element element) {
  return element.count == 1 ? "" : fmt::format(".v{}", element.count);
}

Text operand_list(const std::vector<Text>& names) {
  Text list;
  for (const Text& name : names) list += (list.empty() ? "" : ", ") + name;
  return names.size() == 1 ? list : "{" + list + "}";
}

}  // namespace

Element Writer::any_element() {
  const int bytes = pick({1, 2, 4, 4, 4, 8});
  return {bytes, std::min(pick({1, 1, 1, 1, 2, 4}), 16 / bytes)};
}

/// Zeros that only this block uses, and only at this place. If shared memory is full, it is global.
Pointer Writer::area(Space space, int bytes) {
  bytes = (bytes + 15) / 16 * 16;
  if (space == Space::kShared && shared_bytes_ + bytes <= kMaxSharedBytes) {
    const int start = std::max(shared_bytes_, kAtomicBytes);
    shared_bytes_ = start + bytes;
    if (one_in(2)) return {".shared", word("add.u32", word("mov.u32", "arena"), start)};
    return {".shared", wide("add.u64", wide("mov.u64", "arena"), start)};
  }
  const int start = std::exchange(output_bytes_, output_bytes_ + (bytes * blocks_));
  return {".global", wide("mad.wide.u32", "%block", bytes, wide("add.u64", "%output", start))};
}

Pointer Writer::generic(const Pointer& pointer) {
  if (pointer.space.empty()) return pointer;
  const Text address = is_narrow(pointer) ? wide("cvt.u64.u32", pointer.address) : pointer.address;
  return {"", wide("cvta" + pointer.space + ".u64", address)};
}

/// The lowest value of the index stands for the element at `start`.
Pointer Writer::element_at(const Pointer& start, const Index& index, int size) {
  Pointer pointer = one_in(5) ? generic(start) : start;
  const Text type = index.low < 0 || one_in(2) ? "s32" : "u32";
  if (is_narrow(pointer)) {
    pointer.address = word("mad.lo.s32", index.name, size, pointer.address);
    pointer.address = word("sub.s32", pointer.address, index.low * size);
    return pointer;
  }
  const Text offset = one_in(3) ? wide("cvt.s64." + type, word("mul.lo.s32", index.name, size))
                                : wide("mul.wide." + type, index.name, size);
  pointer.address = wide("sub.s64", wide("add.s64", pointer.address, offset), index.low * size);
  return pointer;
}

/// An index that differs between any two threads of a block, and is the same each time.
Index Writer::own_index() {
  const auto [nx, ny, nz] = block_;
  Index own{"%t", 0, threads() - 1};
  if (ny * nz > 1 && one_in(2)) {
    const Text row = word("mad.lo.u32", "%z", ny, "%y");
    const int pitch = nx + pick({0, 1, 3, nx});
    own = one_in(4) ? Index{word("mad.lo.u32", "%x", ny * nz, row), 0, threads() - 1}
                    : Index{word("mad.lo.u32", row,
                                 one_in(2) ? hidden(pitch) : fmt::to_string(pitch), "%x"),
                            0, (pitch * ny * nz) - 1};
  }
  for (int steps = below(3); steps > 0 && own.high < 2048; --steps) {
    const int number = pick({1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 32});
    switch (below(6)) {
      case 0:
        own.name = word("sub.u32", own.high, own.name);
        break;
      case 1:
        own = {word("xor.b32", own.name, number), 0, own.high | 63};
        break;
      case 2: {
        const int stride = between(2, 4);
        own = {word("mul.lo.u32", own.name, stride), 0, own.high * stride};
        break;
      }
      case 3:
        own.name = word("rem.u32", word("add.u32", own.name, number), own.high + 1);
        break;
      case 4: {
        const Text row = word("div.u32", own.name, number);
        own = {word("mad.lo.u32", row, number + 1, word("rem.u32", own.name, number)), 0,
               ((own.high / number) + 1) * (number + 1)};
        break;
      }
      default:
        own = {word("add.u32", own.name, hidden(number)), 0, own.high + number};
    }
  }
  if (one_in(6)) return {word("sub.s32", hidden(9), own.name), 9 - own.high, 9};
  return own;
}

Pointer Writer::own_element(Space space, int size) {
  const Index own = own_index();
  return element_at(area(space, (own.high - own.low + 1) * size), own, size);
}

Pointer Writer::local_element(const Place& place, int size) {
  uses_local_ = true;
  const Index index = index_below(place, any_level(), kLocalBytes / size);
  return {".local", wide("mad.wide.u32", index.name, size, wide("mov.u64", "own"))};
}

/// The generic address of a word that no other thread uses.
Text Writer::private_pointer(const Place& place) {
  if (function_ >= 0 && one_in(3)) return "%pointer";
  return generic(one_in(2) ? local_element(place, 4) : own_element(any_space(), 4)).address;
}

Text Writer::load(const Pointer& pointer, Element element) {
  std::vector<Text> parts(element.count);
  for (Text& part : parts) part = fresh(element.bytes == 8 ? Type::kU64 : Type::kU32);
  emit("ld{}{}.{}{} {}, [{}]", pointer.space, vector_suffix(element), pick({'u', 's'}),
       element.bytes * 8, operand_list(parts), pointer.address);
  Text result;
  for (const Text& part : parts) {
    const Text bits = element.bytes == 8 ? fold(part) : part;
    result = result.empty() ? bits : word("mad.lo.u32", result, 33, bits);
  }
  return result;
}

void Writer::store(const Pointer& pointer, Element element, const Text& data) {
  std::vector<Text> parts(element.count);
  for (int number = 0; Text& part : parts) {
    part = word("add.u32", data, number++);
    if (element.bytes == 8) part = wide("mul.wide.s32", part, 0x12345677);
  }
  emit("st{}{}.u{} [{}], {}", pointer.space, vector_suffix(element), element.bytes * 8,
       pointer.address, operand_list(parts));
}

void Writer::clear_shared() {
  const Text offset = word("shl.b32", "%t", 2);
  const Text top = new_label();
  put(top);
  when(test("lt.u32", offset, shared_bytes_), [&] {
    emit("st.shared.u32 [{}], 0", word("add.u32", word("mov.u32", "arena"), offset));
    emit("add.u32 {0}, {0}, {1}", offset, threads() * 4);
    emit("bra {}", top);
  });
  sync_block();
}

void Writer::read_input(const Place& place) {
  const Level level = one_in(2) ? kThread : any_level();
  const Element element = any_element();
  Index any = index(place, level, between(1, 3));
  if (any.high - any.low >= 1 << 15) any = {word("and.b32", any.name, 0x7fff), 0, 0x7fff};
  Pointer pointer = element_at({".global", "%input"}, any, element.size());
  if (one_in(3)) {
    const Index row = index_below(place, one_in(2) ? kBlock : level, 256);
    pointer = element_at(pointer, row, element.size() * pick({1, 16, 17, 64}));
  }
  if (!pointer.space.empty() && one_in(3)) pointer.space += ".nc";
  if (one_in(2)) return keep(place, level, load(pointer, element));
  when(condition(place, kThread), [&] { mix(load(pointer, element)); });
}

/// The index overflows between two lanes. With 32 bits, the lanes on one side of that stay idle,
/// and their addresses are gigabytes away.
void Writer::read_wrapping(const Place& place) {
  const Element element = any_element();
  const bool is_signed = one_in(2);
  const int bits = pick({16, 32, 32});
  const std::int64_t period = std::int64_t{1} << bits;
  const std::int64_t lowest = is_signed ? -period / 2 : 0;
  const Index any = index(place, kThread, 1);
  const Text sum = word("add.u32", any.name, hidden(lowest - between(any.low, any.high)));
  Text extended;
  if (bits == 32) {
    extended = wide(is_signed ? "cvt.s64.s32" : "cvt.u64.u32", sum);
  } else if (!is_signed && one_in(2)) {
    extended = wide("cvt.u64.u32", word("and.b32", sum, pick({0xffff, 0xfffe})));
  } else {
    extended = wide(is_signed ? "cvt.s64.s16" : "cvt.u64.u16", op(Type::kU16, "cvt.u16.u32", sum));
  }
  constexpr int kElements = 1 << 16;
  const std::int64_t first = one_in(2) ? lowest : lowest + period - kElements;
  const Text start = wide("sub.s64", "%input", first * element.size());
  const Pointer pointer{".global", wide("mad.lo.s64", extended, element.size(), start)};
  when(test("lt.u32", bits == 32 ? word("sub.u32", sum, first) : "%zero", kElements),
       [&] { mix(load(pointer, element)); });
}

void Writer::write_own(const Place& place) {
  const Element element = any_element();
  const Pointer pointer = own_element(any_space(), element.size());
  const Text data = value(place, any_level(), 1);
  sometimes(place, [&] {
    store(pointer, element, one_in(2) ? data : word("add.u32", data, load(pointer, element)));
  });
  if (pointer.space != ".global" || one_in(2)) mix(load(pointer, element));
}

void Writer::use_local(const Place& place) {
  const auto any_that_fits = [&] {
    const Element element = any_element();
    return element.size() <= local_grain_ ? element : Element{};
  };
  const Element stored = any_that_fits();
  const Element loaded = any_that_fits();
  removable([&] {
    const Text data = value(place, any_level(), 1);
    store(local_element(place, stored.size()), stored, data);
  });
  keep(place, kThread, load(local_element(place, loaded.size()), loaded));
}

/// Lanes point into different state spaces, or nowhere.
void Writer::use_generic(const Place& place) {
  const Text first = private_pointer(place);
  const Text second = one_in(3) ? "0" : private_pointer(place);
  const Pointer either{"", wide("selp.b64", first, second, condition(place, any_level()))};
  when(test("ne.u64", either.address, 0), [&] {
    mix(load(either, {}));
    store(either, {}, value(place, any_level(), 0));
  });
  mix(load({"", first}, {}));
}

/// Threads write, wait, and read what others have written.
void Writer::exchange(const Place& place) {
  if (place.is_ballot) return collective(place);
  const Element element = any_element();
  const bool by_block = place.level == kBlock && !one_in(4);
  const auto wait = [&] { by_block ? sync_block() : emit("bar.warp.sync {}", place.members); };
  const Index own = by_block ? own_index() : Index{"%t", 0, (threads() - 1) | 31};
  const int elements = own.high - own.low + 1;
  const Pointer start =
      area(one_in(4) ? Space::kGlobal : Space::kShared, elements * element.size());
  const Text data = value(place, kThread, 1);
  const bool waits_first = one_in(2);
  if (waits_first) wait();
  sometimes(place, [&] { store(element_at(start, own, element.size()), element, data); });
  wait();
  const Level level = by_block ? any_level() : kThread;
  const int group = place.members_agree == kWarp ? 32 : tile_;
  const Text other = by_block ? index_below(place, level, elements).name
                              : word("xor.b32", "%t", between(1, group - 1));
  keep(place, level, load(element_at(start, {other}, element.size()), element));
  if (!waits_first) wait();
}

void Writer::stride_loop(const Place& place) {
  const Element element = any_element();
  const int count = between(1, 4 * threads());
  const Pointer start = area(Space::kGlobal, count * element.size());
  const Index counter{word("mov.u32", "%t"), 0, count - 1};
  const Text limit = hidden(count);
  const Text step = one_in(2) ? hidden(threads()) : fmt::to_string(threads());
  const Text top = new_label();
  const Text end = new_label();
  Place inner = inside(place, kThread);
  inner.escapes.push_back({end, kThread});
  inner.counters.push_back(counter);
  const auto source = [&] { return element_at({".global", "%input"}, counter, element.size()); };
  const bool walks = one_in(3);
  const Pointer cursor = walks ? source() : Pointer{};
  put(top);
  emit("@{} bra {}", test("ge.s32", counter.name, limit), end);
  const Text data = load(walks ? cursor : source(), element);
  if (walks) emit("mad.wide.u32 {0}, {1}, {2}, {0}", cursor.address, step, element.size());
  if (one_in(2)) statements(inner, 2);
  store(element_at(start, counter, element.size()), element,
        word("add.u32", data, value(inner, any_level(), 0)));
  emit("add.s32 {0}, {0}, {1}", counter.name, step);
  emit("bra {}", top);
  put(end);
  if (one_in(2)) mix(counter.name);
}

}  // namespace anywarp::random
