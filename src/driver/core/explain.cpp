// The driver's side of `anywarp explain`.
#include "explain/explain.h"

#include <fmt/format.h>

#include <cstdio>

#include "abi/explanation.h"
#include "producers/load.h"

namespace {

template <class Step>
bool succeeds(Step step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "anywarp: error: %s\n", error.what());
    return false;
  }
}

}  // namespace

bool anywarp_cpu_explain(const char* ptx_text, const char* name,
                         const anywarp::abi::BlockShape* block) {
  using namespace anywarp;
  bool all_compile = true;
  const auto explain_module = [&] {
    const ptx::Module module = producers::load(ptx_text, name);
    const auto shape = block != nullptr ? std::optional(*block) : std::nullopt;
    bool has_kernel = false;
    for (const ptx::Function& function : module.functions) {
      if (!function.is_kernel || !function.is_defined) continue;
      has_kernel = true;
      all_compile &=
          succeeds([&] { fmt::print("{}\n", explain::explain_kernel(module, function, shape)); });
    }
    if (!has_kernel) {
      throw std::invalid_argument(
          fmt::format("{} has no kernel; a template has none until it is used", name));
    }
  };
  return succeeds(explain_module) && all_compile;
}
