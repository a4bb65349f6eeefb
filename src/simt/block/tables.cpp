#include "simt/block/tables.h"

#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

constexpr unsigned kFlagsPerWord = 64;
/// Each wait would have code for each of these words, which grows with the square of the waits.
constexpr unsigned kMostWordsInRegisters = 3;

std::uint64_t flag_bit(unsigned table) { return std::uint64_t{1} << table % kFlagsPerWord; }

template <class T>
void append_bytes(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// The outermost line, as the innermost is likely to be in a header. Inlined code without a name
/// comes from our own marks, which leave headers out.
std::string place_of(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc();
  if (location == nullptr) return "unknown line";
  while (location->getInlinedAt() != nullptr && location->getInlinedAt()->getLine() != 0 &&
         !location->getScope()->getSubprogram()->getName().empty())
    location = location->getInlinedAt();
  return fmt::format("{}:{}", location->getFilename().str(), location->getLine());
}

}  // namespace

Tables::Tables(Gang& gang, ArrayRef<Node> regions, Arena& state)
    : gang_(gang), builder_(gang.builder()) {
  unsigned count = 0;
  for (const bool implied : {false, true}) {
    stored_tables_ = count;
    for (const Node region : drop_begin(regions)) {
      if (is_implied(region) == implied) ready_[region] = count++;
    }
  }
  for (const Node region : regions) {
    if (is_wait(gang.plan().block(region).cut)) waiting_[region] = count++;
  }
  if (has_waits()) stored_tables_ = count;
  const Target& target = gang.target();
  map_.warps = divideCeil(target.block.threads(), abi::kWarpSize);
  map_.width = target.width;
  map_.mask_bytes = target.mask_bytes();
  map_.table_count = count;
  map_.table_bytes = map_.warps * (abi::kWarpSize / target.width) * map_.mask_bytes;
  map_.site_count = waiting_.size();
  flag_words_ = divideCeil(count, kFlagsPerWord);
  if (!target.is_quick && flag_words_ <= kMostWordsInRegisters) {
    while (flags_.size() < flag_words_) flags_.push_back(gang.variable(builder_.getInt64Ty()));
  }
  map_.flags = state.allocate(flag_words_ * sizeof(std::uint64_t), sizeof(std::uint64_t));
  map_.tables = state.allocate(std::uint64_t{count} * map_.table_bytes, kCacheLine);
  if (has_waits()) {
    map_.operands = state.allocate(static_cast<std::uint64_t>(abi::WaitOperand::kKinds) *
                                       map_.warps * abi::kWarpSize * sizeof(std::uint32_t),
                                   kCacheLine);
  }
}

bool Tables::is_implied(Node region) const {
  const Plan& plan = gang_.plan();
  return plan.block(region).in_unison &&
         !is_call_to(plan.flow().block(region).front(), abi::kActiveMask);
}

Constant* Tables::write_map() {
  std::string bytes;
  std::string places;
  append_bytes(bytes, map_);
  for (const auto [region, table] : waiting_) {
    const Instruction& wait = gang_.plan().flow().block(region).front();
    abi::WaitSite site{.kind = abi::WaitKind::kPoll,
                       .waiting_table = table,
                       .ready_table = ready(region),
                       .place = static_cast<std::uint32_t>(places.size())};
    if (const auto op = barrier_op(wait)) {
      site.kind = abi::WaitKind::kBarrier;
      site.op = static_cast<std::uint32_t>(*op);
      site.barrier =
          plain_barrier(wait, gang_.target().block.threads()).value_or(abi::kBarrierInOperands);
    } else if (const auto collective = warp_op(wait)) {
      site.kind = abi::WaitKind::kCollective;
      site.op = static_cast<std::uint32_t>(*collective);
    }
    append_bytes(bytes, site);
    places += place_of(wait) + '\0';
  }
  Constant* data = ConstantDataArray::getString(builder_.getContext(), bytes + places);
  auto* map = new GlobalVariable(*builder_.GetInsertBlock()->getModule(), data->getType(), true,
                                 GlobalValue::PrivateLinkage, data, "wait.map");
  map->setAlignment(Align(alignof(abi::WaitMap)));
  return map;
}

void Tables::clear() {
  for (unsigned word = 0; word < flag_words_; ++word) set_flag_word(word, builder_.getInt64(0));
  builder_.CreateMemSet(address(0), builder_.getInt8(0),
                        std::uint64_t{stored_tables_} * map_.table_bytes, Align(kCacheLine));
  if (!has_waits()) return;
  gang_.store(write_map(), gang_.state(offsetof(abi::StateHeader, map)));
  builder_.CreateMemSet(gang_.state(offsetof(abi::StateHeader, arrived_warps)), builder_.getInt8(0),
                        sizeof(abi::StateHeader::arrived_warps), Align(4));
}

Value* Tables::address(unsigned table) {
  return gang_.state(map_.tables + (std::uint64_t{table} * map_.table_bytes));
}

Value* Tables::entry(Value* table, Value* gang_index) {
  return builder_.CreateGEP(builder_.getIntNTy(8 * map_.mask_bytes), table,
                            builder_.CreateZExt(gang_index, builder_.getInt64Ty()));
}

