// alloca and its kin. A function that uses them has a local array, which it hands out from the
// start.
#include <bit>

#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"

namespace anywarp::lower {
namespace {

void allocate(Op& op) {
  constexpr std::uint64_t kUsualAlignment = 8;
  Frame& frame = op.frame();
  const std::uint64_t asked = op.operands().size() > 2 ? op.in(2).known().value_or(3) : 0;
  const std::uint64_t alignment = asked == 0 ? kUsualAlignment : asked;
  if (!std::has_single_bit(alignment) || alignment > abi::kArenaAlignment)
    op.fail("the alignment must be a constant power of two, up to 1024");
  const Value size = op.in(1);
  const Value start = (frame.read_stack_top() + (alignment - 1)) & -alignment;
  const std::size_t limit = op.kernel().stack_bytes();

  llvm::BasicBlock* overflow = frame.new_block();
  llvm::BasicBlock* fits = frame.new_block();
  frame.builder().CreateCondBr(((size > limit) | (start + size > limit)).ir(), overflow, fits);
  frame.continue_in(overflow);
  op.kernel().trap(op, abi::Trap::kStackOverflow);
  frame.continue_in(fits);
  frame.write_stack_top(start + size);
  op.out(frame.stack_start(alignment) + start);
}

}  // namespace

void add_stack_forms(Family family) {
  family.effect("alloca.u64", "T, T, u32?", allocate);
  family.effect("stacksave.u64", "T",
                [](Op& op) { op.out(op.frame().stack_start(1) + op.frame().read_stack_top()); });
  family.effect("stackrestore.u64", "T",
                [](Op& op) { op.frame().write_stack_top(op.in(0) - op.frame().stack_start(1)); });
}

}  // namespace anywarp::lower
