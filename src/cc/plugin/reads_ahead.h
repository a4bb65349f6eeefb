// Tells `anywarp check` which reads may find shared memory that has no value yet.
//
// The mark for that (producers/marks.h) names a source position. The reads are found while they
// still have their own positions, and are marked once they have those that the PTX will show.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

namespace anywarp::cc {

/// The reads that were written in functions whose mangled names `reads_ahead` accepts. It needs
/// `record_function_names` to have run.
std::vector<llvm::Instruction*> find_reads_in(
    llvm::Function& function, llvm::function_ref<bool(std::string_view)> reads_ahead);

/// A read that shares its position with one that is not among `reads` moves to a free column.
void mark_reads_ahead(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> reads);

}  // namespace anywarp::cc
