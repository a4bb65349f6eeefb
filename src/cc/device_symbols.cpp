#include "cc/device_symbols.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>

namespace anywarp::cc {
namespace {

using Linkage = abi::SideTable::Linkage;

bool device_supplies(const std::string& name, bool relocatable) {
  return name == "cudaGraphSetConditional" || name == "vprintf" || name == "malloc" ||
         name == "free" || name == "__assertfail" || (relocatable && abi::is_device_runtime(name));
}

}  // namespace

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  char* text = __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  const std::string readable = text != nullptr ? text : name;
  std::free(text);
  return readable;
}

DeviceSymbols symbols_to_link(const abi::SideTable& table) {
  DeviceSymbols symbols;
  for (const abi::SideTable::Symbol& symbol : table.symbols) {
    if (symbol.linkage == Linkage::kUndefined && device_supplies(symbol.name, true)) continue;
    symbols.emplace(symbol.name, symbol.linkage);
  }
  return symbols;
}

std::string describe_undefined(const abi::SideTable& table, const std::string& source) {
  std::string errors;
  for (const abi::SideTable::Symbol& symbol : table.symbols) {
    if (symbol.linkage != Linkage::kUndefined || device_supplies(symbol.name, false)) continue;
    errors += fmt::format(
        "{}: error: device code uses '{}', which this file does not define; "
        "to link device code across files, build with -rdc=true\n",
        symbol.first_use.empty() ? source : symbol.first_use, demangle(symbol.name));
  }
  return errors;
}

std::string host_stand_ins(const DeviceSymbols& symbols) {
  std::string assembly =
      ".section .note.GNU-stack,\"\",%progbits\n"
      ".section .data.rel.ro.anywarp,\"awR\",%progbits\n.balign 8\n";
  for (const auto& [name, linkage] : symbols) {
    // Linkers show a suffix after a mangled name like this: "f(int) (.device)".
    const std::string label = fmt::format("\"{}.device\"", name);
    if (linkage == Linkage::kUndefined) {
      assembly += fmt::format(".hidden {0}\n.quad {0}\n", label);
    } else {
      assembly += fmt::format(".{1} {0}\n.hidden {0}\n{0}:\n.quad 0\n", label,
                              linkage == Linkage::kWeak ? "weak" : "globl");
    }
  }
  return assembly;
}

}  // namespace anywarp::cc
