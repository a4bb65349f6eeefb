// Builds line tables only: a subprogram for each function, and for each one that was inlined.
#include "lower/source_lines.h"

#include <llvm/IR/Module.h>

#include <algorithm>

namespace anywarp::lower {

SourceLines::SourceLines(llvm::Module& module, const ptx::Module& source)
    : source_(source), builder_(module) {
  if (source.files.empty()) return;
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  unit_ = builder_.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus,
                                     file(source.files.begin()->first), "anywarp", true, "", 0, "",
                                     llvm::DICompileUnit::LineTablesOnly);
}

llvm::DIFile* SourceLines::file(std::uint32_t number) {
  const auto found = source_.files.find(number);
  const bool is_named = found != source_.files.end() && !found->second.empty();
  return builder_.createFile(is_named ? llvm::StringRef(found->second) : "unknown", "");
}

llvm::DISubprogram* SourceLines::subprogram(std::string_view name, const ptx::Location& start) {
  llvm::DIFile* home = file(start.file);
  return builder_.createFunction(home, name, "", home, start.line,
                                 builder_.createSubroutineType(builder_.getOrCreateTypeArray({})),
                                 start.line, llvm::DINode::FlagZero,
                                 llvm::DISubprogram::SPFlagDefinition);
}

void SourceLines::begin(const ptx::Function& source, llvm::Function& function) {
  if (unit_ == nullptr) return;
  function_ = &source;
  locations_.assign(source.locations.size(), nullptr);
  subprogram_ =
      subprogram(source.name, source.locations.empty() ? ptx::Location{} : source.locations[0]);
  function.setSubprogram(subprogram_);
}

llvm::DILocation* SourceLines::location(std::uint32_t index) {
  if (unit_ == nullptr) return nullptr;
  llvm::LLVMContext& context = unit_->getContext();
  if (index == ptx::Location::kNone) return llvm::DILocation::get(context, 0, 0, subprogram_);
  if (locations_[index] != nullptr) return locations_[index];

  const ptx::Location& source = function_->locations[index];
  llvm::DILocalScope* scope = subprogram_;
  llvm::DILocation* inlined_at = nullptr;
  if (source.inlined_at != ptx::Location::kNone) {
    inlined_at = location(source.inlined_at);
    llvm::DISubprogram*& inlined = inlined_[source.function_label];
    if (inlined == nullptr) {
      const auto name = source_.debug_strings.find(source.function_label);
      inlined = subprogram(
          name == source_.debug_strings.end() ? source.function_label : name->second, source);
    }
    scope = inlined;
  }
  if (llvm::DIFile* home = file(source.file); home != scope->getFile()) {
    scope = builder_.createLexicalBlockFile(scope, home);
  }
  locations_[index] = llvm::DILocation::get(context, source.line, source.column, scope, inlined_at);
  return locations_[index];
}

}  // namespace anywarp::lower
