#include "cc/plugin/front/lambda_names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/xxhash.h>

#include <map>

namespace anywarp::cc {
namespace {

/// From the `#if` to the `#endif` of each conditional that has several branches. Each inclusion of
/// a file has one run of locations, so their numbers can be compared.
std::map<clang::SourceLocation, clang::SourceLocation> alternatives;

class AlternativeWatch : public clang::PPCallbacks {
  void Else(clang::SourceLocation /*place*/, clang::SourceLocation start) override {
    alternatives[start];
  }
  void Elif(clang::SourceLocation /*place*/, clang::SourceRange /*condition*/,
            ConditionValueKind /*value*/, clang::SourceLocation start) override {
    alternatives[start];
  }
  void Endif(clang::SourceLocation place, clang::SourceLocation start) override {
    if (const auto found = alternatives.find(start); found != alternatives.end()) {
      found->second = place;
    }
  }
};

/// Whether the source says __device__ on it, which nvcc requires of a kernel's lambda.
bool is_extended(const clang::CXXRecordDecl& lambda) {
  const clang::CXXMethodDecl* body = lambda.getLambdaCallOperator();
  return body != nullptr && llvm::any_of(body->specific_attrs<clang::CUDADeviceAttr>(),
                                         [](const auto* mark) { return !mark->isImplicit(); });
}

/// The scope that is part of its name. An OpenMP region is a scope to Clang, but has no name.
const clang::DeclContext& named_scope_of(const clang::CXXRecordDecl& lambda) {
  const clang::DeclContext* scope = lambda.getLexicalDeclContext();
  while (llvm::isa<clang::CapturedDecl>(scope)) scope = scope->getLexicalParent();
  return *scope;
}

/// The lambdas of one scope that have the same key are counted, and no others.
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

llvm::DenseMap<const clang::CXXRecordDecl*, unsigned> lambda_numbers;

/// A lambda outside a function belongs to the variable or parameter that it initialises.
using LambdaCounts = llvm::DenseMap<std::pair<const clang::Decl*, unsigned>, unsigned>;

void number_lambdas_in(const clang::DeclContext& scope, LambdaCounts& counts) {
  for (const clang::Decl* member : scope.decls()) {
    if (const auto* region = llvm::dyn_cast<clang::CapturedDecl>(member)) {
      number_lambdas_in(*region, counts);
    }
    const auto* lambda = llvm::dyn_cast<clang::CXXRecordDecl>(member);
    if (lambda == nullptr || !lambda->isLambda()) continue;
    const unsigned key = key_of(*lambda);
    lambda_numbers.try_emplace(lambda, key + ++counts[{lambda->getLambdaContextDecl(), key}]);
  }
}

clang::UnsignedOrNone number_by_place(clang::ASTContext& /*context*/,
                                      const clang::NamedDecl* declaration) {
  const auto* lambda = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
  if (lambda == nullptr || !lambda->isLambda()) return std::nullopt;
  if (!lambda_numbers.contains(lambda)) {
    LambdaCounts counts;
    number_lambdas_in(named_scope_of(*lambda), counts);
  }
  // Clang may leave a lambda out of its scope's list, and then it is alone at its place.
  return lambda_numbers.try_emplace(lambda, key_of(*lambda) + 1).first->second;
}

}  // namespace

void watch_alternatives(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<AlternativeWatch>());
}

std::unique_ptr<clang::MangleContext> make_agreed_mangler(clang::ASTContext& context) {
  return std::unique_ptr<clang::MangleContext>(
      clang::ItaniumMangleContext::create(context, context.getDiagnostics(), number_by_place));
}

clang::SourceLocation agreed_place(const clang::CXXRecordDecl& lambda) {
  const clang::SourceManager& sources = lambda.getASTContext().getSourceManager();
  const clang::SourceLocation place = sources.getExpansionLoc(lambda.getLocation());
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&named_scope_of(lambda));
  if (function == nullptr || !is_extended(lambda)) return place;
  // nvcc lets each branch of `#ifdef __CUDA_ARCH__` have its own text for the same lambda. So one
  // in a branch is where the innermost conditional starts, if that is in its function.
  const clang::SourceLocation body = sources.getExpansionLoc(function->getLocation());
  for (auto next = alternatives.upper_bound(place); next != alternatives.begin();) {
    const auto [start, end] = *--next;
    if (start < body) break;
    if (place < end) return start;
  }
  return place;
}

}  // namespace anywarp::cc
