#include "lower/place.h"

#include <fmt/format.h>

#include "lower/frame.h"
#include "lower/kernel_module.h"

namespace anywarp::lower {
namespace {

using ptx::Operand;
using ptx::Space;
using ptx::Type;
using Kind = Operand::Kind;

Value read_base(Op& op, const Operand& base, Space space) {
  const bool is_short = space == Space::kShared && base.kind == Kind::kRegister &&
                        ptx::bits_of(op.frame().source().variables[base.index].type) == 32;
  // Signed, since it may be below zero until its offset is added.
  return is_short ? op.read(base, Type::kS32).resize(64) : op.read(base, Type::kU64);
}

unsigned address_space(const Op& op, Space space) {
  switch (space) {
    case Space::kGlobal:
      return op.has("nc") ? abi::kReadOnlySpace : abi::kGlobalSpace;
    case Space::kShared:
      return abi::kSharedSpace;
    case Space::kLocal:
      return abi::kLocalSpace;
    case Space::kConst:
      return abi::kReadOnlySpace;
    case Space::kParam:
      // In a function, the address may be that of its own parameter or of the kernel's.
      return op.frame().source().is_kernel ? abi::kReadOnlySpace : abi::kGenericSpace;
    default:
      return abi::kGenericSpace;
  }
}

}  // namespace

Place::Place(Op& op, const Operand& operand, Space space)
    : kernel_(op.kernel()), builder_(op.frame().builder()), offset_(operand.value) {
  Frame& frame = op.frame();
  // `array[3]` is written without brackets around it.
  const bool is_bracketed = operand.kind == Kind::kAddress && operand.count == 1;
  const Operand& base = is_bracketed ? frame.source().parts_of(operand)[0] : operand;
  if (base.kind == Kind::kLocal || base.kind == Kind::kVariable) {
    const ptx::Variable& variable = frame.variable(base);
    if (space != variable.space && space != Space::kGeneric) {
      op.fail(fmt::format("'{}' is in .{}", variable.name, name_of(variable.space)));
    }
    space = variable.space;
    if (space == Space::kParam && !frame.is_kernel_parameter(base)) {
      variable_ = frame.storage(base.index);
      return;
    }
    address_ = frame.address_of(op, base).ir();
  } else if (is_bracketed) {
    address_ = read_base(op, base, space).ir();
  } else {
    op.fail("expected an address, such as [a+4]");
  }
  space_ = address_space(op, space);
  is_tested_ = space == Space::kGlobal || space == Space::kShared || space == Space::kGeneric;
  if (space == Space::kShared) {
    address_ = (op.kernel().query(abi::kShared, 64) + Value(builder_, address_)).ir();
  }
}

void Place::require_aligned(unsigned bytes) const {
  if (is_tested_) kernel_.require_aligned(address(), bytes);
}

llvm::Value* Place::pointer(std::uint64_t extra) const {
  const std::uint64_t offset = offset_ + extra;
  if (variable_ != nullptr) {
    return offset == 0 ? variable_ : builder_.CreatePtrAdd(variable_, builder_.getInt64(offset));
  }
  return builder_.CreateIntToPtr((Value(builder_, address_) + offset).ir(),
                                 builder_.getPtrTy(space_));
}

}  // namespace anywarp::lower
