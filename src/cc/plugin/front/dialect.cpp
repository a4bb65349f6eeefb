// Makes Clang's front end accept what nvcc does. Clang lets a plugin act on a declaration through
// an attribute of its own, just before the checks that would refuse the declaration.
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Sema/SemaConsumer.h>

#include "cc/plugin/front/architecture_reading.h"
#include "cc/plugin/front/device_functors.h"
#include "cc/plugin/front/host_types.h"
#include "cc/plugin/front/lambda_names.h"
#include "cc/plugin/front/nesting.h"
#include "cc/plugin/front/respelling.h"
#include "cc/plugin/front/rewriting.h"
#include "cc/plugin/front/shared_declarations.h"

namespace anywarp::cc {
namespace {

using Target = clang::CUDAFunctionTarget;

// __shared__

/// The variables that Clang takes for mere declarations, and so does not initialize.
struct Disguises {
  llvm::SmallVector<clang::VarDecl*> locals;
  /// With their true storage classes.
  llvm::SmallVector<std::pair<clang::VarDecl*, clang::StorageClass>> globals;
} disguises;

bool runs_code_to_initialize(clang::Sema& sema, const clang::VarDecl& variable) {
  const clang::QualType type = sema.Context.getBaseElementType(variable.getType());
  if (type->isDependentType()) return true;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && sema.isCompleteType(variable.getLocation(), type) &&
         !(record->hasTrivialDefaultConstructor() && record->hasTrivialDestructor());
}

/// With nvcc, no constructor or destructor runs for a __shared__ variable.
void leave_uninitialized(clang::Sema& sema, clang::VarDecl& variable) {
  clang::ASTContext& context = sema.Context;
  if (!variable.isLocalVarDecl()) {
    if (variable.isTemplated() || variable.isStaticDataMember()) return;
    (void)variable.getLinkageInternal();  // fixes it
    disguises.globals.emplace_back(&variable, variable.getStorageClass());
    variable.setStorageClass(clang::SC_Extern);
    return;
  }
  variable.demoteThisDefinitionToDeclaration();
  disguises.locals.push_back(&variable);
  // A template's instances inherit this mark, which means that an initializer comes later.
  variable.setObjCForDecl(true);
  if (!variable.getType()->isDependentType()) return;
  // Then nothing else would instantiate the variable's class.
  const clang::SourceLocation place = variable.getLocation();
  auto* alignment = new (context) clang::UnaryExprOrTypeTraitExpr(
      clang::UETT_AlignOf, variable.getTypeSourceInfo(), context.getSizeType(), place, place);
  variable.addAttr(clang::AlignedAttr::CreateImplicit(context, true, alignment, place,
                                                      clang::AlignedAttr::GNU_aligned));
}

struct SharedAttribute : clang::ParsedAttrInfo {
  SharedAttribute() {
    static constexpr Spelling kSpelling{.Syntax = clang::ParsedAttr::AS_GNU,
                                        .NormalizedFullName = "anywarp_shared"};
    Spellings = kSpelling;
  }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || llvm::isa<clang::ParmVarDecl>(variable)) {
      sema.Diag(attribute.getLoc(), sema.Diags.getCustomDiagID(clang::DiagnosticsEngine::Warning,
                                                               "__shared__ has no effect here"));
      return AttributeNotApplied;
    }
    if (variable->hasLocalStorage()) {
      const Target function = sema.CUDA().CurrentTarget();
      sema.CUDA().DiagIfHostCode(attribute.getLoc(), clang::diag::err_cuda_host_shared) << function;
    }
    variable->addAttr(clang::CUDASharedAttr::Create(sema.Context, attribute.getRange()));
    if (!variable->hasExternalStorage() && runs_code_to_initialize(sema, *variable))
      leave_uninitialized(sema, *variable);
    return AttributeApplied;
  }
};

// __host__ and __device__

Target written_target(clang::Sema& sema, const clang::FunctionDecl& function) {
  return sema.CUDA().IdentifyTarget(&function, /*IgnoreImplicitHDAttr=*/true);
}

template <class Attribute>
bool has_written(const clang::FunctionDecl& function) {
  return llvm::any_of(function.specific_attrs<Attribute>(),
                      [](const Attribute* attribute) { return !attribute->isImplicit(); });
}

