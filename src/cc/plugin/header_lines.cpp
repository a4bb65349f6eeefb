#include "cc/plugin/header_lines.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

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

}  // namespace anywarp::cc
