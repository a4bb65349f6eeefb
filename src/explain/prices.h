// Roughly what one run of an instruction costs a gang, in simple vector instructions.
//
// The numbers only have to put lines in order, so they are round, and the same for all CPUs.
#pragma once

#include "explain/expenses.h"
#include "simt/widen/remarks.h"

namespace anywarp::explain {

struct Price {
  Expense expense = Expense::kScalar;
  double amount = 0;
  /// "gathers" or "lane loops", if the expense names only what scatters their addresses.
  std::string_view form{};
};

/// What a load, store or atomic moves for one lane.
std::int64_t bytes_of(const llvm::Instruction& access);

/// Of an instruction on which the widener makes no remark.
Price price_of(const simt::Plan& plan, const llvm::Instruction& instruction);
Price price_of(const simt::Plan& plan, const llvm::Instruction& instruction, simt::Form form);
Price price_of_cut(const simt::Plan& plan);

}  // namespace anywarp::explain
