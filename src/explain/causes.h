// Traces a decision of the plan back to the source line that forced it.
#pragma once

#include <string>

#include "explain/expenses.h"
#include "explain/report.h"
#include "simt/plan/plan.h"

namespace anywarp::explain {

/// Code without a line, such as the math library's, gets that of its call or of its neighbours.
Place place_of(const llvm::Instruction& instruction);

struct Origin {
  std::string text;                       ///< such as "a value loaded from memory at line 12"
  Expense expense = Expense::kIrregular;  ///< of an access that has the value as its address
};

/// What first made a varying value vary.
Origin origin_of(const simt::Plan& plan, const llvm::Value& varying, const Place& viewer);

}  // namespace anywarp::explain
