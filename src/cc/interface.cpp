#include "cc/interface.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "abi/interface_file.h"

namespace anywarp::cc {
namespace {

using SharedSymbol = std::array<std::string_view, abi::kInterfaceFields>;

std::map<std::string_view, SharedSymbol> symbols_by_name(std::string_view file) {
  std::map<std::string_view, SharedSymbol> symbols;
  for (std::string_view line : split_lines(file)) {
    SharedSymbol symbol;
    for (std::string_view& field : symbol) {
      field = line.substr(0, line.find('\t'));
      line.remove_prefix(std::min(field.size() + 1, line.size()));
    }
    symbols.emplace(symbol[abi::kSymbolName], symbol);
  }
  return symbols;
}

/// Empty if there is none.
std::string disagreement(const SharedSymbol& host, const SharedSymbol& device,
                         const Architecture& architecture) {
  if (host[abi::kSymbolSource] != device[abi::kSymbolSource]) {
    return fmt::format("is another one for {}: {}", architecture.name(),
                       device[abi::kSymbolSource]);
  }
  if (host[abi::kSymbolLayout] == device[abi::kSymbolLayout]) return {};
  return fmt::format("is laid out in two ways:\n  for the host, {}\n  for {}, {}",
                     host[abi::kSymbolLayout], architecture.name(), device[abi::kSymbolLayout]);
}

}  // namespace

bool agree(const CompiledImage& one, const CompiledImage& other) {
  const auto others = symbols_by_name(other.interface);
  return std::ranges::all_of(symbols_by_name(one.interface), [&](const auto& symbol) {
    const auto found = others.find(symbol.first);
    return found == others.end() ||
           disagreement(symbol.second, found->second, other.image->architecture).empty();
  });
}

std::string_view place_of(std::string_view symbol, std::string_view interface) {
  const auto symbols = symbols_by_name(interface);
  const auto found = symbols.find(symbol);
  return found == symbols.end() ? "" : found->second[abi::kSymbolPlace];
}

std::string describe_disagreements(std::string_view host,
                                   const std::vector<CompiledImage>& images) {
  std::vector<std::map<std::string_view, SharedSymbol>> devices;
  devices.reserve(images.size());
  for (const CompiledImage& image : images) devices.push_back(symbols_by_name(image.interface));

  std::string errors;
  for (const auto& [name, symbol] : symbols_by_name(host)) {
    std::string problem;
    bool is_on_device = false;
    for (std::size_t i = 0; i < images.size() && problem.empty(); ++i) {
      const auto found = devices[i].find(name);
      if (found == devices[i].end()) continue;
      is_on_device = true;
      problem = disagreement(symbol, found->second, images[i].image->architecture);
    }
    // Some architectures may go without a kernel. A variable that no kernel uses may be dropped.
    if (!is_on_device && symbol[abi::kSymbolKind] == abi::kKernelSymbol &&
        symbol[abi::kSymbolUse] == abi::kUsedSymbol) {
      problem = "is used by host code, but missing from the device code";
    }
    if (problem.empty()) continue;
    errors += fmt::format("{}: error: the {} {} {}\n", symbol[abi::kSymbolPlace],
                          symbol[abi::kSymbolKind], symbol[abi::kSymbolSource], problem);
  }
  if (errors.empty()) return errors;
  return errors +
         "anywarp-cc: note: __CUDA_ARCH__ must not decide which kernels are launched, the layout "
         "of their parameters or of device variables, or what a kernel's lambda captures\n";
}

}  // namespace anywarp::cc
