// What all families of kernels are written with: random choices, registers and lines of PTX.
#pragma once

#include <fmt/format.h>

#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "generator.h"

namespace anywarp::random {

enum class Type : std::uint8_t { kPredicate, kU16, kU32, kU64, kF32, kF64 };

/// A PTX operand.
using Text = std::string;

class Scribe {
 protected:
  explicit Scribe(std::uint64_t seed) : random_(next_random(seed)) {}

  int below(int limit) { return static_cast<int>(next_random(random_) % limit); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool one_in(int odds) { return below(odds) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(static_cast<int>(choices.size()))];
  }

  template <class... Arguments>
  void emit(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    code_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + ";\n";
  }
  /// Emits `opcode result, operands` and gives the result, a new register.
  template <class... Operands>
  Text op(Type type, const Text& opcode, const Operands&... operands) {
    return instruction(type, opcode, {fmt::to_string(operands)...});
  }
  template <class... Operands>
  Text word(const Text& opcode, const Operands&... operands) {
    return op(Type::kU32, opcode, operands...);
  }
  template <class... Operands>
  Text wide(const Text& opcode, const Operands&... operands) {
    return op(Type::kU64, opcode, operands...);
  }
  template <class Right>
  Text test(const Text& comparison, const Text& left, const Right& right) {
    return op(Type::kPredicate, "setp." + comparison, left, right);
  }

  Text fresh(Type type);
  void move(Type type, const Text& to, const Text& from);
  Text instruction(Type type, const Text& opcode, const std::vector<Text>& operands);
  Text new_label();
  void put(const Text& label);
  void removable(const std::function<void()>& write);
  void declare_registers();

  std::uint64_t random_;
  // Of the function that is being written.
  std::string code_;
  std::array<int, 6> registers_{};

 private:
  int labels_ = 0;
};

}  // namespace anywarp::random
