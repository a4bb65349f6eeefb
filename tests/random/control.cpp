// Branches, loops, jumps and calls.
#include <algorithm>

#include "writer.h"

namespace anywarp::random {

Level Writer::any_level() { return one_in(6) ? kThread : pick(levels_); }

/// The place that a condition of the given level leads to.
Place Writer::inside(const Place& place, Level level) {
  Place inner = place;
  ++inner.depth;
  inner.level = std::max(place.level, level);
  std::erase_if(inner.escapes, [&](const Escape& escape) { return escape.level < level; });
  if (level == kThread) {
    inner.members.clear();
  } else if (level > place.members_agree && !place.members.empty()) {
    inner.members = word("and.b32", "%tile", place.members);
    inner.members_agree = kTile;
  }
  return inner;
}

void Writer::when(const Text& predicate, const std::function<void()>& then,
                  const std::function<void()>& otherwise) {
  const Text skip = new_label();
  emit("@!{} bra {}", predicate, skip);
  then();
  if (!otherwise) return put(skip);
  const Text end = new_label();
  emit("bra {}", end);
  put(skip);
  otherwise();
  put(end);
}

void Writer::sometimes(const Place& place, const std::function<void()>& write) {
  if (one_in(2)) return write();
  when(condition(place, one_in(2) ? kThread : any_level()), write);
}

void Writer::branch(const Place& place) {
  const Level level = any_level();
  const Text predicate = condition(place, level);
  const Place inner = inside(place, level);
  const std::function<void()> arm = [&] { statements(inner); };
  when(predicate, arm, one_in(2) ? arm : nullptr);
}

void Writer::loop(const Place& place) {
  loop_at(place, any_level(), [&](const Place& inner) { statements(inner, 4); });
}

void Writer::barrier_loop(const Place& place) {
  loop_at(place, kBlock, [&](const Place& inner) {
    const auto work = [&] {
      if (one_in(2)) removable([&] { carry(inner); });
      if (one_in(2)) statements(inner, 2);
    };
    work();
    removable([&] { sync_block(); });
    work();
  });
}

void Writer::loop_at(const Place& place, Level level,
                     const std::function<void(const Place&)>& body) {
  constexpr int kMaxTrips = 4;
  // Where the trip count is more uniform than the loop, its jumps make the difference.
  const Text trips = one_in(4) ? word("mov.u32", between(2, kMaxTrips))
                               : index_below(place, one_in(3) ? kBlock : level, kMaxTrips + 1).name;
  const Index first = one_in(2) ? Index{"0"} : index(place, one_in(2) ? kBlock : level, 1);
  const int step = pick({1, 1, 1, 2, 16, 32, -1, -3});
  const Text counter = word("mov.u32", first.name);
  const Text limit = word("mad.lo.s32", trips, step, counter);
  const Text top = new_label();
  const Text next = new_label();
  const Text end = new_label();
  Place inner = inside(place, level);
  inner.escapes.insert(inner.escapes.end(), {{next, level}, {end, level}});
  inner.counters.push_back({counter, first.low + std::min(0, step * kMaxTrips),
                            first.high + std::max(0, step * kMaxTrips), level});
  const auto goes_on = [&] { return test(step > 0 ? "lt.s32" : "gt.s32", counter, limit); };
  const bool tests_first = one_in(2);
  put(top);
  if (tests_first) emit("@!{} bra {}", goes_on(), end);
  body(inner);
  put(next);
  emit("add.s32 {0}, {0}, {1}", counter, step);
  emit("{}bra {}", tests_first ? "" : "@" + goes_on() + " ", top);
  put(end);
  if (one_in(2)) removable([&] { keep(place, level, counter); });
}

/// Blocks that jump to each other at will, mostly as an irreducible loop, until the fuel is spent.
void Writer::tangle(const Place& place) {
  const Level level = any_level();
  const int steps = between(2, 6);
  const Text fuel = hidden(steps);
  const Text end = new_label();
  std::vector<Text> labels(between(2, 3));
  for (Text& label : labels) label = new_label();
  Place inner = inside(place, level);
  for (const Text& label : labels) inner.escapes.push_back({label, level});
  inner.counters.push_back({fuel, 0, steps, level});
  emit("@{} bra {}", condition(place, level), labels.back());
  for (const Text& label : labels) {
    put(label);
    emit("@{} bra {}", test("eq.u32", fuel, 0), end);
    emit("sub.u32 {0}, {0}, 1", fuel);
    statements(inner, 2);
    removable([&] {
      const Text predicate = condition(inner, std::min(level, any_level()));
      emit("@{} bra {}", predicate, pick(labels));
    });
  }
  if (one_in(2)) emit("bra {}", labels.front());
  put(end);
  removable([&] { keep(place, level, fuel); });
}

void Writer::select_case(const Place& place) {
  const Level level = any_level();
  std::vector<Text> labels(between(2, 4));
  for (Text& label : labels) label = new_label();
  const int cases = static_cast<int>(labels.size());
  const Text selector = index_below(place, level, cases + 1).name;
  const Text end = new_label();
  Place inner = inside(place, level);
  inner.escapes.push_back({end, level});
  if (one_in(2)) {
    const Text table = new_label();
    Text targets;
    for (const Text& label : labels) targets += label + ", ";
    emit("{}: .branchtargets {}{}", table, targets, end);
    emit("brx.idx {}, {}", selector, table);
  } else {
    for (int number = 0; number < cases; ++number)
      emit("@{} bra {}", test("eq.u32", selector, number), labels[number]);
    emit("bra {}", end);
  }
  for (const Text& label : labels) {
    put(label);
    statements(inner, 1);
    if (!one_in(3)) emit("bra {}", end);
  }
  put(end);
}

void Writer::escape(const Place& place) {
  const Escape target = pick(place.escapes);
  when(condition(place, one_in(3) ? kBlock : target.level), [&] {
    if (one_in(2)) removable([&] { assign(inside(place, target.level)); });
    emit("bra {}", target.label);
  });
}

void Writer::exit_thread(const Place& place) {
  const Text first = condition(place, any_level());
  when(one_in(2) ? first : op(Type::kPredicate, "and.pred", first, condition(place, any_level())),
       [&] {
         Place leaving = inside(place, kThread);
         leaving.escapes.clear();
         if (one_in(2)) statements(leaving, 2);
         if (!one_in(3)) write_result();
         emit("{}", function_ < 0 && one_in(2) ? "ret" : "exit");
       });
}

void Writer::emit_call(const Text& callee, const Text& depth, const Text& argument,
                       const Text& pointer) {
  code_ += "  {\n";
  const std::array<std::pair<int, Text>, 6> arguments{
      {{64, "%input"}, {64, "%output"}, {32, "%zero"}, {32, depth}, {32, argument}, {64, pointer}}};
  Text types;
  for (int number = 0; const auto& [bits, operand] : arguments) {
    emit(".param .b{0} a{1}; st.param.b{0} [a{1}], {2}", bits, number++, operand);
    types += fmt::format("{}.param .b{} _", types.empty() ? "" : ", ", bits);
  }
  emit(".param .b32 back");
  Text prototype;
  if (callee.starts_with('%')) {
    prototype = new_label();
    emit("{}: .callprototype (.param .b32 _) _ ({})", prototype, types);
  }
  emit("call (back), {}, (a0, a1, a2, a3, a4, a5){}{}", callee, prototype.empty() ? "" : ", ",
       prototype);
  mix(word("ld.param.b32", "[back]"));
  code_ += "  }\n";
}

void Writer::call(const Place& place) {
  std::vector<int> callable;
  for (int number = 0; number < std::ssize(functions_); ++number) {
    if (functions_[number] >= place.level && (recursive_ || number > function_))
      callable.push_back(number);
  }
  if (callable.empty()) return observe(place);
  const int first = pick(callable);
  const int second = pick(callable);
  const Level level = std::min(functions_[first], functions_[second]);
  Text callee = fmt::format("f{}", first);
  if (first != second && one_in(2)) {
    const Text predicate = condition(place, level);
    callee = wide("selp.b64", wide("mov.u64", callee), wide("mov.u64", fmt::format("f{}", second)),
                  predicate);
  }
  const Text argument = value(place, any_level(), 1);
  const Text pointer = private_pointer(place);
  if (function_ >= 0) {
    when(test("ne.u32", "%depth", 0),
         [&] { emit_call(callee, word("sub.u32", "%depth", 1), argument, pointer); });
  } else {
    const Text depth = index_below(place, level, 3).name;
    emit_call(callee, depth, argument, pointer);
    // A function that has many callers is not inlined, unless it may wait.
    const bool may_wait = has_exits_ || std::ranges::any_of(kinds_, [](const Kind& kind) {
                            return kind.write == &Writer::lock || kind.write == &Writer::atomic;
                          });
    const bool repeats = level == kThread && place.depth == 0 && !recursive_ && !may_wait;
    for (int count = repeats && !one_in(3) ? 40 : 0; count > 0; --count)
      removable([&] { emit_call(callee, depth, "%sum", pointer); });
  }
  removable([&] { mix(load({"", pointer}, {})); });
}

}  // namespace anywarp::random
