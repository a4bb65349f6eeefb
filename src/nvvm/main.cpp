// The compiler behind libNVVM; see abi/nvvm_tool.h.
#include <llvm/IR/DiagnosticHandler.h>

#include <algorithm>
#include <cstdio>

#include "abi/nvvm_tool.h"
#include "nvvm/emit.h"
#include "nvvm/modules.h"
#include "support/files.h"

namespace anywarp::nvvm {
namespace {

void carry_out(const cc::Words& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  if (separator == arguments.end() || (separator - arguments.begin()) % 3 != 2) {
    throw Failure(NVVM_ERROR_INVALID_INPUT, "this program is for libNVVM to run");
  }
  std::vector<ModuleFile> files;
  for (auto word = arguments.begin() + 2; word != separator; word += 3) {
    files.push_back({.name = word[1], .path = word[2], .is_lazy = *word == abi::nvvm::kLazyModule});
  }
  Settings settings = parse_settings({separator + 1, arguments.end()});
  settings.for_check = arguments[0] == abi::nvvm::kCompileForCheck;

  llvm::LLVMContext context;
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine(settings);
  const std::unique_ptr<llvm::Module> module = link_modules(files, *machine, context);
  if (arguments[0] == abi::nvvm::kVerify) return;
  const std::string ptx = emit_ptx(*module, *machine, settings);
  if (context.getDiagHandlerPtr()->HasErrors || !support::write_file(arguments[1], ptx)) {
    throw Failure(NVVM_ERROR_COMPILATION, "no PTX was written");
  }
}

}  // namespace
}  // namespace anywarp::nvvm

int main(int argc, char** argv) {
  try {
    anywarp::nvvm::carry_out({argv + 1, argv + argc});
    return 0;
  } catch (const anywarp::nvvm::Failure& failure) {
    std::fprintf(stderr, "libnvvm: error: %s\n", failure.what());
    return failure.code;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "libnvvm: error: %s\n", error.what());
    return NVVM_ERROR_COMPILATION;
  }
}
