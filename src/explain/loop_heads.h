// Finds the loops in a line of source text. A loop that was unrolled has left no other trace.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace anywarp::explain {

/// From `for` or `while` to its closing parenthesis, or else the line's end. Columns count from 1.
struct LoopHead {
  std::size_t first_column = 0;
  std::size_t last_column = 0;

  [[nodiscard]] bool contains(unsigned column) const {
    return first_column <= column && column <= last_column;
  }
};

std::vector<LoopHead> find_loop_heads(llvm::StringRef line);

}  // namespace anywarp::explain
