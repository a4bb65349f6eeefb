// For C and C++ files, which nvcc would hand to g++: the parts of the front end's work that have
// nothing to do with CUDA.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/SemaConsumer.h>

#include "cc/plugin/front/nesting.h"
#include "cc/plugin/front/rewriting.h"

namespace anywarp::cc {
namespace {

class PlainDeclarations : public clang::SemaConsumer {
 public:
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) rewrite_expressions(*sema_, *declaration);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    rewrite_expressions(*sema_, *variable);
  }

 private:
  clang::Sema* sema_ = nullptr;
};

class PlainSource : public clang::PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }
  bool ParseArgs(const clang::CompilerInstance& compiler,
                 const std::vector<std::string>& /*arguments*/) override {
    return !compiler.getLangOpts().CUDA;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    limit_nesting(compiler.getPreprocessor());
    return std::make_unique<PlainDeclarations>();
  }
};

const clang::FrontendPluginRegistry::Add<PlainSource> kPlainSource("anywarp-plain-source", "");

}  // namespace
}  // namespace anywarp::cc
