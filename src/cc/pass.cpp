#include "cc/pass.h"

#include "abi/nesting_limit.h"
#include "cc/diagnostics.h"
#include "cc/error.h"
#include "cc/make_rule.h"

namespace anywarp::cc {

Pass::Pass(const SourceUnit& unit, Words command, const Words& goal, bool piped_input)
    : report_(unit.steps.temporary("report")), rule_(unit.steps.temporary("rule")) {
  append(command, goal);
  append(command, {unit.options.dependencies.system_headers ? "-MD" : "-MMD", "-MF", rule_, "-MT",
                   "target"});
  step_ = unit.steps.start(
      command,
      {.piped_input = piped_input, .error_file = report_, .stack_bytes = abi::kCompilerStackBytes});
}

bool Pass::has_ended() const { return !step_ || step_->has_ended(); }

bool Pass::succeeds() {
  if (!succeeded_) succeeded_ = cc::succeeds(step_);
  return *succeeded_;
}

void Pass::feed(std::string_view bytes) {
  if (step_) step_->feed(bytes);
}

Words Pass::finish(const SourceUnit& unit, const std::vector<Pass*>& passes) {
  bool failed = false;
  Words reports;
  for (Pass* pass : passes) {
    failed = !pass->succeeds() || failed;
    reports.push_back(unit.steps.read(pass->report_));
  }
  fmt::print(stderr, "{}", merge_diagnostics(reports));
  if (failed) throw StepFailed();
  Words files;
  for (const Pass* pass : passes) add_prerequisites(files, unit.steps.read(pass->rule_));
  return files;
}

}  // namespace anywarp::cc