void add_target(clang::FunctionDecl& function, Target target) {
  clang::ASTContext& context = function.getASTContext();
  for (clang::FunctionDecl* declaration : function.redecls()) {
    declaration->dropAttrs<clang::CUDAHostAttr, clang::CUDADeviceAttr>();
    if (target == Target::Host || target == Target::HostDevice)
      declaration->addAttr(clang::CUDAHostAttr::Create(context));
    if (target == Target::Device || target == Target::HostDevice)
      declaration->addAttr(clang::CUDADeviceAttr::Create(context));
  }
}

llvm::SmallVector<clang::FunctionDecl*> namesakes(const clang::FunctionDecl& function) {
  llvm::SmallVector<clang::FunctionDecl*> found;
  for (clang::NamedDecl* other :
       function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    if (other->getAsFunction() != nullptr) found.push_back(other->getAsFunction());
  }
  return found;
}

/// Clang, unlike nvcc, lets a __host__ and a __device__ function have one signature. Libraries that
/// know this do so on purpose.
bool are_meant_as_overloads(const clang::FunctionDecl& old, const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = old.getASTContext().getSourceManager();
  return old.isDefined() || sources.isInSystemHeader(old.getLocation()) ||
         sources.isInSystemHeader(function.getLocation()) ||
         has_written<clang::CUDAHostAttr>(old) || has_written<clang::CUDAHostAttr>(function);
}

/// With nvcc, a function whose declarations disagree is __host__ __device__.
void reconcile_declarations(clang::Sema& sema, clang::FunctionDecl& function) {
  const Target target = written_target(sema, function);
  const auto others = namesakes(function);
  const auto find_earlier = [&](bool same_target) {
    return llvm::find_if(others, [&](clang::FunctionDecl* old) {
      return (written_target(sema, *old) == target) == same_target &&
             !sema.IsOverload(&function, old, false, /*ConsiderCudaAttrs=*/false);
    });
  };
  const auto* const earlier = find_earlier(false);
  if (earlier == others.end() || find_earlier(true) != others.end()) return;
  clang::FunctionDecl& old = **earlier;
  const Target old_target = written_target(sema, old);
  if (old.isImplicit() || target == Target::Global || old_target == Target::Global) return;
  if (target != Target::HostDevice && old_target != Target::HostDevice) {
    if (are_meant_as_overloads(old, function)) return;
    // Its body is probably for the device alone, so the host compiles it only if it calls it.
    if (!sema.getLangOpts().CUDAIsDevice) function.setImplicitlyInline();
  }
  add_target(old, Target::HostDevice);
  add_target(function, Target::HostDevice);
}

/// With nvcc, `template <> int f<int>()` need not repeat its template's qualifiers.
void inherit_from_template(clang::Sema& sema, clang::FunctionDecl& function) {
  const unsigned lists = function.getNumTemplateParameterLists();
  if (lists == 0 || !function.getTemplateParameterList(lists - 1)->empty()) return;
  llvm::SmallDenseSet<int> targets;
  for (const clang::FunctionDecl* other : namesakes(function)) {
    if (other->getDescribedFunctionTemplate() != nullptr)
      targets.insert(static_cast<int>(written_target(sema, *other)));
  }
  if (targets.size() != 1) return;
  const auto target = static_cast<Target>(*targets.begin());
  if (target != Target::Global && written_target(sema, function) != Target::Global)
    add_target(function, target);
}

/// Every function gets this one.
struct FunctionAttribute : clang::ParsedAttrInfo {
  static constexpr char kName[] = "anywarp_function";

  FunctionAttribute() {
    static constexpr Spelling kSpelling{.Syntax = clang::ParsedAttr::AS_GNU,
                                        .NormalizedFullName = kName};
    Spellings = kSpelling;
  }

  AttrHandling handleDeclAttribute(clang::Sema& sema, clang::Decl* declaration,
                                   const clang::ParsedAttr& /*attribute*/) const override {
    auto& function = *llvm::cast<clang::FunctionDecl>(declaration);
    const bool is_templates_friend = function.getFriendObjectKind() != clang::Decl::FOK_None &&
                                     function.getLexicalDeclContext()->isDependentContext();
    if (function.isInvalidDecl() || is_templates_friend) return AttributeApplied;
    inherit_from_template(sema, function);
    reconcile_declarations(sema, function);
    // Such a function may call host functions, as long as no kernel reaches it.
    const clang::LangOptions& language = sema.getLangOpts();
    if (language.CUDAIsDevice && !language.GPURelocatableDeviceCode &&
        written_target(sema, function) == Target::HostDevice) {
      function.setImplicitlyInline();
    }
    return AttributeApplied;
  }
};

// The hooks

