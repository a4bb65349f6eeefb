// The place that an address operand names.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>

#include "abi/thread_ir.h"
#include "lower/op.h"

namespace anywarp::lower {

class Place {
 public:
  Place(Op& op, const ptx::Operand& operand) : Place(op, operand, op.space()) {}
  Place(Op& op, const ptx::Operand& operand, ptx::Space space);

  [[nodiscard]] bool is_read_only() const { return space_ == abi::kReadOnlySpace; }
  [[nodiscard]] llvm::Value* pointer(std::uint64_t extra = 0) const;

 private:
  llvm::IRBuilder<>& builder_;
  std::uint64_t offset_;
  llvm::Value* variable_ = nullptr;  ///< a .param that SROA should see
  llvm::Value* address_ = nullptr;
  unsigned space_ = abi::kGenericSpace;
};

}  // namespace anywarp::lower
