// Generated code's view of the tables in which threads stand (see abi/waiting.h).
#pragma once

#include <map>

#include "abi/waiting.h"
#include "simt/widen/gang.h"

namespace anywarp::simt {

class Tables {
 public:
  /// A ready table for each of `regions` but the first, and a waiting table for each wait.
  Tables(Gang& gang, llvm::ArrayRef<Node> regions, Arena& state);

  [[nodiscard]] unsigned ready(Node region) const { return ready_.at(region); }
  [[nodiscard]] unsigned waiting(Node region) const { return waiting_.at(region); }
  [[nodiscard]] bool has_waits() const { return !waiting_.empty(); }

  /// All threads come to the region together, so its flag says all.
  [[nodiscard]] bool is_implied(Node region) const;

  /// For the start of a block.
  void clear();

  llvm::Value* address(unsigned table);
  llvm::Value* peek(llvm::Value* table, llvm::Value* gang_index);
  /// Removes and gives the current gang's lanes.
  llvm::Value* take(llvm::Value* table);
  /// Adds lanes of the current gang.
  void add(unsigned table, llvm::Value* mask);

  // A few flags are kept in registers, and many stay in the block's state.
  llvm::Value* is_flagged(unsigned table);
  llvm::Value* is_only_flagged(unsigned table);
  llvm::Value* any_ready();
  llvm::Value* any_flagged();
  void flag(unsigned table);
  void unflag(unsigned table);
  void restore_flags();
  /// Calls one of the functions of abi/waiting.h.
  llvm::Value* release(const char* function);

  /// The current gang's lanes of an operand array.
  llvm::Value* operands(abi::WaitOperand operand);

 private:
  llvm::Value* entry(llvm::Value* table, llvm::Value* gang_index);
  llvm::Value* flag_word(unsigned word);
  void set_flag_word(unsigned word, llvm::Value* flags);
  llvm::Value* saved_flags(unsigned word);
  llvm::Function* flag_counter();
  llvm::Value* any_of_flags(llvm::function_ref<std::uint64_t(unsigned word)> which);
  llvm::Constant* write_map();

  Gang& gang_;
  llvm::IRBuilder<>& builder_;
  llvm::DenseMap<Node, unsigned> ready_;
  std::map<Node, unsigned> waiting_;
  unsigned stored_tables_ = 0;  ///< the implied ones come last
  abi::WaitMap map_{};
  unsigned flag_words_ = 0;
  std::vector<llvm::Value*> flags_;  ///< a variable for each word, or none
};

}  // namespace anywarp::simt
