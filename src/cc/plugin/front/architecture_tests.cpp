#include "cc/plugin/front/architecture_tests.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace anywarp::cc {
namespace {

llvm::cl::opt<std::string> reading_mark(
    "anywarp-mark-architecture-reading",
    llvm::cl::desc("Make this file once the source reads the value of __CUDA_ARCH__"));

constexpr llvm::StringRef kArchitectureMacro = "__CUDA_ARCH__";

/// In the order in which they begin. One that is still open ends with its file.
std::vector<clang::SourceRange> architecture_tests;

class ArchitectureWatch : public clang::PPCallbacks {
 public:
  explicit ArchitectureWatch(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (is_marked_ || reading_mark.empty() || !is_architecture(name)) return;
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

  void If(clang::SourceLocation place, clang::SourceRange condition,
          ConditionValueKind /*value*/) override {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    const llvm::StringRef text = clang::Lexer::getSourceText(
        clang::CharSourceRange::getCharRange(place, sources.getExpansionLoc(condition.getEnd())),
        sources, preprocessor_.getLangOpts());
    // A condition that is one macro ends where that starts.
    const llvm::StringRef rest(text.end(), text.empty() ? 0 : strcspn(text.end(), "\n"));
    if (text.contains(kArchitectureMacro) || rest.contains(kArchitectureMacro)) open(place);
  }

  void Ifdef(clang::SourceLocation place, const clang::Token& name,
             const clang::MacroDefinition& /*macro*/) override {
    if (is_architecture(name)) open(place);
  }

  void Ifndef(clang::SourceLocation place, const clang::Token& name,
              const clang::MacroDefinition& /*macro*/) override {
    if (is_architecture(name)) open(place);
  }

  void Endif(clang::SourceLocation place, clang::SourceLocation start) override {
    if (open_.empty() || architecture_tests[open_.back()].getBegin() != start) return;
    architecture_tests[open_.pop_back_val()].setEnd(place);
  }

 private:
  static bool is_architecture(const clang::Token& name) {
    return name.getIdentifierInfo()->getName() == kArchitectureMacro;
  }

  void open(clang::SourceLocation place) {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    open_.push_back(architecture_tests.size());
    architecture_tests.emplace_back(place, sources.getLocForEndOfFile(sources.getFileID(place)));
  }

  clang::Preprocessor& preprocessor_;
  llvm::SmallVector<std::size_t> open_;
  bool is_marked_ = false;
};

}  // namespace

void watch_architecture_tests(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<ArchitectureWatch>(preprocessor));
}

clang::SourceLocation enclosing_architecture_test(clang::SourceLocation place) {
  assert(place.isFileID());
  // Each inclusion of a file has one run of locations, so their numbers can be compared.
  for (const clang::SourceRange& test : llvm::reverse(architecture_tests)) {
    if (test.getBegin() < place && place < test.getEnd()) return test.getBegin();
  }
  return {};
}

}  // namespace anywarp::cc
