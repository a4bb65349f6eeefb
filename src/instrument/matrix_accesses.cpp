// A matrix that a warp loads or stores is announced as 16 bytes for each lane, as often as it
// takes.
#include <llvm/IR/InstIterator.h>

#include "abi/matrix.h"
#include "instrument/sites.h"
#include "simt/ir/operations.h"
#include "support/internal_error.h"

namespace anywarp::instrument {

using namespace llvm;
using abi::EventKind;
using abi::MatrixPlace;

namespace {

constexpr unsigned kPieceBytes = 16;

/// The operand that is in memory has the first arguments.
void announce(CallInst& call, const abi::MatrixOperand& matrix, bool writes, Sites& sites) {
  const unsigned row_bytes = (abi::width_of(matrix.element) << matrix.row_bits) / 8;
  const unsigned size = std::min(kPieceBytes, row_bytes);
  abi::Site site{.kind = writes ? EventKind::kStore : EventKind::kLoad,
                 .writes = writes,
                 .is_generic = true,
                 .lacks_value = true,
                 .is_matrix = true};
  site.size = site.element_size = size;
  const std::uint32_t index = sites.add(site, call);
  const unsigned pieces = matrix.bytes() / size;
  for (unsigned first = 0; first < pieces; first += abi::kWarpSize) {
    IRBuilder<> builder(&call);
    const auto number = [&](unsigned value) { return builder.getInt64(value); };
    Value* thread = builder.CreateZExt(
        simt::call_getter(builder, abi::kThread, builder.getInt32Ty()), builder.getInt64Ty());
    Value* piece =
        builder.CreateAdd(builder.CreateURem(thread, number(abi::kWarpSize)), number(first));
    Value* address = call.getArgOperand(0);
    if (matrix.place == MatrixPlace::kStrided) {
      Value* row = builder.CreateUDiv(piece, number(row_bytes / size));
      Value* column = builder.CreateURem(piece, number(row_bytes / size));
      address = builder.CreateAdd(address,
                                  builder.CreateAdd(builder.CreateMul(row, call.getArgOperand(1)),
                                                    builder.CreateMul(column, number(size))));
    }
    Sites::raise_if(builder.CreateICmpULT(piece, number(pieces)), call, index, {address});
  }
  if (sites.tool() != abi::Tool::kCheck) return;
  // Whichever lane was named for a piece, all have their pieces once any goes on.
  const abi::Site sync{.detail = static_cast<std::uint32_t>(abi::WarpOp::kSync),
                       .kind = EventKind::kCollective,
                       .is_matrix = true};
  Sites::raise(call, sites.add(sync, call), {ConstantInt::getAllOnesValue(call.getType())});
}

}  // namespace

void announce_matrix_accesses(Function& function, Sites& sites) {
  SmallVector<std::pair<CallInst*, abi::MatrixOp>, 0> calls;
  Instruction* meeting = nullptr;
  for (Instruction& instruction : instructions(function)) {
    if (simt::warp_op(instruction)) meeting = &instruction;
    const auto op = simt::matrix_op(instruction);
    if (!op) continue;
    support::ensure(meeting != nullptr, "a warp meets just before a matrix operation");
    meeting->setMetadata(kMatrixMeeting, MDNode::get(function.getContext(), {}));
    calls.emplace_back(cast<CallInst>(&instruction), *op);
  }
  for (const auto& [call, op] : calls) {
    if (op.result.place != MatrixPlace::kRegisters) announce(*call, op.result, true, sites);
    if (op.a.place != MatrixPlace::kRegisters) announce(*call, op.a, false, sites);
  }
}

}  // namespace anywarp::instrument
