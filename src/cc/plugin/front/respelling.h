// Spellings that nvcc accepts and Clang does not, corrected in the text that Clang reads.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace clang {
class LangOptions;
}

namespace anywarp::cc {

/// Empty if the text can stay. Lines keep their numbers. A null character must follow `text`.
std::optional<std::string> respell(llvm::StringRef text, const clang::LangOptions& language);

}  // namespace anywarp::cc
