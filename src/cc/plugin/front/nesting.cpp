#include "cc/plugin/front/nesting.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Signals.h>

#include <cstdlib>

#include "abi/nesting_limit.h"

namespace anywarp::cc {

void limit_nesting(clang::Preprocessor& preprocessor) {
  const auto top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  preprocessor.setTokenWatcher([top, &preprocessor](const clang::Token& token) {
    const std::uintptr_t used = top - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    // Clang does some work on other threads, whose stacks are further away than ours reaches.
    if (used < abi::kParserStackBytes || used > abi::kCompilerStackBytes) return;
    clang::DiagnosticsEngine& diagnostics = preprocessor.getDiagnostics();
    diagnostics.Report(token.getLocation(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << abi::kNestingLimit;
    // The parser would go on descending, and LLVM's own way out reports a crash.
    llvm::sys::RunInterruptHandlers();
    std::_Exit(1);
  });
}

}  // namespace anywarp::cc
