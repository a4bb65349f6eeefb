#include "simt/widen/lane_copy.h"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace anywarp::simt {

using namespace llvm;

namespace {

/// void (i64 base, i64 headroom, i64 mask, ptr table, ptr lanes). The table holds the wrap's jump,
/// then an offset and a distance for each lane.
Function* copier(Module& module, Direction direction, std::uint64_t size) {
  const std::string name =
      fmt::format("lanes.{}.{}", direction == Direction::kLoad ? "load" : "store", size);
  if (Function* known = module.getFunction(name)) return known;
  IRBuilder<> builder(module.getContext());
  Type* i64 = builder.getInt64Ty();
  Type* ptr = builder.getPtrTy();
  Function* function =
      Function::Create(FunctionType::get(builder.getVoidTy(), {i64, i64, i64, ptr, ptr}, false),
                       GlobalValue::InternalLinkage, name, module);
  function->setCallingConv(CallingConv::PreserveAll);
  function->addFnAttr(Attribute::Cold);
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::NoImplicitFloat);
  function->addFnAttr("frame-pointer", "all");  // a bad access is traced to the line of the call
  function->addParamAttr(4,
                         Attribute::getWithCaptureInfo(module.getContext(), CaptureInfo::none()));
  const auto block = [&] { return BasicBlock::Create(module.getContext(), "", function); };
  BasicBlock* entry = block();
  BasicBlock* test = block();
  BasicBlock* copy = block();
  BasicBlock* done = block();
  IRBuilder<>(entry).CreateBr(test);
  IRBuilder<>(done).CreateRetVoid();

  builder.SetInsertPoint(test);
  PHINode* left = builder.CreatePHI(i64, 2);
  left->addIncoming(function->getArg(2), entry);
  builder.CreateCondBr(builder.CreateIsNull(left), done, copy);

  builder.SetInsertPoint(copy);
  Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue());
  Value* table = function->getArg(3);
  const auto field = [&](unsigned which) {
    Value* index = builder.CreateAdd(builder.CreateShl(lane, 1), builder.getInt64(1 + which));
    return builder.CreateLoad(i64, builder.CreateGEP(i64, table, index));
  };
  Value* jump = builder.CreateSelect(builder.CreateICmpUGT(field(1), function->getArg(1)),
                                     builder.CreateLoad(i64, table), builder.getInt64(0));
  Value* address = builder.CreateAdd(builder.CreateAdd(function->getArg(0), field(0)), jump);
  Type* element = builder.getIntNTy(8 * size);
  Value* from = builder.CreateIntToPtr(address, ptr);
  Value* to = builder.CreateGEP(element, function->getArg(4), lane);
  if (direction == Direction::kStore) std::swap(from, to);
  builder.CreateAlignedStore(builder.CreateAlignedLoad(element, from, Align(1)), to, Align(1));
  left->addIncoming(builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1))), copy);
  builder.CreateBr(test);
  return function;
}

