// Puts the widener's remarks on one kernel into words, and passes them to the estimate.
#pragma once

#include "explain/estimate.h"
#include "explain/report.h"
#include "simt/widen/remarks.h"

namespace anywarp::explain {

class Listener final : public simt::Remarks {
 public:
  Listener(Report& report, Estimate& estimate) : report_(report), estimate_(estimate) {}

  void planned(const simt::Plan& plan) override;
  void widened(const simt::Plan& plan, const llvm::Instruction& instruction,
               simt::Form form) override;

  [[nodiscard]] unsigned cuts() const { return cuts_; }

 private:
  void note_branch(const simt::Plan& plan, simt::Node node);
  void note_cut(const simt::Plan& plan, simt::Node node);

  Report& report_;
  Estimate& estimate_;
  unsigned cuts_ = 0;
};

}  // namespace anywarp::explain
