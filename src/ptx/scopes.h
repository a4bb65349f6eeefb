// The variables that are in scope inside a function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/module.h"

namespace anywarp::ptx {

class Scopes {
 public:
  void open() { starts_.push_back(bindings_.size()); }
  void close();

  /// `range` is N of `%r<N>`, or 0. False if the innermost scope already has the name.
  bool declare(std::string_view name, std::uint32_t range, Operand meaning);
  [[nodiscard]] std::optional<Operand> find(std::string_view name) const;

 private:
  /// A position in bindings_ plus one, so that 0 is none and an inner one is greater.
  using Position = std::size_t;
  struct Binding {
    Operand meaning;
    std::uint32_t range;
    Position* slot;
    Position shadowed;
  };

  std::unordered_map<std::string_view, Position> names_;
  std::unordered_map<std::string_view, Position> range_prefixes_;
  std::vector<Binding> bindings_;
  std::vector<std::size_t> starts_;
};

}  // namespace anywarp::ptx
