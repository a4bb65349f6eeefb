// The mode applies to doubles too, which a GPU never flushes. Those that come from floats, integers
// and constants, as in `x * 0.5`, are mostly too coarse ever to be subnormal, and that is proved.
#include "lower/flush_mode.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "ptx/layout.h"

namespace anywarp::lower {
namespace {

using llvm::StringRef;
using ptx::Operand;

/// An opcode's words, whether or not it is supported.
class Words {
 public:
  explicit Words(const ptx::Instruction& instruction) {
    StringRef(instruction.opcode).split(words_, '.');
  }

  [[nodiscard]] bool is(std::initializer_list<StringRef> names) const {
    return llvm::is_contained(names, words_.front());
  }
  [[nodiscard]] bool has(std::initializer_list<StringRef> modifiers) const {
    return llvm::any_of(words_,
                        [&](StringRef word) { return llvm::is_contained(modifiers, word); });
  }
  [[nodiscard]] StringRef result_type() const {
    const auto* first = llvm::find_if(words_, is_type);
    return first == words_.end() ? "" : *first;
  }
  [[nodiscard]] StringRef source_type() const {
    const auto types = llvm::reverse(words_);
    const auto last = llvm::find_if(types, is_type);
    return last == types.end() ? "" : *last;
  }
  [[nodiscard]] bool is_directed() const { return has({"rz", "rm", "rp"}); }

 private:
  static bool is_type(StringRef word) {
    return word.size() > 1 && StringRef("fsub").contains(word[0]) && llvm::isDigit(word[1]);
  }

  llvm::SmallVector<StringRef, 8> words_;
};

/// A finite double is a whole multiple of 2^-fraction, and at most 2^whole.
struct Digits {
  static constexpr int kUnknown = 1 << 12;
  static constexpr int kLeastNormal = 1022;
  static constexpr int kPrecision = 53;

  int whole = 0;
  int fraction = 0;

  static Digits unknown() { return {kUnknown, kUnknown}; }
  static Digits of_float() { return {128, 149}; }
  static Digits of(double number) {
    if (number == 0 || !std::isfinite(number)) return {};
    const int exponent = std::ilogb(number);
    return {std::max(0, exponent + 1), std::max(0, kPrecision - exponent)};
  }

  [[nodiscard]] bool is_never_subnormal() const { return fraction <= kLeastNormal; }
  [[nodiscard]] Digits either(Digits other) const {
    return {std::min(kUnknown, std::max(whole, other.whole)),
            std::min(kUnknown, std::max(fraction, other.fraction))};
  }
  Digits operator+(Digits other) const { return {either(other).whole + 1, either(other).fraction}; }
  Digits operator*(Digits other) const { return {whole + other.whole, fraction + other.fraction}; }
  Digits operator/(Digits other) const {
    return {whole + other.fraction, fraction + other.whole + kPrecision};
  }
  bool operator==(const Digits&) const = default;
};

/// What each register of a function may hold as a double, anywhere in it.
class Doubles {
 public:
  explicit Doubles(const ptx::Function& function) : function_(function) {
    // What still grows after this many passes grows in a loop.
    constexpr int kPatientPasses = 3;
    for (int pass = 0;; ++pass) {
      bool changed = false;
      for (const ptx::Instruction& instruction : function.instructions) {
        const auto operands = function.operands_of(instruction);
        if (!operands.empty())
          changed |= assign(operands[0], result_of(instruction), pass > kPatientPasses);
      }
      if (!changed) return;
      if (pass == kMaxPasses) break;
    }
    is_settled_ = false;
  }

  /// Whether no double that the instruction reads or makes is subnormal.
  [[nodiscard]] bool stays_normal(const ptx::Instruction& instruction, const Words& words) const {
    auto operands = function_.operands_of(instruction);
    if (words.is({"setp", "set", "cvt"})) {
      const std::size_t sources = words.is({"cvt"}) ? 1 : 2;
      if (operands.size() <= sources) return false;
      operands = operands.subspan(1, sources);
    }
    return is_settled_ && llvm::all_of(operands, [&](const Operand& operand) {
             return digits_of(operand).is_never_subnormal();
           });
  }

 private:
  static constexpr int kMaxPasses = 32;

  [[nodiscard]] Digits digits_of(const Operand& operand) const {
    if (operand.kind == Operand::Kind::kFloat64 || operand.kind == Operand::Kind::kInteger)
      return Digits::of(std::bit_cast<double>(operand.value));
    if (operand.kind != Operand::Kind::kRegister ||
        operand.index < function_.result_count + function_.parameter_count)
      return Digits::unknown();
    const auto known = registers_.find({operand.index, operand.count});
    return known == registers_.end() ? Digits{} : known->second;
  }

