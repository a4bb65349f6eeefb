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
    const bool needs_marks = caller != nullptr && should_see_device(sema, synthesis, *caller);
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

  /// Of several classes, the last kind that applies counts.
  enum class Members : std::uint8_t {
    kNoneForDevice,
    kSomeForDevice,
    /// A caller for both sides would get another overload in each pass, and so another type.
    kOverloadedBySide,
  };

  struct Frame {
    clang::FunctionDecl* caller;
    bool marked_here;
  };

  bool should_see_device(const clang::Sema& sema, const Synthesis& synthesis,
                         const clang::FunctionDecl& caller) {
    if (caller.hasAttr<clang::CUDADeviceAttr>() || caller.hasAttr<clang::CUDAGlobalAttr>()) {
      return false;
    }
    const Members members = members_of(arguments_in(synthesis, caller));
    return members == Members::kSomeForDevice ||
           (members == Members::kNoneForDevice && is_mere_question(sema, synthesis, caller));
  }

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
      case Synthesis::RequirementInstantiation:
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

  static llvm::ArrayRef<clang::TemplateArgument> arguments_in(const Synthesis& synthesis,
                                                              const clang::FunctionDecl& caller) {
    if (synthesis.Kind != Synthesis::ExceptionSpecInstantiation &&
        synthesis.Kind != Synthesis::RequirementInstantiation) {
      return synthesis.template_arguments();
    }
    const auto* arguments = caller.getTemplateSpecializationArgs();
    return arguments != nullptr ? arguments->asArray() : llvm::ArrayRef<clang::TemplateArgument>();
  }

  Members members_of(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    Members found = Members::kNoneForDevice;
    for (const clang::TemplateArgument& argument : arguments) {
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        found = std::max(found, members_of(argument.pack_elements()));
      } else if (argument.getKind() == clang::TemplateArgument::Type) {
        found = std::max(found, members_of(argument.getAsType()));
      }
    }
    return found;
  }

  Members members_of(clang::QualType type) {
    const clang::Type* object = type.getNonReferenceType()->getPointeeOrArrayElementType();
    const clang::CXXRecordDecl* record = object->getAsCXXRecordDecl();
    // A template's base, such as Base<T>.
    if (const auto* dependent = object->getAs<clang::TemplateSpecializationType>();
        record == nullptr && dependent != nullptr) {
      const auto* pattern = llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(
          dependent->getTemplateName().getAsTemplateDecl());
      if (pattern != nullptr) return members_of(*pattern);
    }
    return record != nullptr ? members_of(*record) : Members::kNoneForDevice;
  }

  Members members_of(const clang::ClassTemplateDecl& pattern) {
    llvm::SmallVector<clang::ClassTemplatePartialSpecializationDecl*> partials;
    pattern.getPartialSpecializations(partials);
    Members found = members_of(*pattern.getTemplatedDecl());
    for (const clang::CXXRecordDecl* partial : partials)
      found = std::max(found, members_of(*partial));
    return found;
  }

  Members members_of(const clang::CXXRecordDecl& record) {
    if (record.isBeingDefined()) return own_members_of(record);
    const std::pair key(&record, static_cast<unsigned>(record.hasDefinition()));
    // This entry also ends the search where a template derives from itself.
    const auto [known, is_new] = answers_.try_emplace(key, Members::kNoneForDevice);
    if (!is_new) return known->second;
    Members found = Members::kNoneForDevice;
    if (const clang::CXXRecordDecl* definition = record.getDefinition()) {
      found = own_members_of(*definition);
      for (const clang::CXXBaseSpecifier& base : definition->bases()) {
        found = std::max(found, members_of(base.getType()));
      }
    } else if (const auto* instance =
                   llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record)) {
      // Clang has had no reason to instantiate it yet, and it may derive from an argument.
      found = std::max(members_of(*instance->getSpecializedTemplate()),
                       members_of(instance->getTemplateArgs().asArray()));
    } else if (const clang::CXXRecordDecl* pattern = record.getInstantiatedFromMemberClass()) {
      found = members_of(*pattern);
    }
    return answers_[key] = found;
  }

  static Members own_members_of(const clang::CXXRecordDecl& record) {
    llvm::SmallDenseSet<clang::DeclarationName> for_device;
    llvm::SmallDenseSet<clang::DeclarationName> for_host;
    for (const clang::Decl* member : record.decls()) {
      const clang::FunctionDecl* function = member->getAsFunction();
      if (function == nullptr || function->isImplicit()) continue;
      if (!function->hasAttr<clang::CUDADeviceAttr>()) {
        // A class that is built on the host and used on the device has constructors for each.
        if (!llvm::isa<clang::CXXConstructorDecl>(function))
          for_host.insert(function->getDeclName());
      } else if (!function->hasAttr<clang::CUDAHostAttr>()) {
        for_device.insert(function->getDeclName());
      }
    }
    if (llvm::any_of(for_device, [&](auto name) { return for_host.contains(name); })) {
      return Members::kOverloadedBySide;
    }
    return for_device.empty() ? Members::kNoneForDevice : Members::kSomeForDevice;
  }

  clang::Attr* host_;
  clang::Attr* device_;
  llvm::SmallVector<Frame> frames_;
  /// By class, and by whether it had a definition.
  llvm::DenseMap<std::pair<const clang::CXXRecordDecl*, unsigned>, Members> answers_;
};

}  // namespace

void see_device_members_in_signatures(clang::Sema& sema) {
  sema.TemplateInstCallbacks.push_back(std::make_unique<SignatureWatch>(sema.Context));
}

}  // namespace anywarp::cc
