#include "cc/plugin/header_lines.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "producers/marks.h"

namespace anywarp::cc {
namespace {

std::string real_path(const llvm::Twine& path) {
  llvm::SmallString<0> real;
  return llvm::sys::fs::real_path(path, real) ? path.str() : std::string(real);
}

class LibraryHeaders {
 public:
  explicit LibraryHeaders(llvm::ArrayRef<std::string> folders) {
    for (const std::string& folder : folders) folders_.push_back(real_path(folder) + "/");
  }

  bool contain(const llvm::DIFile* file) {
    if (file == nullptr) return false;
    const auto [known, is_new] = answers_.try_emplace(file);
    if (is_new) {
      llvm::SmallString<0> path(file->getFilename());
      llvm::sys::path::make_absolute(file->getDirectory(), path);
      const std::string real = real_path(path);
      known->second = llvm::any_of(
          folders_, [&](const std::string& folder) { return real.starts_with(folder); });
    }
    return known->second;
  }

 private:
  std::vector<std::string> folders_{"/usr/include/", "/usr/lib/"};
  llvm::DenseMap<const llvm::DIFile*, bool> answers_;
};

void mark_inlined_instructions(llvm::Function& function,
                               llvm::function_ref<bool(const llvm::DILocation&)> is_library) {
  constexpr unsigned kLastColumn = 0xffff;
  llvm::DenseMap<unsigned, unsigned> last_columns;  // by line
  std::vector<llvm::Instruction*> inlined;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr || location->getLine() == 0) continue;
    unsigned& last = last_columns[location->getLine()];
    last = std::max(last, location->getColumn());
    if (location->getInlinedAt() != nullptr && instruction.mayReadOrWriteMemory() &&
        !is_library(*location))
      inlined.push_back(&instruction);
  }

  llvm::IRBuilder<> builder(function.getEntryBlock().getTerminator());
  const auto mark = [&](const llvm::DILocation* at, std::string_view name, unsigned operand) {
    builder.SetCurrentDebugLocation(at);
    builder
        .CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false),
                                         producers::mark_text(name, std::to_string(operand)), "",
                                         /*hasSideEffects=*/true))
        ->setOnlyAccessesInaccessibleMemory();
  };
  llvm::DenseMap<const llvm::DILocation*, const llvm::DILocation*> stand_ins;
  for (llvm::Instruction* instruction : inlined) {
    const llvm::DILocation* location = instruction->getDebugLoc().get();
    const auto [stand_in, is_new] = stand_ins.try_emplace(location, location);
    if (unsigned& last = last_columns[location->getLine()]; is_new && last < kLastColumn) {
      stand_in->second = llvm::DILocation::get(function.getContext(), location->getLine(), ++last,
                                               location->getScope(), location->getInlinedAt());
      mark(stand_in->second, producers::kInlinedMark, location->getColumn());
      for (const auto* call = location->getInlinedAt(); call != nullptr;
           call = call->getInlinedAt()) {
        if (!is_library(*call)) mark(call, producers::kCallerMark, 0);
      }
    }
    instruction->setDebugLoc(stand_in->second);
  }
}

}  // namespace

void record_function_names(llvm::Module& module) {
  for (const llvm::Function& function : module) {
    llvm::DISubprogram* subprogram = function.getSubprogram();
    if (subprogram != nullptr && subprogram->getLinkageName().empty() &&
        function.getName().starts_with("_Z"))
      subprogram->replaceLinkageName(llvm::MDString::get(module.getContext(), function.getName()));
  }
}

llvm::StringRef function_name_at(const llvm::DILocation& location) {
  return location.getScope()->getSubprogram()->getLinkageName();
}

std::vector<llvm::Function*> functions_outside(llvm::Module& module,
                                               llvm::ArrayRef<std::string> folders) {
  LibraryHeaders headers(folders);
  std::vector<llvm::Function*> found;
  for (llvm::Function& function : module) {
    const llvm::DISubprogram* source = function.getSubprogram();
    if (!function.isDeclaration() && source != nullptr && !headers.contain(source->getFile()))
      found.push_back(&function);
  }
  return found;
}

void attribute_headers_to_callers(llvm::Module& module, llvm::ArrayRef<std::string> folders,
                                  llvm::function_ref<bool(std::string_view)> is_library_function) {
  LibraryHeaders headers(folders);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::DILocation* location = instruction.getDebugLoc().get();
      while (location != nullptr && (headers.contain(location->getFile()) ||
                                     is_library_function(function_name_at(*location))))
        location = location->getInlinedAt();
      // A library's own kernel keeps its lines.
      if (location != nullptr) instruction.setDebugLoc(location);
    }
  }
}

void mark_inlined_code(llvm::Module& module, llvm::ArrayRef<std::string> folders,
                       llvm::function_ref<bool(std::string_view)> is_library_function) {
  LibraryHeaders headers(folders);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    mark_inlined_instructions(function, [&](const llvm::DILocation& location) {
      return headers.contain(location.getFile()) || is_library_function(function_name_at(location));
    });
  }
}

}  // namespace anywarp::cc