  [[nodiscard]] Digits result_of(const ptx::Instruction& instruction) const {
    const Words words(instruction);
    const auto operands = function_.operands_of(instruction);
    const auto in = [&](std::size_t index) {
      return index < operands.size() ? digits_of(operands[index]) : Digits::unknown();
    };
    if (!words.has({"f64", "b64"})) return Digits::unknown();
    if (words.is({"mov", "abs", "neg"})) return in(1);
    if (words.is({"selp", "min", "max"})) return in(1).either(in(2));
    if (words.is({"add", "sub"})) return in(1) + in(2);
    if (words.is({"mul"})) return in(1) * in(2);
    if (words.is({"fma", "mad"})) return (in(1) * in(2)) + in(3);
    if (words.is({"div"})) return in(1) / in(2);
    if (words.is({"rcp"})) return Digits{} / in(1);
    if (words.is({"sqrt"})) return in(1) / Digits{};
    if (!words.is({"cvt"}) || words.result_type() != "f64") return Digits::unknown();
    return words.source_type() == "f64" ? in(1) + Digits{} : Digits::of_float();
  }

  /// Whether anything changed.
  bool assign(const Operand& target, Digits digits, bool gives_up) {
    using enum Operand::Kind;
    if (target.kind == kVector || target.kind == kList || target.kind == kPair) {
      bool changed = false;
      for (const Operand& part : function_.parts_of(target))
        changed |= assign(part, Digits::unknown(), gives_up);
      return changed;
    }
    if (target.kind != kRegister) return false;
    Digits& known = registers_[{target.index, target.count}];
    Digits merged = known.either(digits);
    if (gives_up && merged.whole != known.whole) merged.whole = Digits::kUnknown;
    if (gives_up && merged.fraction != known.fraction) merged.fraction = Digits::kUnknown;
    return std::exchange(known, merged) != merged;
  }

  const ptx::Function& function_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Digits> registers_;
  bool is_settled_ = true;
};

/// `stays_normal` is asked only about doubles.
bool conversion_is_unharmed(const Words& words, llvm::function_ref<bool()> stays_normal) {
  const StringRef source = words.source_type();
  const StringRef result = words.result_type();
  if (source != "f32" && source != "f64") return true;
  if (words.has({"rzi", "rni"})) return true;  // a subnormal gives zero anyway
  if (result.starts_with("f16")) return source == "f32" && !words.has({"rm", "rp"});
  if (words.is_directed()) return false;
  return source == "f32" || result == "f32" ? words.has({"ftz"}) : stays_normal();
}

bool is_unharmed(const Words& words, llvm::function_ref<bool()> stays_normal) {
  if (words.has({"bf16", "bf16x2", "tf32"})) return false;
  if (!words.has({"f32", "f64"})) return true;
  if (words.is({"ld", "ldu", "st", "mov", "selp", "copysign", "abs", "neg", "tanh"})) return true;
  if (words.is({"tex", "tld4"})) return true;
  if (words.is({"testp"})) return !words.has({"normal", "subnormal"});
  // A GPU flushes these in global memory only.
  if (words.is({"atom", "red"})) return words.has({"f32"}) && words.has({"global"});
  if (words.is({"cvt"})) return conversion_is_unharmed(words, stays_normal);
  // Directed rounding is computed from residues, which may be subnormal.
  if (words.is_directed()) return false;
  if (words.source_type() == "f32") return words.has({"ftz"});
  return words.source_type() != "f64" || (!words.has({"approx"}) && stays_normal());
}

}  // namespace

FlushVerdict judge_flush_mode(const ptx::Module& module, const ptx::Function& kernel) {
  const auto functions = ptx::reachable_functions(module, kernel);
  const auto flushes_floats = [](const ptx::Instruction& instruction) {
    const StringRef opcode = instruction.opcode;
    return opcode.contains(".ftz") && opcode.contains(".f32");
  };
  if (llvm::none_of(functions, [&](const ptx::Function* function) {
        return llvm::any_of(function->instructions, flushes_floats);
      }))
    return {};
  for (const ptx::Function* function : functions) {
    std::optional<Doubles> doubles;
    for (const ptx::Instruction& instruction : function->instructions) {
      const Words words(instruction);
      const auto stays_normal = [&] {
        if (!doubles) doubles.emplace(*function);
        return doubles->stays_normal(instruction, words);
      };
      if (!is_unharmed(words, stays_normal)) return {true, function, &instruction};
    }
  }
  return {.has_ftz = true};
}

}  // namespace anywarp::lower
