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
  /// The host address, of any place but a function's .param.
  [[nodiscard]] Value address() const { return Value(builder_, address_) + offset_; }
  /// Goes before an access of so many bytes.
  void require_aligned(unsigned bytes) const;

 private:
  KernelModule& kernel_;
  llvm::IRBuilder<>& builder_;
  std::uint64_t offset_;
  llvm::Value* variable_ = nullptr;  ///< a .param that SROA should see
  llvm::Value* address_ = nullptr;
  unsigned space_ = abi::kGenericSpace;
  bool is_tested_ = false;
};

}  // namespace anywarp::lower
