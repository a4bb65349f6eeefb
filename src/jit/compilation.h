// Runs passes over one module, dumps it after each if asked, and generates its code.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace anywarp::jit {

class Compilation {
 public:
  /// Dumps go to `dump_folder`/`name`, unless the folder is empty. LLVM's verifier always sees the
  /// first and the last IR, and if `verifies`, all that LLVM's passes are given.
  Compilation(std::unique_ptr<llvm::Module> module, const std::string& dump_folder,
              const std::string& name, bool verifies);

  [[nodiscard]] llvm::Module& module() const { return *module_; }
  void pass(const char* name, llvm::function_ref<void()> run);
  /// `passes` is in the syntax of `opt -passes`.
  void llvm_passes(const char* name, const char* passes);
  enum class Effort : bool { kUsual, kLeast };
  std::string emit_object(Effort effort);

 private:
  void verify() const;
  void dump(const std::string& name, const std::string& text) const;
  std::string emit(llvm::Module& module, llvm::CodeGenFileType type) const;

  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<llvm::TargetMachine> code_generator_;
  bool verifies_;
  std::string dump_folder_;
  const char* last_pass_ = "lower";
  unsigned passes_run_ = 0;
};

}  // namespace anywarp::jit
