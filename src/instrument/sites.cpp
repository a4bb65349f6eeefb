#include "instrument/sites.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "abi/thread_ir.h"
#include "simt/ir/operations.h"
#include "support/internal_error.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

Value* as_word(IRBuilderBase& builder, Value* value) {
  if (value->getType()->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
  value = builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
  return builder.CreateZExt(value, builder.getInt64Ty());
}

std::string path_of(const DILocation& place) {
  SmallString<0> path(place.getFilename());
  if (!place.getDirectory().empty()) sys::path::make_absolute(place.getDirectory(), path);
  return std::string(path);
}

std::string callers_of(const DILocation& place) {
  std::string callers;
  for (const DILocation* call = place.getInlinedAt(); call != nullptr;
       call = call->getInlinedAt()) {
    if (call->getLine() == 0) continue;
    callers +=
        (Twine(call->getLine()) + " " + Twine(call->getColumn()) + " " + path_of(*call) + "\n")
            .str();
  }
  return callers;
}

}  // namespace

const DILocation* place_of(const Instruction& source) {
  constexpr unsigned kMaxDistance = 64;
  const Instruction* nearby = &source;
  for (unsigned distance = 0; nearby != nullptr && distance < kMaxDistance; ++distance) {
    if (const DILocation* place = nearby->getDebugLoc(); place != nullptr && place->getLine() != 0)
      return place;
    const BasicBlock* block = nearby->getParent();
    nearby = nearby->getPrevNode();
    if (nearby != nullptr) continue;
    // The loop that a long memcpy becomes has no line, and comes before itself.
    const auto before = find_if(predecessors(block), [&](auto* other) { return other != block; });
    if (before != pred_end(block)) nearby = (*before)->getTerminator();
  }
  return nullptr;
}

std::uint32_t Sites::add(abi::Site site, const Instruction& source) {
  site.index = sites_.size();
  if (const DILocation* place = place_of(source)) {
    site.file = texts_.save(path_of(*place)).data();
    site.callers = texts_.save(callers_of(*place)).data();
    site.line = place->getLine();
    site.column = place->getColumn();
  }
  site.reads_ahead = source.hasMetadata(abi::kReadsAhead);
  site.is_trusted = source.getFunction()->hasFnAttribute(abi::kTrusted);
  if (site.is_trusted) {
    // A runtime builds its locks and barriers from plain accesses and fences, and its threads may
    // meet at different barrier instructions.
    site.aligned = false;
    if (site.order == abi::Order::kPlain) site.order = abi::Order::kVolatile;
  }
  sites_.push_back(site);
  return site.index;
}

Value* Sites::raise(Instruction& place, std::uint32_t site, ArrayRef<Value*> operands) {
  support::ensure(operands.size() <= std::tuple_size_v<abi::Operands>,
                  "an event has at most three operands");
  IRBuilder<> builder(&place);
  SmallVector<Value*, 4> arguments{builder.getInt32(site)};
  for (Value* operand : operands) arguments.push_back(as_word(builder, operand));
  auto* type = FunctionType::get(builder.getInt32Ty(), builder.getInt32Ty(), /*isVarArg=*/true);
  auto* event =
      cast<Function>(place.getModule()->getOrInsertFunction(simt::kEvent, type).getCallee());
  event->setConvergent();
  event->setDoesNotThrow();
  CallInst* call = builder.CreateCall(event, arguments);
  call->setCannotMerge();
  return call;
}

void Sites::raise_if(Value* condition, Instruction& place, std::uint32_t site,
                     ArrayRef<Value*> operands) {
  raise(*SplitBlockAndInsertIfThen(condition, &place, /*Unreachable=*/false), site, operands);
}

void Sites::write_table(Module& module) const {
  constexpr std::size_t kNumberBytes = offsetof(abi::Site, file);
  static_assert(sizeof(abi::Site) == kNumberBytes + (2 * sizeof(const char*)));
  if (sites_.empty()) return;
  IRBuilder<> builder(module.getContext());
  StringMap<Constant*> strings;
  const auto string = [&](StringRef text) {
    Constant*& known = strings[text];
    if (known == nullptr) known = builder.CreateGlobalString(text, "", 0, &module);
    return known;
  };
  std::vector<Constant*> entries;
  for (const abi::Site& site : sites_) {
    const ArrayRef numbers(reinterpret_cast<const std::uint8_t*>(&site), kNumberBytes);
    entries.push_back(ConstantStruct::getAnon({ConstantDataArray::get(module.getContext(), numbers),
                                               string(site.file), string(site.callers)}));
  }
  auto* type = ArrayType::get(entries.front()->getType(), entries.size());
  // External, to survive until widening refers to it.
  GlobalVariable* table = module.getOrInsertGlobal(simt::kSites, type);
  table->setInitializer(ConstantArray::get(type, entries));
  table->setConstant(true);
  table->setDSOLocal(true);
}

abi::Order order_of(AtomicOrdering ordering) {
  const bool acquires = isAcquireOrStronger(ordering);
  if (isReleaseOrStronger(ordering)) return acquires ? abi::Order::kBoth : abi::Order::kRelease;
  if (acquires) return abi::Order::kAcquire;
  return ordering == AtomicOrdering::NotAtomic ? abi::Order::kPlain : abi::Order::kRelaxed;
}

}  // namespace anywarp::instrument
