// LLVM clears the high bits of a mask register with `kmovb` or `kmovw`, but its register allocator
// takes those for plain copies. If the result is spilled, the source is spilled in its place, high
// bits and all, and a masked store of 8 bytes then writes up to 16. So each such move becomes an
// `or` of the register with itself, which clears the same bits.
#include "jit/mask_moves.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "support/internal_error.h"

namespace anywarp::jit {

using namespace llvm;

namespace {

/// LLVM does not install the header with a target's opcodes, so they are found by name.
unsigned opcode_named(const TargetInstrInfo& instructions, StringRef name) {
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode) {
    if (instructions.getName(opcode) == name) return opcode;
  }
  throw support::InternalError("LLVM has no instruction " + name.str());
}

class MaskMoves final : public MachineFunctionPass {
 public:
  MaskMoves() : MachineFunctionPass(id) {}

  bool runOnMachineFunction(MachineFunction& function) override {
    const TargetInstrInfo& instructions = *function.getSubtarget().getInstrInfo();
    static const SmallDenseMap<unsigned, unsigned> kOrOfMove = [&] {
      SmallDenseMap<unsigned, unsigned> opcodes;
      for (const std::string size : {"B", "W", "D"})
        opcodes[opcode_named(instructions, "KMOV" + size + "kk")] =
            opcode_named(instructions, "KOR" + size + "kk");
      return opcodes;
    }();
    bool changed = false;
    for (MachineBasicBlock& block : function) {
      for (MachineInstr& move : make_early_inc_range(block)) {
        const auto found = kOrOfMove.find(move.getOpcode());
        if (found == kOrOfMove.end()) continue;
        const Register source = move.getOperand(1).getReg();
        BuildMI(block, move, move.getDebugLoc(), instructions.get(found->second),
                move.getOperand(0).getReg())
            .addReg(source)
            .addReg(source);
        move.eraseFromParent();
        changed = true;
      }
    }
    return changed;
  }

 private:
  static inline char id = 0;
};

}  // namespace

void protect_mask_moves() {
  static const auto& registration = *new RegisterTargetPassConfigCallback(
      [](TargetMachine& machine, PassManagerBase& /*passes*/, TargetPassConfig* pipeline) {
        if (machine.getTargetTriple().isX86() &&
            machine.getTargetFeatureString().contains("+avx512f"))
          pipeline->insertPass(&FinalizeISelID, new MaskMoves);
      });
  static_cast<void>(registration);
}

}  // namespace anywarp::jit
