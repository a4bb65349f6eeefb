#include "cc/plugin/front/device_functors.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace anywarp::cc {
namespace {

using Synthesis = clang::Sema::CodeSynthesisContext;

// Only for such classes, because Clang gives a __host__ __device__ caller the overloads of the side
// that it compiles for, even if they match worse. That would change what other signatures mean.
class SignatureWatch : public clang::TemplateInstantiationCallback {
 public:
  explicit SignatureWatch(clang::ASTContext& context)
      : host_(clang::CUDAHostAttr::CreateImplicit(context, kMarkPlace)),
        device_(clang::CUDADeviceAttr::CreateImplicit(context, kMarkPlace)) {}

  void initialize(const clang::Sema& /*sema*/) override {}
  void finalize(const clang::Sema& /*sema*/) override {}

  void atTemplateBegin(const clang::Sema& sema, const Synthesis& synthesis) override {
    clang::FunctionDecl* caller = caller_in(sema, synthesis);
    const bool needs_marks = caller != nullptr && !caller->hasAttr<clang::CUDADeviceAttr>() &&
                             !caller->hasAttr<clang::CUDAGlobalAttr>() &&
                             (is_mere_question(sema, synthesis, *caller) ||
                              any_has_device_member(arguments_in(synthesis)));
    if (needs_marks) {
      caller->addAttr(host_);
      caller->addAttr(device_);
    }
    frames_.push_back({caller, needs_marks});
  }

  void atTemplateEnd(const clang::Sema& /*sema*/, const Synthesis& /*synthesis*/) override {
    const auto [caller, marked_here] = frames_.pop_back_val();
    if (caller == nullptr || !llvm::is_contained(caller->attrs(), device_)) return;
    // An instance that was just declared has copies of the marks.
    if (auto* pattern = caller->getDescribedFunctionTemplate()) {
      for (clang::FunctionDecl* instance : pattern->specializations()) remove_marks(*instance);
    }
    if (marked_here) remove_marks(*caller);
  }

 private:
  /// No attribute from the source has this range, so it tells ours apart.
  static inline const clang::SourceRange kMarkPlace{{},
                                                    clang::SourceLocation::getFromRawEncoding(1)};

  struct Frame {
    clang::FunctionDecl* caller;
    bool marked_here;
  };

  static void remove_marks(clang::FunctionDecl& function) {
    if (!function.hasAttrs()) return;
    llvm::erase_if(function.getAttrs(),
                   [](const clang::Attr* mark) { return mark->getRange() == kMarkPlace; });
    if (function.getAttrs().empty()) function.dropAttrs();
  }

  /// The function that Clang will take for the caller, or null if this is no signature.
  static clang::FunctionDecl* caller_in(const clang::Sema& sema, const Synthesis& synthesis) {
    switch (synthesis.Kind) {
      case Synthesis::ExplicitTemplateArgumentSubstitution:
      case Synthesis::DeducedTemplateArgumentSubstitution:
      case Synthesis::ExceptionSpecInstantiation:
        return synthesis.Entity->getAsFunction();
      case Synthesis::ConstraintsCheck:
      case Synthesis::TypeAliasTemplateInstantiation:
        if (synthesis.Entity != nullptr && synthesis.Entity->getAsFunction() != nullptr) {
          return synthesis.Entity->getAsFunction();
        }
        return sema.getCurFunctionDecl(/*AllowLambda=*/true);
      default:
        return nullptr;
    }
  }

  /// A program's own template with no body, which may also ask about free __device__ functions.
  static bool is_mere_question(const clang::Sema& sema, const Synthesis& synthesis,
                               const clang::FunctionDecl& caller) {
    const clang::FunctionTemplateDecl* pattern = caller.getDescribedFunctionTemplate();
    if (pattern == nullptr || synthesis.Entity != pattern) return false;
    while (pattern->getInstantiatedFromMemberTemplate() != nullptr) {
      pattern = pattern->getInstantiatedFromMemberTemplate();
    }
    return !pattern->getTemplatedDecl()->isDefined() &&
           !sema.SourceMgr.isInSystemHeader(pattern->getLocation());
  }

  static llvm::ArrayRef<clang::TemplateArgument> arguments_in(const Synthesis& synthesis) {
    if (synthesis.Kind != Synthesis::ExceptionSpecInstantiation) {
      return synthesis.template_arguments();
    }
    const auto* arguments = synthesis.Entity->getAsFunction()->getTemplateSpecializationArgs();
    return arguments != nullptr ? arguments->asArray() : llvm::ArrayRef<clang::TemplateArgument>();
  }

  bool any_has_device_member(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    return llvm::any_of(arguments, [&](const clang::TemplateArgument& argument) {
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        return any_has_device_member(argument.pack_elements());
      }
      return argument.getKind() == clang::TemplateArgument::Type &&
             has_device_member(argument.getAsType());
    });
  }

  bool has_device_member(clang::QualType type) {
    const clang::CXXRecordDecl* record =
        type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (record == nullptr) return false;
    // Clang may not have had a reason to instantiate it yet.
    if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
        instance != nullptr && !instance->hasDefinition()) {
      record = instance->getSpecializedTemplate()->getTemplatedDecl();
    }
    record = record->getDefinition();
    if (record == nullptr) return false;
    if (const auto known = answers_.find(record); known != answers_.end()) return known->second;
    const auto is_for_device_alone = [](const clang::Decl* member) {
      const clang::FunctionDecl* function = member->getAsFunction();
      return function != nullptr && function->hasAttr<clang::CUDADeviceAttr>() &&
             !function->hasAttr<clang::CUDAHostAttr>();
    };
    const bool answer =
        llvm::any_of(record->decls(), is_for_device_alone) ||
        llvm::any_of(record->bases(), [&](const clang::CXXBaseSpecifier& base) {
          return !base.getType()->isDependentType() && has_device_member(base.getType());
        });
    if (record->isCompleteDefinition()) answers_[record] = answer;
    return answer;
  }

  clang::Attr* host_;
  clang::Attr* device_;
  llvm::SmallVector<Frame> frames_;
  llvm::DenseMap<const clang::CXXRecordDecl*, bool> answers_;
};

}  // namespace

void see_device_members_in_signatures(clang::Sema& sema) {
  sema.TemplateInstCallbacks.push_back(std::make_unique<SignatureWatch>(sema.Context));
}

}  // namespace anywarp::cc
