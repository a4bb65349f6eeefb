#include "explain/estimate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "explain/causes.h"
#include "explain/repeats.h"

namespace anywarp::explain {

using namespace llvm;
using simt::Node;
using simt::Plan;

namespace {

constexpr std::size_t kMostLinesRanked = 5;
/// The dearest line is shown whatever its share.
constexpr double kLeastPercentRanked = 5;

struct LineCost {
  Place place;
  double total = 0;
  double in_loops = 0;
  std::map<Expense, double> by_expense;
  std::map<Expense, std::set<std::string_view>> forms;

  /// What the user could improve counts double, as it is the more useful to hear of.
  [[nodiscard]] Expense main_expense() const {
    const auto weight = [](const auto& part) {
      return has_better_form(part.first) ? 2 * part.second : part.second;
    };
    return std::ranges::max_element(by_expense, {}, weight)->first;
  }
};

std::string reason_for(const LineCost& line) {
  const Expense expense = line.main_expense();
  std::string reason(advice_on(expense).reason);
  if (const auto forms = line.forms.find(expense); forms != line.forms.end())
    reason = fmt::format("{} {}", fmt::join(forms->second, " and "), reason);
  return 2 * line.in_loops > line.total ? reason + ", in a loop" : reason;
}

std::string ranking_of(std::vector<LineCost> lines, double total, bool can_be_tuned) {
  std::ranges::sort(lines, {}, [](const LineCost& line) {
    return std::tuple(-line.total, line.place.line, std::string_view(line.place.file));
  });
  std::string text;
  std::map<Expense, Place> advised;
  for (const LineCost& line : ArrayRef(lines).take_front(kMostLinesRanked)) {
    const double percent = 100 * line.total / total;
    if (!text.empty() && percent < kLeastPercentRanked) break;
    text += fmt::format("{:5.0f}%  {}: {}\n", percent, line.place.seen_from({}), reason_for(line));
    const auto [first, is_new] = advised.try_emplace(line.main_expense(), line.place);
    if (!is_new) {
      text += fmt::format("        See the advice for {}.\n", first->second.seen_from(line.place));
      continue;
    }
    const Advice advice = advice_on(line.main_expense());
    text += fmt::format("        {}\n", advice.help);
    if (can_be_tuned && !advice.tuning.empty()) text += fmt::format("        {}\n", advice.tuning);
  }
  return text;
}

}  // namespace

Estimate::Body& Estimate::body_of(const Plan& plan) {
  return bodies_[plan.flow().block(0).getParent()];
}

void Estimate::add_function(const Plan& plan) {
  Body& body = body_of(plan);
  body.repeats = guess_repeats(plan.flow());
  for (Node node = 0; node < plan.flow().size(); ++node) {
    for (const Instruction& instruction : plan.flow().block(node)) {
      const Price price = price_of(plan, instruction);
      body.positions[&instruction] = body.charges.size();
      body.charges.push_back({price.amount == 0 ? Place() : place_of(instruction), price,
                              body.repeats[node], plan.flow().loop(node) != nullptr});
    }
  }
}

void Estimate::add_cut(const Plan& plan, Node node, const Place& place) {
  Body& body = body_of(plan);
  body.charges.push_back(
      {place, price_of_cut(plan), body.repeats.at(node), plan.flow().loop(node) != nullptr});
}

void Estimate::set_form(const Plan& plan, const Instruction& instruction, simt::Form form) {
  Body& body = body_of(plan);
  const auto position = body.positions.find(&instruction);
  support::ensure(position != body.positions.end(), "a function is planned before it is widened");
  Charge& charge = body.charges[position->second];
  if (std::exchange(charge.has_form, true)) return;
  charge.place = place_of(instruction);
  charge.price = price_of(plan, instruction, form);
  if (form == simt::Form::kWideCall) {
    calls_[cast<CallInst>(instruction).getCalledFunction()].push_back(
        {instruction.getFunction(), charge.repeats});
  }
}

// The compiler has replaced recursion, so this ends at the kernel, which nothing calls.
double Estimate::runs_of(Key function, std::map<Key, double>& known) const {
  const auto calls = calls_.find(function);
  if (calls == calls_.end()) return 1;
  if (const auto answer = known.find(function); answer != known.end()) return answer->second;
  double runs = 0;
  for (const Call& call : calls->second) runs += call.repeats * runs_of(call.caller, known);
  return known[function] = runs;
}

std::string Estimate::text(bool can_be_tuned) const {
  std::map<std::pair<std::string, unsigned>, LineCost> lines;
  std::map<Key, double> known_runs;
  double total = 0;
  for (const auto& [function, body] : bodies_) {
    const double runs = runs_of(function, known_runs);
    for (const Charge& charge : body.charges) {
      const double cost = runs * charge.repeats * charge.price.amount;
      total += cost;
      if (cost == 0 || charge.place.line == 0) continue;
      LineCost& line = lines[{charge.place.file, charge.place.line}];
      line.place = charge.place;
      line.total += cost;
      if (charge.is_in_loop) line.in_loops += cost;
      line.by_expense[charge.price.expense] += cost;
      if (!charge.price.form.empty()) line.forms[charge.price.expense].insert(charge.price.form);
    }
  }
  if (lines.empty()) return "";
  const auto costs = make_second_range(lines);
  return "Likely to cost most (an estimate from the code alone; nothing was timed)\n" +
         ranking_of({costs.begin(), costs.end()}, total, can_be_tuned) + "\n";
}

}  // namespace anywarp::explain
