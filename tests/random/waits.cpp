// What makes threads meet: barriers, collectives, atomics, locks and polling.
#include <algorithm>

#include "writer.h"

namespace anywarp::random {

namespace {

// Byte offsets among the atomic words. Each word only ever sees operations that commute.
constexpr int kWordsPerOperation = 4;
constexpr int kWideSum = 128;
constexpr int kTickets = 160;
constexpr int kSwapped = 176;
constexpr int kSpinLock = 192;
constexpr int kTicketLock = 208;

}  // namespace

void Writer::sync_block() { emit("{} 0", pick({"bar.sync", "barrier.sync"})); }

/// Gives a way to write one barrier at several places.
std::function<void(const Place&)> Writer::any_barrier(bool aligned) {
  const Text name = aligned ? "bar" : "barrier";
  const int number = pick({0, 0, 0, 1});
  const Text reduction = pick({"", "", "", "popc", "and", "or"});
  return [=, this](const Place& place) {
    if (reduction.empty()) return emit("{}.sync {}", name, number);
    const Text opcode = name + ".red." + reduction;
    const Text vote = condition(place, kThread);
    keep(place, kBlock,
         reduction == "popc"
             ? word(opcode + ".u32", number, vote)
             : word("selp.b32", 3, 0, op(Type::kPredicate, opcode + ".pred", number, vote)));
  };
}

void Writer::barrier(const Place& place) { any_barrier(!one_in(3))(place); }

/// Some warps hand data to others, or wait among themselves while the rest go on.
void Writer::named_barrier(const Place& place) {
  if (has_exits_ || threads() % 32 != 0 || threads() == 32) return barrier(place);
  const int split = 32 * between(1, (threads() / 32) - 1);
  const Pointer start = area(Space::kShared, threads() * 4);
  const Place inner = inside(place, kWarp);
  const bool low_produces = one_in(2);
  const int first = low_produces ? 0 : split;
  const int producers = low_produces ? split : threads() - split;
  const auto read_produced = [&] {
    const Text other = word("add.u32", index_below(place, kThread, producers).name, first);
    mix(load(element_at(start, {other}, 4), {}));
  };
  const Text number = one_in(2) ? hidden(2) : "2";
  const auto produce = [&] {
    store(element_at(start, {"%t"}, 4), {}, "%sum");
    if (one_in(2)) {
      emit("bar.sync 3, {}", producers);
      read_produced();
    }
    emit("bar.arrive {}, {}", number, threads());
    removable([&] { assign(inner); });
  };
  const auto consume = [&] {
    removable([&] { assign(inner); });
    emit("bar.sync {}, {}", number, threads());
    read_produced();
  };
  when(test(low_produces ? "lt.u32" : "ge.u32", "%t", split), produce, consume);
  sync_block();
}

std::function<void(const Place&)> Writer::any_shuffle(const Place& place) {
  const Text members = place.members;
  const int group = place.members_agree == kWarp && !one_in(4) ? 32 : tile_;
  const bool may_be_absent = place.is_ballot || has_exits_ || threads() % 32 != 0;
  const Text mode = may_be_absent ? "idx" : pick({"idx", "idx", "bfly", "up", "down"});
  const int clamp = ((32 - group) << 8) | (mode == "up" ? 0 : 31);
  return [=, this](const Place& here) {
    const Level level = one_in(2) ? kBlock : any_level();
    const Text data = value(here, any_level(), 1);
    const Text lane = index_below(here, level, group).name;
    // What is read from a lane that takes no part is undefined.
    const Text present =
        may_be_absent ? word("vote.sync.ballot.b32", test("eq.u32", "%zero", 0), members) : "";
    Text result = word("shfl.sync." + mode + ".b32", data, lane, clamp, members);
    if (may_be_absent) {
      const Text source = word("add.u32", word("and.b32", "%lane", 32 - group), lane);
      const Text bit = word("and.b32", word("shr.u32", present, source), 1);
      result = word("selp.b32", result, 7, test("ne.u32", bit, 0));
    }
    keep(here, mode == "idx" ? std::max(level, group == 32 ? kWarp : kTile) : kThread, result);
  };
}

/// Gives a way to write one collective at several places.
std::function<void(const Place&)> Writer::any_collective(const Place& place) {
  if (one_in(3)) return any_shuffle(place);
  const Text opcode =
      pick({"bar.warp.sync", "vote.sync.ballot.b32", "vote.sync.ballot.b32", "vote.sync.any.pred",
            "vote.sync.all.pred", "vote.sync.uni.pred", "match.any.sync.b32", "redux.sync.add.u32",
            "redux.sync.min.s32", "redux.sync.max.u32", "redux.sync.xor.b32"});
  return [opcode, members = place.members, level = place.members_agree, this](const Place& here) {
    if (opcode.starts_with("bar")) return emit("{} {}", opcode, members);
    const Text operand = opcode.starts_with("vote") ? condition(here, one_in(4) ? kBlock : kThread)
                                                    : value(here, any_level(), 1);
    const Text result = opcode.ends_with("pred")
                            ? word("selp.b32", 3, 0, op(Type::kPredicate, opcode, operand, members))
                            : word(opcode, operand, members);
    keep(here, opcode.starts_with("match") ? kThread : level, result);
  };
}

void Writer::collective(const Place& place) { any_collective(place)(place); }

/// A divergent branch in which each side knows its members.
void Writer::ballot_branch(const Place& place) {
  const Text predicate = condition(place, kThread);
  const Text takers = word("vote.sync.ballot.b32", predicate, place.members);
  const auto side = [&](const Text& members) {
    Place inner = inside(place, kThread);
    inner.members = members;
    inner.is_ballot = true;
    removable([&] { collective(inner); });
    statements(inner);
  };
  const std::function<void()> others = [&] { side(word("xor.b32", takers, place.members)); };
  when(predicate, [&] { side(takers); }, one_in(2) ? others : nullptr);
}

/// Threads come to one barrier or collective by different branches, or in different iterations.
void Writer::meet_apart(const Place& place) {
  const auto meet = place.level == kBlock && one_in(2) ? any_barrier(false) : any_collective(place);
  Place inner = inside(place, kThread);
  const auto around = [&] {
    if (one_in(2)) statements(inner, 1);
    meet(inner);
    if (one_in(2)) statements(inner, 1);
  };
  if (one_in(2)) return when(condition(place, kThread), around, around);
  const Text turn = index_below(place, kThread, 3).name;
  const Text counter = word("mov.u32", 0);
  inner.counters.push_back({counter, 0, 2, kThread});
  const Text top = new_label();
  put(top);
  when(test("eq.u32", counter, turn), around);
  statements(inner, 1);
  emit("add.u32 {0}, {0}, 1", counter);
  emit("@{} bra {}", test("le.u32", counter, one_in(2) ? turn : hidden(2)), top);
}

Pointer Writer::atomic_words(int offset) {
  if (one_in(2)) return {".global", wide("add.u64", "%output", offset)};
  shared_bytes_ = std::max(shared_bytes_, kAtomicBytes);
  const Pointer words{".shared", wide("add.u64", wide("mov.u64", "arena"), offset)};
  return one_in(4) ? generic(words) : words;
}

void Writer::atomic(const Place& place) {
  constexpr std::array kOperations{"add.u32", "min.s32", "max.u32", "or.b32",
                                   "xor.b32", "inc.u32", "add.f32"};
  const Text data = value(place, any_level(), 1);
  const auto some_word = [&](int offset, int size) {
    const Pointer words = atomic_words(offset);
    return element_at(words, {index_below(place, any_level(), kWordsPerOperation).name}, size);
  };
  const auto reduce = [&](const Pointer& to, const Text& operation, const Text& operand) {
    emit("red{}.{} [{}], {}", to.space, operation, to.address, operand);
  };
  switch (below(7)) {
    case 0:
      return reduce(some_word(kWideSum, 8), "add.u64", wide("cvt.s64.s32", data));
    case 1: {  // Who gets which ticket is open, but the set of tickets is not.
      const Pointer words = atomic_words(kTickets);
      const Text ticket = word("atom" + words.space + ".add.u32", "[" + words.address + "]", 3);
      return reduce({words.space, words.address + "+4"}, "add.u32",
                    word("mul.lo.u32", ticket, ticket));
    }
    case 2: {
      const Pointer own = own_element(any_space(), 4);
      const Text operation = pick({".add.u32", ".exch.b32", ".max.s32", ".dec.u32"});
      return mix(word("atom" + own.space + operation, "[" + own.address + "]", data));
    }
    case 3: {
      const Pointer target = some_word(kSwapped, 4);
      const Text seen = word("mov.u32", 0);
      const Text top = new_label();
      put(top);
      const Text assumed = word("mov.u32", seen);
      emit("atom{}.cas.b32 {}, [{}], {}, {}", target.space, seen, target.address, assumed,
           word("add.u32", assumed, data));
      return emit("@{} bra {}", test("ne.u32", seen, assumed), top);
    }
    default:
      break;
  }
  const int which = below(kOperations.size());
  const Text operation = kOperations[which];
  Text operand = operation == "inc.u32" ? "1000" : data;
  // Sums of small whole numbers are exact.
  if (operation == "add.f32") operand = op(Type::kF32, "cvt.rn.f32.u32", word("and.b32", data, 1));
  reduce(some_word(which * kWordsPerOperation * 4, 4), operation, operand);
}

void Writer::lock(const Place& place) {
  const int style = below(3);
  const Pointer words = atomic_words(style == 0 ? kTicketLock : kSpinLock);
  const Text scope = (words.space == ".global" ? ".gpu" : ".cta") + words.space;
  const Text data = value(place, any_level(), 0);
  const auto at = [&](int offset) { return fmt::format("[{}+{}]", words.address, offset); };
  const auto critical = [&] {
    const Text old = word("ld" + words.space + ".u32", at(8));
    emit("st{}.u32 {}, {}", words.space, at(8), word("add.u32", old, data));
  };
  const auto try_lock = [&] {
    return test("eq.u32", word("atom.acquire" + scope + ".cas.b32", at(0), 0, 1), 0);
  };
  const Text top = new_label();
  // With every thread in the queue, a ticket lock takes quadratic time.
  when(test("eq.u32", word("rem.u32", "%t", 1 + (threads() / 24)), 0), [&] {
    if (style == 0) {
      const Text ticket = word("atom.relaxed" + scope + ".add.u32", at(0), 1);
      put(top);
      emit("@{} bra {}", test("ne.u32", word("ld.acquire" + scope + ".u32", at(4)), ticket), top);
      critical();
      emit("red.release{}.add.u32 {}, 1", scope, at(4));
      return;
    }
    const Text done = op(Type::kPredicate, "mov.pred", 0);
    const auto finish = [&] {
      critical();
      emit("st.release{}.u32 {}, 0", scope, at(0));
      emit("mov.pred {}, 1", done);
    };
    put(top);
    if (style == 1) {
      emit("@!{} bra {}", try_lock(), top);
      return finish();
    }
    when(try_lock(), finish);
    if (one_in(2)) emit("nanosleep.u32 20");
    emit("@!{} bra {}", done, top);
  });
}

/// Each thread polls for the result of another, which may be a later lane of its own warp.
void Writer::relay(const Place& place) {
  if (has_exits_) return barrier(place);
  code_ += fmt::format("{}\n", kCpuOnlyMark);
  const Pointer start = area(any_space(), threads() * 4);
  const Text rank = one_in(2) ? "%t" : word("sub.u32", threads() - 1, "%t");
  const Pointer own = element_at(start, {rank}, 4);
  const bool is_volatile = one_in(2);
  const bool may_repeat = place.depth != 0 || one_in(4);
  if (may_repeat) {
    store(own, {}, "0");
    sync_block();
  }
  const Text received = word("mov.u32", 1);
  when(test("ne.u32", rank, 0), [&] {
    const Text source = threads() <= 64 && one_in(2) ? word("sub.u32", rank, 1)
                                                     : word("div.u32", rank, between(2, 40));
    const Pointer other = element_at(start, {source}, 4);
    const Text top = new_label();
    put(top);
    emit("ld{}{}.u32 {}, [{}]", is_volatile ? ".volatile" : ".acquire.cta", other.space, received,
         other.address);
    emit("@{} bra {}", test("eq.u32", received, 0), top);
  });
  mix(received);
  removable([&] { assign(place); });
  emit("st{}{}.u32 [{}], {}", is_volatile ? ".volatile" : ".release.cta", own.space, own.address,
       word("or.b32", "%sum", 1));
  if (one_in(3)) removable([&] { collective(place); });
  if (may_repeat) sync_block();
}

}  // namespace anywarp::random
