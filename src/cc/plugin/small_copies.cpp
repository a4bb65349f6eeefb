// Clang copies a struct such as float4 with memcpy. NVPTX expands that only after it has vectorised
// the other accesses, so the copy moves 8 bytes at a time, and may go through local memory. As
// plain loads and stores, it becomes the ld.v4 and st.v4 that the programmer chose the type for.
#include "cc/plugin/small_copies.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

namespace anywarp::cc {
namespace {

constexpr std::uint64_t kMaxBytes = 64;
constexpr std::uint64_t kMinElementBytes = 4;
constexpr std::uint64_t kMaxElementBytes = 8;

void expand(llvm::MemIntrinsic& call) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call);
  const auto* byte = fill ? llvm::dyn_cast<llvm::ConstantInt>(fill->getValue()) : nullptr;
  if (!length || call.isVolatile() || (!copy && !byte)) return;

  const std::uint64_t bytes = length->getLimitedValue();
  const llvm::Align to_alignment = call.getDestAlign().valueOrOne();
  const llvm::Align from_alignment = copy ? copy->getSourceAlign().valueOrOne() : to_alignment;
  const std::uint64_t step =
      std::min(llvm::commonAlignment(std::min(to_alignment, from_alignment), bytes).value(),
               kMaxElementBytes);
  if (bytes > kMaxBytes || step < kMinElementBytes) return;

  llvm::IRBuilder<> builder(&call);
  llvm::IntegerType* type = builder.getIntNTy(8 * step);
  const auto at = [&](llvm::Value* base, std::uint64_t offset) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
  };
  // The loads all come first: a store between two would keep them apart.
  llvm::SmallVector<llvm::Value*> elements;
  for (std::uint64_t offset = 0; offset < bytes; offset += step) {
    if (copy) {
      elements.push_back(builder.CreateAlignedLoad(type, at(copy->getRawSource(), offset),
                                                   llvm::commonAlignment(from_alignment, offset)));
    } else {
      elements.push_back(builder.getInt(llvm::APInt::getSplat(8 * step, byte->getValue())));
    }
  }
  for (std::uint64_t offset = 0; offset < bytes; offset += step) {
    builder.CreateAlignedStore(elements[offset / step], at(call.getRawDest(), offset),
                               llvm::commonAlignment(to_alignment, offset));
  }
  call.eraseFromParent();
}

}  // namespace

void expand_small_copies(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) expand(*call);
  }
}

}  // namespace anywarp::cc
