// A libFuzzer target: any text must give a ptx::Error, or else valid thread IR.
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "lower/lower.h"
#include "ptx/error.h"
#include "ptx/layout.h"
#include "ptx/link.h"
#include "ptx/parser.h"

namespace {

using namespace anywarp;

void load(std::string_view text) {
  const ptx::Module module = ptx::parse(text, "fuzz");
  for (const ptx::Function& function : module.functions) {
    if (!function.is_kernel || !function.is_defined) continue;
    llvm::LLVMContext context;
    const auto ir = lower::lower_kernel(context, module, std::string(function.name));
    if (llvm::verifyModule(*ir, &llvm::errs())) std::abort();
  }
  constexpr std::size_t kLargestArena = 1 << 20;
  const ptx::ModuleLayout layout = ptx::module_layout(module);
  if (layout.global_bytes > kLargestArena || layout.constant_bytes > kLargestArena) return;
  std::vector<std::byte> globals(layout.global_bytes);
  std::vector<std::byte> constants(layout.constant_bytes);
  ptx::write_initial_values(module, layout, globals.data(), constants.data());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    // A form feed separates two modules to link.
    const std::size_t split = text.find('\f');
    if (split == std::string_view::npos) {
      load(text);
    } else {
      const std::vector<ptx::LinkInput> inputs{{text.substr(0, split), "a"},
                                               {text.substr(split), "b"}};
      load(ptx::link(inputs).text);
    }
  } catch (const ptx::Error&) {
    return 0;
  }
  return 0;
}
