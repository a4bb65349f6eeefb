#include "cc/plugin/host_accesses.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/host_watch.h"

namespace anywarp::cc {

using namespace llvm;
using abi::HostAccess;

namespace {

/// A function of the C library that moves bytes between a buffer and a file.
struct FileFunction {
  StringLiteral name;
  unsigned buffer;    ///< which argument
  bool counts_items;  ///< its result counts items, whose size is the next argument, and not bytes
  HostAccess how;
};

constexpr std::array<FileFunction, 6> kFileFunctions{{{"read", 1, false, HostAccess::kWrite},
                                                      {"pread", 1, false, HostAccess::kWrite},
                                                      {"fread", 0, true, HostAccess::kWrite},
                                                      {"write", 1, false, HostAccess::kRead},
                                                      {"pwrite", 1, false, HostAccess::kRead},
                                                      {"fwrite", 0, true, HostAccess::kRead}}};

/// The checker allocates memory too, so a program's own allocator must not call it back.
bool is_allocator(const Function& function) {
  const StringRef name = function.getName();
  return is_contained({"_Znw", "_Zna", "_Zdl", "_Zda"}, name.take_front(4)) ||
         is_contained({"malloc", "calloc", "realloc", "free"}, name);
}

GlobalVariable& watch_variable(Module& module) {
  auto* type = ArrayType::get(Type::getInt8Ty(module.getContext()), sizeof(abi::HostWatch));
  auto* empty = new GlobalVariable(module, type, true, GlobalValue::PrivateLinkage,
                                   Constant::getNullValue(type));
  empty->setAlignment(Align(alignof(abi::HostWatch)));
  // The runtime has the same variable, but the program may be linked without it.
  return *new GlobalVariable(module, empty->getType(), false, GlobalValue::WeakAnyLinkage, empty,
                             abi::kHostWatchVariable);
}

class AccessReporter {
 public:
  AccessReporter(Function& function, GlobalVariable& watch)
      : function_(function), watch_(watch), builder_(function.getContext()) {}

  void run() {
    // Before any test is added, since those take the addresses of variables.
    std::vector<Instruction*> accesses;
    for (Instruction& instruction : instructions(function_)) {
      if (isa<AllocaInst>(instruction) && !PointerMayBeCaptured(&instruction, true))
        private_.insert(&instruction);
      if (isa<CallBase>(instruction) || instruction.mayReadOrWriteMemory())
        accesses.push_back(&instruction);
    }
    for (Instruction* access : accesses) visit(*access);
  }

