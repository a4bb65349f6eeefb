// How libNVVM calls its compiler: TOOL ACTION OUTPUT {KIND NAME FILE}... -- NVVM_OPTION...
// The exit status is an nvvmResult.
#pragma once

namespace anywarp::abi::nvvm {

constexpr const char* kTool = "lib/anywarp/nvvm-compile";

constexpr const char* kVerify = "verify";
constexpr const char* kCompile = "compile";
constexpr const char* kCompileForCheck = "compile-for-check";

constexpr const char* kModule = "module";
constexpr const char* kLazyModule = "lazy-module";

constexpr int kIrVersion = 2;

}  // namespace anywarp::abi::nvvm
