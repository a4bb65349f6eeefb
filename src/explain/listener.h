// Puts the widener's remarks on one kernel into words.
#pragma once

#include "explain/report.h"
#include "simt/widen/remarks.h"

namespace anywarp::explain {

class Listener final : public simt::Remarks {
 public:
  explicit Listener(Report& report) : report_(report) {}

  void planned(const simt::Plan& plan) override;
  void widened(const simt::Plan& plan, const llvm::Instruction& instruction,
               simt::Form form) override;

  [[nodiscard]] unsigned cuts() const { return cuts_; }

 private:
  void note_branch(const simt::Plan& plan, simt::Node node);
  void note_cut(const simt::Plan& plan, simt::Node node);

  Report& report_;
  unsigned cuts_ = 0;
};

}  // namespace anywarp::explain