 private:
  void visit(Instruction& instruction) {
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      // The vectoriser loads the gaps between the elements that it wants, and shuffles them away.
      if (load->getType()->isVectorTy() && all_of(load->users(), IsaPred<ShuffleVectorInst>))
        return;
      // Without optimisation each load is one that the source asks for.
      const bool copies = !function_.hasOptNone() && all_of(load->users(), IsaPred<StoreInst>);
      const HostAccess used =
          load->getType()->isVectorTy() ? HostAccess::kVectorRead : HostAccess::kRead;
      const HostAccess plain = copies ? HostAccess::kCopyingRead : used;
      after(*load).report(load->getPointerOperand(), size_of(*load),
                          load->isSimple() ? plain : HostAccess::kStrongRead);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      before(*store).report(store->getPointerOperand(), size_of(*store->getValueOperand()),
                            store->isSimple() ? HostAccess::kWrite : HostAccess::kStrongWrite);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      after(instruction)
          .report(instruction.getOperand(0), size_of(*instruction.getOperand(1)),
                  HostAccess::kStrongRead);
    } else if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) {
      before(*fill).report(fill->getRawDest(), fill->getLength(), HostAccess::kWrite);
      if (auto* copy = dyn_cast<MemTransferInst>(fill))
        after(*copy).report(copy->getRawSource(), copy->getLength(), HostAccess::kCopyingRead);
    } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
      if (!isa<IntrinsicInst>(call) || call->getIntrinsicID() == Intrinsic::masked_store ||
          call->getIntrinsicID() == Intrinsic::vastart)
        visit_call(*call);
    }
  }

  void visit_call(CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee != nullptr && !callee->isDeclarationForLinker() && !is_allocator(*callee)) return;
    if (callee != nullptr && !call.isMustTailCall() && visit_library_call(call, callee->getName()))
      return;
    for (const Use& argument : call.args()) {
      if (argument->getType()->isPointerTy() && !call.onlyReadsMemory(argument.getOperandNo()))
        before(call).report(argument, builder_.getInt64(1), HostAccess::kHandOver);
    }
  }

  /// False if it is no function whose accesses are known.
  bool visit_library_call(CallBase& call, StringRef name) {
    const auto has = [&](unsigned index, Type* type) {
      return index < call.arg_size() && call.getArgOperand(index)->getType() == type;
    };
    Type* const size = builder_.getInt64Ty();
    Type* const pointer = builder_.getPtrTy();
    if ((name == "memcmp" || name == "bcmp") && has(0, pointer) && has(1, pointer) &&
        has(2, size)) {
      for (const unsigned side : {0, 1})
        before(call).report(call.getArgOperand(side), call.getArgOperand(2), HostAccess::kRead);
      return true;
    }
    if (name == "calloc" && call.getType() == pointer && has(0, size) && has(1, size)) {
      after(call);
      report(&call, builder_.CreateMul(call.getArgOperand(0), call.getArgOperand(1)),
             HostAccess::kWrite);
      return true;
    }
    const auto* known = std::ranges::find(kFileFunctions, name, &FileFunction::name);
    if (known == kFileFunctions.end() || call.getType() != size || !has(known->buffer, pointer) ||
        !has(known->buffer + 1, size))
      return false;
    after(call);
    Value* bytes =
        known->counts_items
            ? builder_.CreateMul(&call, call.getArgOperand(known->buffer + 1))
            : builder_.CreateBinaryIntrinsic(Intrinsic::smax, &call, builder_.getInt64(0));
    report(call.getArgOperand(known->buffer), bytes, known->how);
    return true;
  }

  AccessReporter& before(Instruction& access) { return at(access, access); }

  AccessReporter& after(Instruction& access) {
    auto* invoke = dyn_cast<InvokeInst>(&access);
    if (invoke == nullptr) return at(*access.getNextNode(), access);
    return at(*SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstInsertionPt(),
              access);
  }

  AccessReporter& at(Instruction& place, const Instruction& access) {
    builder_.SetInsertPoint(&place);
    builder_.SetCurrentDebugLocation(access.getDebugLoc());
    return *this;
  }

  Value* size_of(const Value& value) {
    return builder_.getInt64(
        function_.getDataLayout().getTypeStoreSize(value.getType()).getKnownMinValue());
  }

  /// Whether no copy or kernel can have anything to do with the memory.
  [[nodiscard]] bool is_private(const Value* address) const {
    const Value* object = getUnderlyingObject(address);
    if (const auto* variable = dyn_cast<GlobalVariable>(object)) return variable->isConstant();
    if (const auto* argument = dyn_cast<Argument>(object)) return argument->hasByValAttr();
    return isa<ConstantPointerNull, Function>(object) || private_.contains(object);
  }

  void report(Value* address, Value* bytes, HostAccess how) {
    if (address->getType() != builder_.getPtrTy() || is_private(address)) return;
    const auto load = [&](Type* type, Value* base, std::size_t offset) {
      LoadInst* value = builder_.CreateLoad(
          type, builder_.CreateConstGEP1_64(builder_.getInt8Ty(), base, offset));
      value->setAtomic(AtomicOrdering::Monotonic);
      return value;
    };
    Type* const word = builder_.getInt64Ty();
    Value* watch = load(builder_.getPtrTy(), &watch_, 0);
    Value* start = builder_.CreatePtrToInt(address, word);
    bytes = builder_.CreateZExtOrTrunc(bytes, word);
    Value* is_watched = builder_.CreateAnd(
        builder_.CreateICmpULT(start, load(word, watch, offsetof(abi::HostWatch, high))),
        builder_.CreateICmpUGT(builder_.CreateAdd(start, bytes),
                               load(word, watch, offsetof(abi::HostWatch, low))));
    const DebugLoc line = builder_.getCurrentDebugLocation();
    builder_.SetInsertPoint(
        SplitBlockAndInsertIfThen(is_watched, builder_.GetInsertPoint(), /*Unreachable=*/false,
                                  MDBuilder(function_.getContext()).createUnlikelyBranchWeights()));
    builder_.SetCurrentDebugLocation(line);
    auto* type = FunctionType::get(builder_.getVoidTy(),
                                   {builder_.getPtrTy(), word, builder_.getInt32Ty()}, false);
    builder_
        .CreateCall(type, load(builder_.getPtrTy(), watch, offsetof(abi::HostWatch, accessed)),
                    {address, bytes, builder_.getInt32(static_cast<unsigned>(how))})
        ->setDoesNotThrow();
  }

  Function& function_;
  GlobalVariable& watch_;
  IRBuilder<> builder_;
  SmallPtrSet<const Value*, 16> private_;  ///< local variables whose addresses go nowhere
};

}  // namespace

void report_host_accesses(Module& module) {
  if (module.getNamedValue(abi::kHostWatchVariable) != nullptr) return;
  GlobalVariable& watch = watch_variable(module);
  for (Function& function : module) {
    if (!function.isDeclarationForLinker() && !function.hasFnAttribute(Attribute::Naked) &&
        !is_allocator(function))
      AccessReporter(function, watch).run();
  }
}

}  // namespace anywarp::cc
