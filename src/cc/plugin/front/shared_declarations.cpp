#include "cc/plugin/front/shared_declarations.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/Support/FormatVariadic.h>

#include "cc/plugin/annotations.h"
#include "cc/plugin/front/lambda_names.h"

namespace anywarp::cc {
namespace {

std::string size_in_words(const clang::ASTContext& context, clang::QualType type) {
  if (type->isIncompleteType()) return "an unknown size";
  const clang::TypeInfoChars info = context.getTypeInfoInChars(type);
  return llvm::formatv("{0} bytes aligned to {1}", info.Width.getQuantity(),
                       info.Align.getQuantity());
}

/// A lambda's members are in the order in which its body names them, so two passes can give it
/// different ones of the same size. This lists those of all the lambdas that a value holds.
void append_captures(std::string& text, clang::QualType type,
                     llvm::SmallPtrSetImpl<const clang::CXXRecordDecl*>& seen) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !seen.insert(record).second) return;
  if (record->isLambda()) {
    for (const clang::LambdaCapture& capture : record->captures()) {
      text += capture.capturesVariable()
                  ? ", capturing " + capture.getCapturedVar()->getNameAsString()
                  : ", capturing this";
    }
  }
  for (const clang::CXXBaseSpecifier& base : record->bases())
    append_captures(text, base.getType(), seen);
  for (const clang::FieldDecl* field : record->fields())
    append_captures(text, field->getType(), seen);
}

/// Finds the types in a symbol's name that Clang tells apart by counting: lambdas, classes without
/// a name, and local classes.
class CountedTypes : public clang::RecursiveASTVisitor<CountedTypes> {
 public:
  explicit CountedTypes(const clang::ValueDecl& symbol) { add_arguments_of(symbol); }

  // NOLINTNEXTLINE(readability-identifier-naming,*-shadowing-*): the visitor looks for this name.
  bool VisitTagType(clang::TagType* type) {
    // What encloses a type is part of its name.
    for (const clang::DeclContext* scope = type->getDecl(); !scope->isFileContext();
         scope = scope->getParent()) {
      const auto* declaration = llvm::cast<clang::Decl>(scope);
      if (!seen_.insert(declaration->getCanonicalDecl()).second) break;
      add_arguments_of(*declaration);
      if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(scope)) add(*tag);
    }
    return true;
  }

  bool has_lambda = false;
  std::string places;

 private:
  void add_arguments_of(const clang::Decl& declaration) {
    const clang::TemplateArgumentList* arguments = nullptr;
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
      arguments = function->getTemplateSpecializationArgs();
      if (arguments == nullptr) TraverseType(function->getType().getCanonicalType());
    } else if (const auto* record =
                   llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration)) {
      arguments = &record->getTemplateArgs();
    } else if (const auto* variable =
                   llvm::dyn_cast<clang::VarTemplateSpecializationDecl>(&declaration)) {
      arguments = &variable->getTemplateArgs();
    }
    if (arguments != nullptr) TraverseTemplateArguments(arguments->asArray());
  }

  void add(const clang::TagDecl& tag) {
    const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&tag);
    const bool is_lambda = record != nullptr && record->isLambda();
    if (tag.hasNameForLinkage() && tag.getParentFunctionOrMethod() == nullptr) return;
    has_lambda |= is_lambda;
    const clang::SourceManager& sources = tag.getASTContext().getSourceManager();
    const clang::SourceLocation place =
        is_lambda ? agreed_place(*record) : sources.getExpansionLoc(tag.getLocation());
    places += llvm::formatv(", with the {0} at {1}", is_lambda ? "lambda" : "type",
                            place.printToString(sources));
  }

  llvm::SmallPtrSet<const clang::Decl*, 16> seen_;
};

}  // namespace

SharedDeclarations::SharedDeclarations(clang::ASTContext& context)
    : context_(context), mangler_(make_agreed_mangler(context)) {}

