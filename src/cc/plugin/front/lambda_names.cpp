#include "cc/plugin/front/lambda_names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/xxhash.h>

#include "cc/plugin/front/architecture_tests.h"

namespace anywarp::cc {
namespace {

/// Whether the source says __device__ on it, which nvcc requires of a kernel's lambda.
bool is_extended(const clang::CXXRecordDecl& lambda) {
  const clang::CXXMethodDecl* body = lambda.getLambdaCallOperator();
  return body != nullptr && llvm::any_of(body->specific_attrs<clang::CUDADeviceAttr>(),
                                         [](const auto* mark) { return !mark->isImplicit(); });
}

/// The lambdas of one function that have the same key are counted, and no others.
unsigned key_of(const clang::CXXRecordDecl& lambda) {
  constexpr unsigned kPerLine = 1000;
  constexpr unsigned kAboveLines = 1U << 30;
  const clang::SourceManager& sources = lambda.getASTContext().getSourceManager();
  const clang::SourceLocation place = agreed_place(lambda);
  // This shows in reports: the second lambda of line 37 is number 37002.
  if (is_extended(lambda)) return sources.getExpansionLineNumber(place) * kPerLine;
  // A plain one matters if it encloses a kernel's. One use of a macro may make many, of which only
  // some are for both sides, so where the macro spells each counts too.
  const std::array position = {sources.getExpansionLineNumber(place),
                               sources.getExpansionColumnNumber(place),
                               sources.getSpellingLineNumber(lambda.getLocation()),
                               sources.getSpellingColumnNumber(lambda.getLocation())};
  const llvm::ArrayRef bytes(reinterpret_cast<const std::uint8_t*>(&position), sizeof position);
  return kAboveLines + llvm::xxh3_64bits(bytes) % kAboveLines;
}

clang::UnsignedOrNone number_by_place(clang::ASTContext& /*context*/,
                                      const clang::NamedDecl* declaration) {
  const auto* lambda = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
  if (lambda == nullptr || !lambda->isLambda()) return std::nullopt;
  const unsigned key = key_of(*lambda);
  unsigned number = key + 1;
  for (const clang::Decl* sibling : lambda->getLexicalDeclContext()->decls()) {
    if (sibling == lambda) break;
    const auto* other = llvm::dyn_cast<clang::CXXRecordDecl>(sibling);
    if (other != nullptr && other->isLambda() &&
        other->getLambdaContextDecl() == lambda->getLambdaContextDecl() && key_of(*other) == key) {
      ++number;
    }
  }
  return number;
}

}  // namespace

std::unique_ptr<clang::MangleContext> make_agreed_mangler(clang::ASTContext& context) {
  return std::unique_ptr<clang::MangleContext>(
      clang::ItaniumMangleContext::create(context, context.getDiagnostics(), number_by_place));
}

clang::SourceLocation agreed_place(const clang::CXXRecordDecl& lambda) {
  const clang::SourceLocation place =
      lambda.getASTContext().getSourceManager().getExpansionLoc(lambda.getLocation());
  // nvcc lets each branch of `#ifdef __CUDA_ARCH__` have its own text for the same lambda.
  const clang::SourceLocation test =
      is_extended(lambda) ? enclosing_architecture_test(place) : clang::SourceLocation();
  return test.isValid() ? test : place;
}

}  // namespace anywarp::cc
