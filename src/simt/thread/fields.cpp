// A thread that writes a float4 or a small struct makes one store for each field. Alone, each is a
// scatter; together, a gang's stores are one block of memory. Fields that only pass from
// one place to another need not be taken apart at all.
#include <llvm/IR/PatternMatch.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

struct Field {
  StoreInst* store = nullptr;
  Value* base = nullptr;
  std::int64_t offset = 0;
};

std::optional<Field> as_field(Instruction& instruction) {
  Field field{.store = dyn_cast<StoreInst>(&instruction)};
  if (field.store == nullptr || !field.store->isSimple() ||
      memory_of(instruction) == Memory::kLocal ||
      !match(field.store->getPointerOperand(), m_IntToPtr(m_Value(field.base))))
    return std::nullopt;
  const Type* type = field.store->getValueOperand()->getType();
  if (type->getScalarSizeInBits() < 8 || type->getScalarSizeInBits() > 64) return std::nullopt;
  const auto [base, offset] = Displaced::of(field.base);
  return Field{field.store, base, offset};
}

/// Where the values of a sorted run come from, if they were loaded side by side only to be stored,
/// and nothing has been written since.
Value* source_of(ArrayRef<Field> run, std::uint64_t size) {
  Value* common_base = nullptr;
  std::int64_t start = 0;
  for (const auto [position, field] : enumerate(run)) {
    auto* load = dyn_cast<LoadInst>(field.store->getValueOperand());
    Value* address = nullptr;
    if (load == nullptr || !load->isSimple() || !load->hasOneUse() ||
        load->getParent() != field.store->getParent() || memory_of(*load) == Memory::kLocal ||
        is_block_constant(*load) || !match(load->getPointerOperand(), m_IntToPtr(m_Value(address))))
      return nullptr;
    const auto [base, offset] = Displaced::of(address);
    if (position == 0) std::tie(common_base, start) = std::pair(base, offset);
    if (base != common_base || offset != start + static_cast<std::int64_t>(position * size))
      return nullptr;
    const Instruction* next = load;
    while (!next->mayWriteToMemory() || is_call_to(*next, kPrefetch)) next = next->getNextNode();
    if (!is_contained(map_range(run, std::mem_fn(&Field::store)), next)) return nullptr;
  }
  return cast<LoadInst>(run.front().store->getValueOperand())->getPointerOperand();
}

/// `run` is in program order, with no other access in between.
void group(SmallVector<Field, kMaxFields> run) {
  if (run.size() < 2) return;
  IRBuilder<> builder(run.back().store);
  const std::uint64_t size = access_size(*run.front().store);
  sort(run, [](const Field& left, const Field& right) { return left.offset < right.offset; });
  for (const auto [position, field] : enumerate(run)) {
    if (field.offset != run.front().offset + static_cast<std::int64_t>(position * size)) return;
  }
  Value* address = builder.CreateAdd(run.front().base, builder.getInt64(run.front().offset));
  SmallVector<Value*> arguments{
      builder.CreateIntToPtr(address, run.front().store->getPointerOperandType())};
  if (Value* source = size * run.size() == kCopyBytes ? source_of(run, size) : nullptr) {
    builder.CreateMemMove(arguments.front(), Align(1), source, Align(1), kCopyBytes);
    for (const Field& field : run) {
      auto* load = cast<LoadInst>(field.store->getValueOperand());
      field.store->eraseFromParent();
      load->eraseFromParent();
    }
    return;
  }
  for (const Field& field : run) {
    arguments.push_back(
        builder.CreateBitCast(field.store->getValueOperand(), builder.getIntNTy(8 * size)));
  }
  Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(
      module.getOrInsertFunction(kStoreFields, FunctionType::get(builder.getVoidTy(), true)),
      arguments);
  for (const Field& field : run) field.store->eraseFromParent();
}

}  // namespace

void group_fields(Function& function) {
  for (BasicBlock& block : function) {
    SmallVector<Field, kMaxFields> run;
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (!instruction.mayReadOrWriteMemory() && !instruction.isTerminator()) continue;
      const std::optional<Field> field = as_field(instruction);
      const bool continues = field && !run.empty() && run.size() < kMaxFields &&
                             field->base == run.front().base &&
                             space_of(instruction) == space_of(*run.front().store) &&
                             access_size(instruction) == access_size(*run.front().store);
      if (!continues) group(std::exchange(run, {}));
      if (field) run.push_back(*field);
    }
  }
}

}  // namespace anywarp::simt