void SharedDeclarations::mark(clang::Decl& declaration) {
  if (declaration.isInvalidDecl() || declaration.isTemplated() ||
      context_.getDiagnostics().hasUnrecoverableErrorOccurred()) {
    return;
  }
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
    for (clang::Decl* member : llvm::cast<clang::DeclContext>(declaration).decls()) mark(*member);
    return;
  }
  // Clang hands some instances of templates over twice.
  if (llvm::any_of(declaration.specific_attrs<clang::AnnotateAttr>(), [](const auto* annotation) {
        return annotation->getAnnotation().starts_with(kInterfaceAnnotation);
      })) {
    return;
  }
  if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) mark_kernel(*function);
  if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) mark_variable(*variable);
}

void SharedDeclarations::describe(clang::ValueDecl& declaration, clang::GlobalDecl symbol,
                                  const std::string& layout) {
  const CountedTypes counted(declaration);
  std::string agreed_name;
  if (counted.has_lambda && mangler_->shouldMangleDeclName(&declaration)) {
    llvm::raw_string_ostream stream(agreed_name);
    mangler_->mangleName(symbol, stream);
  }
  const clang::SourceManager& sources = context_.getSourceManager();
  std::array<std::string, 4> fields = {
      agreed_name, sources.getExpansionLoc(declaration.getLocation()).printToString(sources),
      "'" + declaration.getNameAsString() + "'" + counted.places, layout};
  // A path may hold what separates fields and lines.
  for (std::string& field : fields) {
    std::ranges::replace_if(field, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  }
  declaration.addAttr(clang::AnnotateAttr::CreateImplicit(
      context_, (kInterfaceAnnotation + "\t" + llvm::join(fields, "\t")).str(), nullptr, 0));
}

void SharedDeclarations::mark_kernel(clang::FunctionDecl& kernel) {
  if (!kernel.hasAttr<clang::CUDAGlobalAttr>() || !kernel.doesThisDeclarationHaveABody()) return;
  llvm::SmallVector<std::string> parameters;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    parameters.push_back(size_in_words(context_, parameter->getType()));
    llvm::SmallPtrSet<const clang::CXXRecordDecl*, 16> seen;
    append_captures(parameters.back(), parameter->getType(), seen);
  }
  describe(kernel, clang::GlobalDecl(&kernel, clang::KernelReferenceKind::Kernel),
           "its parameters have " + llvm::join(parameters, "; "));
}

void SharedDeclarations::mark_variable(clang::VarDecl& variable) {
  // Clang marks constexpr variables as __constant__ by itself, but those have no symbol in common.
  const auto is_written = [](const clang::Attr* mark) { return mark && !mark->isImplicit(); };
  if (!(is_written(variable.getAttr<clang::CUDADeviceAttr>()) ||
        is_written(variable.getAttr<clang::CUDAConstantAttr>())) ||
      variable.hasAttr<clang::CUDASharedAttr>() ||
      variable.isThisDeclarationADefinition() != clang::VarDecl::Definition) {
    return;
  }
  // That mark also comes to a const __device__ variable. It would put a large table in the 64 KiB
  // of constant memory, and lose a variable that only cudaMemcpyFromSymbol names.
  if (!is_written(variable.getAttr<clang::CUDAConstantAttr>())) {
    variable.dropAttr<clang::CUDAConstantAttr>();
  }
  describe(variable, &variable, "it has " + size_in_words(context_, variable.getType()));

  clang::Expr* initializer = variable.getInit();
  if (context_.getLangOpts().CUDAIsDevice || initializer == nullptr ||
      !variable.getType().isConstant(context_) || variable.evaluateValue() == nullptr) {
    return;
  }
  // Clang shares arguments whose values are equal, whatever their types, so each gets a number too.
  const llvm::APSInt number(llvm::APInt(context_.getIntWidth(context_.IntTy), ++value_count_));
  std::array<clang::Expr*, 2> arguments = {
      clang::ConstantExpr::Create(context_, initializer, *variable.evaluateValue()),
      clang::ConstantExpr::Create(
          context_, clang::IntegerLiteral::Create(context_, number, context_.IntTy, {}),
          clang::APValue(number))};
  variable.addAttr(clang::AnnotateAttr::CreateImplicit(context_, kValueAnnotation, arguments.data(),
                                                       arguments.size()));
}

}  // namespace anywarp::cc
