#include "findings/results_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include <system_error>

namespace anywarp::findings {

ResultsFile::ResultsFile(const std::string& folder) {
  llvm::SmallString<0> path;
  if (const std::error_code error =
          llvm::sys::fs::createUniqueFile(folder + "/%%%%%%%%%%%%.jsonl", descriptor_, path))
    throw std::system_error(error, "cannot write in " + folder);
}

void ResultsFile::add(const std::function<void(llvm::json::OStream&)>& write_members) {
  llvm::raw_fd_ostream file(descriptor_, /*shouldClose=*/false);
  llvm::json::OStream json(file);
  json.object([&] { write_members(json); });
  file << '\n';
}

void write_text(llvm::json::OStream& json, std::string_view key, std::string_view text) {
  json.attribute(key, llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text));
}

}  // namespace anywarp::findings
