// What one of Clang's passes over CUDA source believes about the kernels and device variables that
// host and device share. anywarp-cc compares the passes' files, which are temporary.
//
// Each symbol has one line, with these fields between tabs.
#pragma once

#include <cstdint>

namespace anywarp::abi {

enum InterfaceField : std::uint8_t {
  kSymbolKind,    ///< kKernelSymbol or kVariableSymbol
  kSymbolName,    ///< as in the PTX
  kSymbolUse,     ///< kUsedSymbol, or empty if the pass's code only defines it
  kSymbolPlace,   ///< file:line:column
  kSymbolSource,  ///< its name in the source, and the places of the types in it that Clang numbers
  kSymbolLayout,  ///< of its parameters or its value, in words
  kInterfaceFields,
};

constexpr const char* kKernelSymbol = "kernel";
constexpr const char* kVariableSymbol = "variable";
constexpr const char* kUsedSymbol = "used";

}  // namespace anywarp::abi
