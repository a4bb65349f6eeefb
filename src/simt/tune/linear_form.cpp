#include "simt/tune/linear_form.h"

#include <llvm/IR/PatternMatch.h>

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

LinearForm LinearForm::of(Value* integer, InstructionTest opens) {
  constexpr unsigned kMostOpened = 24;
  const unsigned bits = integer->getType()->getIntegerBitWidth();
  LinearForm form{.constant = APInt::getZero(bits)};
  SmallVector<Term> work{{integer, APInt(bits, 1)}};
  for (unsigned opened = 0; !work.empty();) {
    const auto [value, factor] = work.pop_back_val();
    const APInt* constant = nullptr;
    if (match(value, m_APInt(constant))) {
      form.constant += *constant * factor;
      continue;
    }
    Value* left = nullptr;
    Value* right = nullptr;
    const auto* step = dyn_cast<BinaryOperator>(value);
    const bool may_open = step != nullptr && opened++ < kMostOpened && opens(*step);
    if (may_open && match(value, m_Add(m_Value(left), m_Value(right)))) {
      work.append({{right, factor}, {left, factor}});
    } else if (may_open && match(value, m_Sub(m_Value(left), m_Value(right)))) {
      work.append({{right, -factor}, {left, factor}});
    } else if (may_open && match(value, m_Not(m_Value(left)))) {
      work.push_back({left, -factor});
      form.constant -= factor;
    } else if (may_open && match(value, m_Mul(m_Value(left), m_APInt(constant)))) {
      work.push_back({left, factor * *constant});
    } else if (may_open && match(value, m_Shl(m_Value(left), m_APInt(constant))) &&
               constant->ult(bits)) {
      work.push_back({left, factor << *constant});
    } else if (auto* same = std::ranges::find(form.terms, value, &Term::value);
               same != form.terms.end()) {
      same->factor += factor;
    } else {
      form.terms.push_back({value, factor});
    }
  }
  erase_if(form.terms, [](const Term& term) { return term.factor.isZero(); });
  return form;
}

}  // namespace anywarp::simt