Value* Tables::peek(Value* table, Value* gang_index) {
  return builder_.CreateTrunc(
      gang_.load(builder_.getIntNTy(8 * map_.mask_bytes), entry(table, gang_index)),
      gang_.full_mask()->getType());
}

Value* Tables::take(Value* table) {
  Value* mask = peek(table, gang_.index());
  gang_.store(builder_.getIntN(8 * map_.mask_bytes, 0), entry(table, gang_.index()));
  return mask;
}

void Tables::add(unsigned table, Value* mask) {
  if (mask != gang_.full_mask())
    mask = builder_.CreateOr(peek(address(table), gang_.index()), mask);
  gang_.store(builder_.CreateZExt(mask, builder_.getIntNTy(8 * map_.mask_bytes)),
              entry(address(table), gang_.index()));
  flag(table);
}

void Tables::flag(unsigned table) {
  const unsigned word = table / kFlagsPerWord;
  set_flag_word(word, builder_.CreateOr(flag_word(word), flag_bit(table)));
}

Value* Tables::saved_flags(unsigned word) {
  return gang_.state(map_.flags + (word * sizeof(std::uint64_t)));
}

Value* Tables::flag_word(unsigned word) {
  return gang_.load(builder_.getInt64Ty(), flags_.empty() ? saved_flags(word) : flags_[word]);
}

void Tables::set_flag_word(unsigned word, Value* flags) {
  gang_.store(flags, flags_.empty() ? saved_flags(word) : flags_[word]);
}

/// i64 (ptr words): how many flags are up.
Function* Tables::flag_counter() {
  constexpr StringLiteral kName = "flags.count";
  Module& module = *builder_.GetInsertBlock()->getModule();
  if (Function* known = module.getFunction(kName)) return known;
  Type* i64 = builder_.getInt64Ty();
  Function* counter = Function::Create(FunctionType::get(i64, builder_.getPtrTy(), false),
                                       GlobalValue::InternalLinkage, kName, module);
  counter->setOnlyReadsMemory();
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", counter));
  Value* count = builder.getInt64(0);
  for (unsigned word = 0; word < flag_words_; ++word) {
    Value* flags =
        builder.CreateLoad(i64, builder.CreateConstGEP1_64(i64, counter->getArg(0), word));
    count = builder.CreateAdd(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, flags), count);
  }
  builder.CreateRet(count);
  return counter;
}

Value* Tables::any_of_flags(function_ref<std::uint64_t(unsigned)> which) {
  Value* flags = builder_.getInt64(0);
  for (unsigned word = 0; word < flag_words_; ++word) {
    if (which(word) != 0)
      flags = builder_.CreateOr(builder_.CreateAnd(flag_word(word), which(word)), flags);
  }
  return builder_.CreateIsNotNull(flags);
}

Value* Tables::is_flagged(unsigned table) {
  return any_of_flags(
      [&](unsigned word) { return word == table / kFlagsPerWord ? flag_bit(table) : 0; });
}

Value* Tables::is_only_flagged(unsigned table) {
  if (flag_words_ > kMostWordsInRegisters) {
    Value* count = builder_.CreateCall(flag_counter(), saved_flags(0));
    return builder_.CreateAnd(builder_.CreateICmpEQ(count, builder_.getInt64(1)),
                              is_flagged(table));
  }
  Value* only = builder_.getTrue();
  for (unsigned word = 0; word < flag_words_; ++word) {
    Value* expected = builder_.getInt64(word == table / kFlagsPerWord ? flag_bit(table) : 0);
    only = builder_.CreateAnd(builder_.CreateICmpEQ(flag_word(word), expected), only);
  }
  return only;
}

Value* Tables::any_ready() {
  return any_of_flags([&](unsigned word) {
    const unsigned before = std::min<unsigned>(word * kFlagsPerWord, ready_.size());
    return maskTrailingOnes<std::uint64_t>(
        std::min<unsigned>(ready_.size() - before, kFlagsPerWord));
  });
}

Value* Tables::any_flagged() {
  return any_of_flags([](unsigned) { return ~std::uint64_t{0}; });
}

void Tables::unflag(unsigned table) {
  const unsigned word = table / kFlagsPerWord;
  set_flag_word(word, builder_.CreateAnd(flag_word(word), ~flag_bit(table)));
}

void Tables::restore_flags() {
  for (unsigned word = 0; word < flags_.size(); ++word)
    set_flag_word(word, gang_.load(builder_.getInt64Ty(), saved_flags(word)));
}

Value* Tables::release(const char* function) {
  for (unsigned word = 0; word < flags_.size(); ++word)
    gang_.store(flag_word(word), saved_flags(word));
  const FunctionCallee callee = builder_.GetInsertBlock()->getModule()->getOrInsertFunction(
      function, builder_.getInt32Ty(), builder_.getPtrTy());
  Value* outcome = builder_.CreateCall(callee, gang_.state(0));
  restore_flags();
  return outcome;
}

Value* Tables::operands(abi::WaitOperand operand) {
  const std::uint64_t array = static_cast<std::uint64_t>(operand) * map_.warps * abi::kWarpSize;
  return gang_.state(map_.operands + (array * sizeof(std::uint32_t)), gang_.index(),
                     map_.width * sizeof(std::uint32_t));
}

}  // namespace anywarp::simt
