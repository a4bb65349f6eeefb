#include "cc/plugin/reads_ahead.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include <tuple>

#include "abi/thread_ir.h"
#include "cc/plugin/header_lines.h"
#include "producers/marks.h"

namespace anywarp::cc {
namespace {

/// The file, the line and the column, which is all that a `.loc` holds.
using SourcePosition = std::tuple<llvm::StringRef, unsigned, unsigned>;

SourcePosition source_position(const llvm::DILocation& location) {
  return {location.getFilename(), location.getLine(), location.getColumn()};
}

bool may_read_shared_memory(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  if (load == nullptr) return instruction.mayReadFromMemory();
  const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand());
  const unsigned space = object->getType()->getPointerAddressSpace();
  return !llvm::isa<llvm::AllocaInst>(object) &&
         (space == abi::kGenericSpace || space == abi::kSharedSpace);
}

const llvm::DILocation* moved(const llvm::DILocation& location, unsigned line, unsigned column) {
  return llvm::DILocation::get(location.getContext(), line, column, location.getScope(),
                               location.getInlinedAt());
}

}  // namespace

std::vector<llvm::Instruction*> find_reads_in(
    llvm::Function& function, llvm::function_ref<bool(std::string_view)> reads_ahead) {
  std::vector<llvm::Instruction*> reads;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location != nullptr && may_read_shared_memory(instruction) &&
        reads_ahead(function_name_at(*location)))
      reads.push_back(&instruction);
  }
  return reads;
}

void mark_reads_ahead(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> reads) {
  if (reads.empty()) return;
  const llvm::DenseSet<const llvm::Instruction*> is_chosen(reads.begin(), reads.end());
  // All the code of a macro or of an inlined library call has one position.
  llvm::DenseSet<SourcePosition> taken;
  for (const llvm::Instruction& other : llvm::instructions(function)) {
    if (other.getDebugLoc() && may_read_shared_memory(other) && !is_chosen.contains(&other))
      taken.insert(source_position(*other.getDebugLoc()));
  }

  // At the end of a block, the marks come between no two accesses, and lend no other code their
  // lines.
  llvm::IRBuilder<> builder(function.getEntryBlock().getTerminator());
  llvm::InlineAsm* mark = llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false),
                                               producers::mark_text(producers::kReadsAheadMark), "",
                                               /*hasSideEffects=*/true);
  llvm::DenseSet<SourcePosition> marked;
  for (llvm::Instruction* read : reads) {
    const llvm::DILocation* location = read->getDebugLoc().get();
    // A read that was merged from two has no line to be known by, and gets that of its function.
    if (location->getLine() == 0)
      location = moved(*location, location->getScope()->getSubprogram()->getLine(), 0);
    // LLVM turns a column that is too large into 0, so the search goes round the line.
    while (taken.contains(source_position(*location)))
      location = moved(*location, location->getLine(), location->getColumn() + 1);
    read->setDebugLoc(location);
    if (!marked.insert(source_position(*location)).second) continue;
    builder.SetCurrentDebugLocation(location);
    builder.CreateCall(mark)->setOnlyAccessesInaccessibleMemory();
  }
}

}  // namespace anywarp::cc
