// For `profile`: one event for each basic block, and one for each branch of the PTX.
#include <llvm/IR/DebugInfoMetadata.h>

#include "instrument/sites.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;
using abi::EventKind;

void count_instructions(Function& function, Sites& sites) {
  struct Line {
    const Instruction* first;
    abi::Site site{.kind = EventKind::kInstructions};
  };
  for (BasicBlock& block : function) {
    SmallVector<Instruction*> marks;
    MapVector<std::pair<const DIFile*, unsigned>, Line> lines;
    for (Instruction& mark : block) {
      if (!simt::is_call_to(mark, abi::kInstruction)) continue;
      marks.push_back(&mark);
      const DILocation* place = place_of(mark);
      const auto key = place != nullptr
                           ? std::pair<const DIFile*, unsigned>(place->getFile(), place->getLine())
                           : std::pair<const DIFile*, unsigned>();
      abi::Site& site = lines.insert({key, Line{&mark}}).first->second.site;
      site.detail += 1;
      site.operations += cast<ConstantInt>(mark.getOperand(0))->getZExtValue();
    }
    if (marks.empty()) continue;

    const abi::Site start{.detail = static_cast<std::uint32_t>(lines.size()),
                          .kind = EventKind::kBasicBlock};
    Sites::raise(*marks.front(), sites.add(start, *marks.front()));
    for (const Line& line : make_second_range(lines)) sites.add(line.site, *line.first);
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (cast<ConstantInt>(marks.back()->getOperand(1))->isOne() && branch != nullptr &&
        branch->isConditional())
      Sites::raise(*branch, sites.add({.kind = EventKind::kBranch}, *branch),
                   {branch->getCondition()});
    for (Instruction* mark : marks) mark->eraseFromParent();
  }
}

}  // namespace anywarp::instrument
