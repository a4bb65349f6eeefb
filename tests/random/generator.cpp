// The frame of a module: its launch, its functions, and the choice of statements.
#include <algorithm>

#include "index_writer.h"
#include "writer.h"

namespace anywarp::random {

namespace {

constexpr unsigned kMaxDepth = 4;

std::string function_head(int number) {
  return fmt::format(
      ".func (.param .b32 result) f{}(.param .b64 input, .param .b64 output, .param .b32 zero,\n"
      "    .param .b32 depth, .param .b32 argument, .param .b64 pointer)",
      number);
}

}  // namespace

Writer::Writer(std::uint64_t seed) : Scribe(seed), is_tiled_(seed >= kFirstTiledSeed) {
  choose_block();
  has_exits_ = one_in(3);
  if (one_in(4)) {
    functions_.resize(between(1, 2));
    for (Level& level : functions_) level = pick({kBlock, kWarp, kTile, kThread, kThread});
    recursive_ = one_in(2);
  }
  for (int count = 0; count < 4; ++count)
    levels_.push_back(pick({kBlock, kBlock, kWarp, kTile, kThread, kThread}));
  choose_kinds();
}

void Writer::choose_block() {
  blocks_ = between(1, 3);
  tile_ = pick({2, 4, 8, 16});
  switch (below(6)) {
    case 0:
    case 1:
      block_ = {pick({32, 64, 64, 96, 128, 256}), 1, 1};
      break;
    case 2:
      block_ = {one_in(12) ? pick({1, 1000, 1024}) : between(2, 140), 1, 1};
      break;
    case 3:
      block_ = {pick({2, 4, 8, 16, 16, 32, 64}), pick({2, 3, 4, 8}), 1};
      break;
    case 4:
      block_ = {pick({1, 3, 5, 7, 12, 17, 24, 33, 48}), between(2, 8), 1};
      break;
    default:
      block_ = {pick({1, 2, 3, 4, 8, 16}), between(1, 4), between(2, 4)};
  }
}

// A kernel draws on few kinds, so that each of them comes several times and they meet.
void Writer::choose_kinds() {
  kinds_ = {{&Writer::assign, 5},
            {&Writer::observe, 2},
            {.write = &Writer::branch, .weight = 3, .nests = true},
            {.write = &Writer::loop, .weight = 3, .nests = true},
            {&Writer::escape, 3}};
  if (has_exits_) kinds_.push_back({&Writer::exit_thread, 2});
  if (!functions_.empty()) kinds_.push_back({&Writer::call, 4});
  const std::vector<Kind> optional{
      {.write = &Writer::tangle, .weight = 2, .nests = true},
      {.write = &Writer::select_case, .weight = 2, .nests = true},
      {.write = &Writer::stride_loop, .weight = 2, .nests = true},
      {&Writer::divide, 2},
      {&Writer::read_input, 4},
      {&Writer::read_input, 4},
      {&Writer::read_wrapping, 3},
      {&Writer::write_own, 4},
      {&Writer::use_local, 4},
      {&Writer::use_generic, 2},
      {&Writer::atomic, 3},
      {&Writer::lock, 2},
      {&Writer::barrier, 6, kBlock},
      {&Writer::barrier, 6, kBlock},
      {&Writer::named_barrier, 3, kBlock},
      {&Writer::relay, 2, kBlock},
      {&Writer::exchange, 4, kThread, true},
      {&Writer::collective, 6, kThread, true},
      {&Writer::collective, 6, kThread, true},
      {&Writer::ballot_branch, 3, kThread, true, true},
      {&Writer::meet_apart, 3, kThread, true, true},
  };
  for (int count = is_tiled_ ? below(3) : between(2, 5); count > 0; --count)
    kinds_.push_back(pick(optional));
  if (!is_tiled_) return;
  kinds_.insert(kinds_.end(), {{&Writer::barrier_loop, 16, kBlock, false, true},
                               {&Writer::plain_barrier, 3, kBlock},
                               {&Writer::carry, 6},
                               {&Writer::stride_loop, 1, kThread, false, true}});
}

void Writer::copy(const Variable& to, const Text& from) { move(to.type, to.name, from); }

void Writer::statements(const Place& place, int most) {
  std::vector<Statement> choices;
  for (const Kind& kind : kinds_) {
    if (place.level > kind.level || (kind.needs_members && place.members.empty())) continue;
    if (kind.nests && (place.depth >= kMaxDepth || budget_ < 2)) continue;
    if (kind.write == &Writer::escape && place.escapes.empty()) continue;
    choices.insert(choices.end(), kind.weight, kind.write);
  }
  for (int count = between(1, most); count > 0 && budget_ > 0; --count) {
    --budget_;
    removable([&] { (this->*pick(choices))(place); });
  }
  // Once the budget is spent, the way that a thread takes must still show.
  if (budget_ <= 0 && one_in(2)) removable([&] { mix(fmt::to_string(between(1, 99))); });
}

void Writer::start_function(Level level) {
  code_.clear();
  registers_ = {};
  variables_.clear();
  uses_local_ = false;
  local_grain_ = pick({4, 4, 8, 16});
  const Place start;
  for (int count = between(2, 5); count > 0; --count) {
    const Type type = one_in(2) ? Type::kU32 : static_cast<Type>(below(6));
    const Variable variable{fresh(type), type, std::max(level, any_level())};
    copy(variable, type >= Type::kF32 ? "1.0" : "1");
    if (!one_in(4))
      removable([&] { update(variable, value(start, one_in(2) ? kBlock : variable.level, 1)); });
    variables_.push_back(variable);
  }
}

std::string Writer::finish_function(const Text& head) {
  const std::string body = std::exchange(code_, head + "\n{\n");
  declare_registers();
  emit(".reg .b32 %x, %y, %z, %t, %block, %lane, %tile, %zero, %sum, %depth");
  emit(".reg .b64 %input, %output, %pointer");
  if (uses_local_) emit(".local .align 16 .b8 own[32]");
  for (const char* name : {"input", "output"}) emit("ld.param.u64 %{0}, [{0}]", name);
  emit("ld.param.u32 %zero, [zero]");
  for (const char axis : {'x', 'y', 'z'}) emit("mov.u32 %{0}, %tid.{0}", axis);
  emit("mov.u32 %block, %ctaid.x");
  emit("mad.lo.u32 %t, %z, {}, %y", block_[1]);
  emit("mad.lo.u32 %t, %t, {}, %x", block_[0]);
  emit("mov.u32 %lane, %laneid");
  emit("and.b32 %tile, %lane, {}", 32 - tile_);
  emit("shl.b32 %tile, {}, %tile", (1 << tile_) - 1);
  emit("mov.u32 %sum, 1");
  for (int offset = 0; uses_local_ && offset < 32; offset += 4)
    emit("st.local.u32 [own+{}], {}", offset, offset % 8 == 0 ? "%t" : "%block");
  return code_ + body + "  ret;\n}\n\n";
}

void Writer::fold_variables() {
  for (const Variable& variable : variables_) removable([&] { mix(read(variable)); });
}

std::string Writer::device_function(int number) {
  function_ = number;
  const Level level = functions_[number];
  start_function(level);
  emit("ld.param.u32 %depth, [depth]");
  emit("ld.param.u32 %sum, [argument]");
  emit("ld.param.u64 %pointer, [pointer]");
  Place place = inside(Place{}, level);
  const Text end = new_label();
  place.escapes.push_back({end, level});
  place.depth = 2;
  budget_ = between(1, 4);
  statements(place);
  if (recursive_) removable([&] { call(place); });
  if (one_in(2)) removable([&] { store({"", "%pointer"}, {}, "%sum"); });
  statements(place);
  put(end);
  fold_variables();
  emit("st.param.b32 [result], %sum");
  return finish_function(function_head(number));
}

void Writer::write_result() {
  const Text thread = word("mad.lo.u32", "%block", threads(), "%t");
  emit("st.global.u32 [{}+{}], %sum", wide("mad.wide.u32", thread, 4, "%output"), kAtomicBytes);
}

std::string Writer::kernel() {
  function_ = -1;
  start_function(kBlock);
  budget_ = functions_.empty() ? between(4, one_in(16) ? 40 : 14) : between(2, 6);
  while (budget_ > 0) statements({});
  if (!functions_.empty()) removable([&] { call({}); });
  if (shared_bytes_ != 0) {
    removable([&] {
      sync_block();
      const Text offset = word("shl.b32", word("rem.u32", "%t", kAtomicBytes / 4), 2);
      mix(load({".shared", word("add.u32", word("mov.u32", "arena"), offset)}, {}));
    });
  }
  fold_variables();
  write_result();
  const std::string body = std::exchange(code_, "");
  if (shared_bytes_ != 0) clear_shared();
  code_ += body;
  return finish_function(fmt::format(
      ".visible .entry {}(.param .b64 input, .param .b64 output, .param .b32 zero)\n.maxntid {}",
      kKernel, threads()));
}

std::string Writer::module() {
  output_bytes_ += (blocks_ * threads() * 4 + 15) / 16 * 16;
  std::string functions;
  const int count = static_cast<int>(functions_.size());
  for (int number = 0; number < count; ++number) functions += function_head(number) + ";\n";
  for (int number = 0; number < count; ++number) functions += device_function(number);
  functions += kernel();
  return fmt::format(
      "// launch {} {} {} {} {}\n.version 8.0\n.target sm_80\n.address_size 64\n"
      ".shared .align 16 .b8 arena[{}];\n\n{}",
      blocks_, block_[0], block_[1], block_[2], output_bytes_, std::max(shared_bytes_, 16),
      functions);
}

std::string generate(std::uint64_t seed) {
  return seed >= kFirstIndexSeed ? IndexWriter(seed).module() : Writer(seed).module();
}

}  // namespace anywarp::random
