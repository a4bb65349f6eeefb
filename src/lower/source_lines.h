// .file and .loc as LLVM's debug locations.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "ptx/module.h"

namespace anywarp::lower {

/// A module with no .file gets no debug information.
class SourceLines {
 public:
  SourceLines(llvm::Module& module, const ptx::Module& source);

  void begin(const ptx::Function& source, llvm::Function& function);
  /// Of an entry of the current function's locations; line 0 for ptx::Location::kNone.
  llvm::DILocation* location(std::uint32_t index);
  void finish() { builder_.finalize(); }

 private:
  llvm::DIFile* file(std::uint32_t number);
  llvm::DISubprogram* subprogram(std::string_view name, const ptx::Location& start);

  const ptx::Module& source_;
  llvm::DIBuilder builder_;
  llvm::DICompileUnit* unit_ = nullptr;
  std::map<std::string_view, llvm::DISubprogram*> inlined_;  ///< by label

  const ptx::Function* function_ = nullptr;
  llvm::DISubprogram* subprogram_ = nullptr;
  std::vector<llvm::DILocation*> locations_;
};

}  // namespace anywarp::lower