class Respelling : public clang::PPCallbacks {
 public:
  explicit Respelling(clang::CompilerInstance& compiler)
      : sources_(compiler.getSourceManager()), language_(compiler.getLangOpts()) {
    // The main file already has a range of locations, which fits its old length.
    const auto file = sources_.getFileEntryRefForID(sources_.getMainFileID());
    if (file && correct(*file))
      sources_.setMainFileID(sources_.createFileID(*file, {}, clang::SrcMgr::C_User));
  }

  void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (file) correct(*file);
  }

 private:
  /// Returns whether it changed anything.
  bool correct(clang::FileEntryRef file) {
    if (!seen_.insert(&file.getFileEntry()).second) return false;
    const auto buffer = sources_.getMemoryBufferForFileOrNone(file);
    const auto text = buffer ? respell(buffer->getBuffer(), language_) : std::nullopt;
    if (!text) return false;
    sources_.overrideFileContents(file,
                                  llvm::MemoryBuffer::getMemBufferCopy(*text, file.getName()));
    return true;
  }

  clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  llvm::DenseSet<const clang::FileEntry*> seen_;
};

class Declarations : public clang::SemaConsumer {
 public:
  /// Does what `#pragma clang attribute push` would.
  void InitializeSema(clang::Sema& sema) override {
    sema_ = &sema;
    shared_.emplace(sema.Context);
    see_device_members_in_signatures(sema);
    clang::IdentifierInfo* name = &sema.Context.Idents.get(FunctionAttribute::kName);
    clang::ParsedAttr* attribute =
        pool_.create(name, {}, {}, nullptr, 0, clang::ParsedAttr::Form::GNU());
    attribute->setIsPragmaClangAttribute();
    sema.ActOnPragmaAttributeEmptyPush({}, name);
    sema.PragmaAttributeStack.back().Entries.push_back(
        {.Attribute = attribute, .MatchRules = {clang::attr::SubjectMatchRule_function}});
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) finish(*declaration);
    for (const auto& [variable, storage] : std::exchange(disguises.globals, {})) {
      variable->setStorageClass(storage);
    }
    for (clang::VarDecl* variable : disguises.locals) sema_->UndefinedButUsed.erase(variable);
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    finish(*variable);
  }

 private:
  void finish(clang::Decl& declaration) {
    rewrite_expressions(*sema_, declaration);
    shared_->mark(declaration);
  }

  clang::Sema* sema_ = nullptr;
  std::optional<SharedDeclarations> shared_;
  clang::AttributeFactory factory_;
  clang::AttributePool pool_{factory_};
};

class Dialect : public clang::PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }
  bool ParseArgs(const clang::CompilerInstance& compiler,
                 const std::vector<std::string>& /*arguments*/) override {
    return compiler.getLangOpts().CUDA;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Respelling>(compiler));
    watch_architecture_reading(preprocessor);
    watch_alternatives(preprocessor);
    limit_nesting(preprocessor);
    if (compiler.getLangOpts().CUDAIsDevice) {
      hold_long_double_in_fp128(compiler.getTarget());
      widen_atomic_types(compiler.getTarget(), *compiler.getAuxTarget());
    }
    for (const char* pragma :
         {"nv_diag_suppress", "nv_diag_warning", "nv_diag_error", "nv_diag_default", "nv_diag_once",
          "nv_diagnostic", "nv_exec_check_disable", "nv_abi", "hd_warning_disable", "diag_suppress",
          "diag_warning", "diag_error", "diag_default"}) {
      preprocessor.AddPragmaHandler(new clang::EmptyPragmaHandler(pragma));
    }

    clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    const auto ignore = [&](clang::diag::kind which) {
      diagnostics.setSeverity(which, clang::diag::Severity::Ignored, {});
    };
    // After these, Clang goes on without the `#pragma unroll`, as nvcc does.
    ignore(clang::diag::err_pragma_loop_precedes_nonloop);
    ignore(clang::diag::err_pragma_loop_compatibility);
    // These would come of what this file does.
    ignore(clang::diag::err_pragma_attribute_no_pop_eof);
    ignore(clang::diag::warn_undefined_inline);
    return std::make_unique<Declarations>();
  }
};

const clang::ParsedAttrInfoRegistry::Add<SharedAttribute> kShared("anywarp-shared", "");
const clang::ParsedAttrInfoRegistry::Add<FunctionAttribute> kFunction("anywarp-function", "");
const clang::FrontendPluginRegistry::Add<Dialect> kDialect("anywarp-dialect", "");

}  // namespace
}  // namespace anywarp::cc
