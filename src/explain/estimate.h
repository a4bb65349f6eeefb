// Ranks a kernel's lines by what they are likely to cost, without running it.
//
// Each instruction has a price that follows from its form (prices.h). That is multiplied by how
// often its loops repeat it (repeats.h), and by how often its function is called.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <map>
#include <string>
#include <vector>

#include "explain/prices.h"
#include "explain/report.h"

namespace anywarp::explain {

class Estimate {
 public:
  /// Prices the whole function, as if the widener had nothing to remark on.
  void add_function(const simt::Plan& plan);
  void add_cut(const simt::Plan& plan, simt::Node node, const Place& place);
  /// Replaces the instruction's price. A later form is that of a fallback, and is left out.
  void set_form(const simt::Plan& plan, const llvm::Instruction& instruction, simt::Form form);

  /// The dearest lines, with advice.
  [[nodiscard]] std::string text(bool can_be_tuned) const;

 private:
  /// The IR is gone when the estimate is read, so its pointers serve only as keys.
  using Key = const llvm::Function*;

  struct Charge {
    Place place;
    Price price;
    double repeats = 1;
    bool is_in_loop = false;
    bool has_form = false;
  };
  struct Body {
    std::vector<double> repeats;  ///< by node
    std::vector<Charge> charges;
    llvm::DenseMap<const llvm::Instruction*, std::size_t> positions;  ///< in `charges`
  };
  struct Call {
    Key caller = nullptr;
    double repeats = 1;
  };

  Body& body_of(const simt::Plan& plan);
  /// How often a thread runs the function. `known` holds the answers so far.
  double runs_of(Key function, std::map<Key, double>& known) const;

  llvm::MapVector<Key, Body> bodies_;
  std::map<Key, std::vector<Call>> calls_;  ///< by callee
};

}  // namespace anywarp::explain
