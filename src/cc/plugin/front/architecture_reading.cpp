#include "cc/plugin/front/architecture_reading.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

namespace anywarp::cc {
namespace {

llvm::cl::opt<std::string> reading_mark(
    "anywarp-mark-architecture-reading",
    llvm::cl::desc("Make this file once the source reads the value of __CUDA_ARCH__"));

class ArchitectureWatch : public clang::PPCallbacks {
 public:
  explicit ArchitectureWatch(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (is_marked_ || name.getIdentifierInfo()->getName() != "__CUDA_ARCH__") return;
    // Through this macro, our own headers choose among instructions that give the same result.
    if (name.getLocation().isMacroID() &&
        preprocessor_.getImmediateMacroName(name.getLocation()) == "ANYWARP_ARCH") {
      return;
    }
    std::error_code error;
    const llvm::raw_fd_ostream mark(reading_mark, error);
    if (error)
      preprocessor_.Diag(name, clang::diag::err_cannot_open_file)
          << reading_mark << error.message();
    is_marked_ = true;
  }

 private:
  clang::Preprocessor& preprocessor_;
  bool is_marked_ = false;
};

}  // namespace

void watch_architecture_reading(clang::Preprocessor& preprocessor) {
  if (reading_mark.empty()) return;
  preprocessor.addPPCallbacks(std::make_unique<ArchitectureWatch>(preprocessor));
}

}  // namespace anywarp::cc