/// void (ptr base, ptr indices, i64 mask, ptr lanes)
Function* scattered_copier(Module& module, Direction direction, ScatteredAddresses addresses,
                           std::uint64_t size) {
  const auto* indices = cast<FixedVectorType>(addresses.indices->getType());
  const std::string name = fmt::format(
      "lanes.{}.{}.by.{}.{}", direction == Direction::kLoad ? "gather" : "scatter", size,
      indices->getScalarSizeInBits(), addresses.base != nullptr ? addresses.scale : 0);
  if (Function* known = module.getFunction(name)) return known;
  IRBuilder<> builder(module.getContext());
  Type* i64 = builder.getInt64Ty();
  Type* ptr = builder.getPtrTy();
  Function* function =
      Function::Create(FunctionType::get(builder.getVoidTy(), {ptr, ptr, i64, ptr}, false),
                       GlobalValue::InternalLinkage, name, module);
  function->addFnAttr("frame-pointer", "all");
  if (addresses.base != nullptr) addresses.base = function->getArg(0);
  const auto copy = [&](Value* lane) {
    Type* index = indices->getElementType();
    Type* element = builder.getIntNTy(8 * size);
    Value* from = addresses.at(
        builder, builder.CreateLoad(index, builder.CreateGEP(index, function->getArg(1), lane)));
    Value* to = builder.CreateGEP(element, function->getArg(3), lane);
    if (direction == Direction::kStore) std::swap(from, to);
    builder.CreateAlignedStore(builder.CreateAlignedLoad(element, from, Align(1)), to, Align(1));
  };
  const auto block = [&] { return BasicBlock::Create(module.getContext(), "", function); };
  BasicBlock* entry = block();
  BasicBlock* all = block();
  BasicBlock* some = block();
  BasicBlock* done = block();
  IRBuilder<>(done).CreateRetVoid();

  builder.SetInsertPoint(entry);
  Value* mask = function->getArg(2);
  const unsigned width = indices->getNumElements();
  builder.CreateCondBr(builder.CreateICmpEQ(mask, builder.getInt64(maxUIntN(width))), all, some);

  builder.SetInsertPoint(all);
  for (unsigned lane = 0; lane < width; ++lane) copy(builder.getInt64(lane));
  builder.CreateBr(done);

  builder.SetInsertPoint(some);
  PHINode* left = builder.CreatePHI(i64, 2);
  left->addIncoming(mask, entry);
  copy(builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()));
  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(rest, some);
  builder.CreateCondBr(builder.CreateIsNull(rest), done, some);
  return function;
}

Constant* table_of(Module& module, const Shape& shape, unsigned width) {
  std::vector<std::int64_t> entries{shape.wrap ? shape.wrap->jump : 0};
  for (unsigned lane = 0; lane < width; ++lane) {
    entries.push_back(shape.offset(lane));
    entries.push_back(shape.wrap ? shape.wrap->distance[lane] : 0);
  }
  Constant* data = ConstantDataArray::get(module.getContext(), entries);
  for (GlobalVariable& known : module.globals()) {
    if (known.hasInitializer() && known.getInitializer() == data) return &known;
  }
  return new GlobalVariable(module, data->getType(), true, GlobalValue::PrivateLinkage, data,
                            "lanes");
}

}  // namespace

void copy_lanes(Gang& gang, Direction direction, const Shape& shape, const Parts& address,
                std::uint64_t size, const LaneArray& lanes) {
  IRBuilder<>& builder = gang.builder();
  Module& module = *builder.GetInsertBlock()->getModule();
  Function* function = copier(module, direction, size);
  Constant* table = table_of(module, shape, gang.width());
  const unsigned length = gang.width() / shape.rows;
  for (unsigned row = 0; row < shape.rows; ++row) {
    Value* mask = builder.CreateAnd(builder.CreateZExt(gang.mask(), builder.getInt64Ty()),
                                    maxUIntN(length) << (row * length));
    Value* headroom = shape.wrap ? address[shape.rows + row] : builder.getInt64(0);
    builder.CreateCall(function, {address[row], headroom, mask, table, lanes.memory()})
        ->setCallingConv(function->getCallingConv());
  }
}

void copy_scattered_lanes(Gang& gang, Direction direction, const ScatteredAddresses& addresses,
                          std::uint64_t size, const LaneArray& lanes) {
  IRBuilder<>& builder = gang.builder();
  Value* base =
      addresses.base != nullptr ? addresses.base : Constant::getNullValue(builder.getPtrTy());
  builder.CreateCall(
      scattered_copier(*builder.GetInsertBlock()->getModule(), direction, addresses, size),
      {base, LaneArray(gang, addresses.indices).memory(),
       builder.CreateZExt(gang.mask(), builder.getInt64Ty()), lanes.memory()});
}

}  // namespace anywarp::simt
