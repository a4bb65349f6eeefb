// Where anywarp's own files and LLVM's tools are.
#pragma once

#include <string>
#include <string_view>

namespace anywarp::cc {

constexpr std::string_view kDeviceMath = "lib/anywarp/libmath.bc";
constexpr std::string_view kClangPlugin = "lib/anywarp/libclang_plugin.so";
constexpr std::string_view kOpenMp = "lib/anywarp/openmp/on_gomp.bc";

/// A path such as "lib" in the tree whose bin or lib folder holds this code.
std::string installed_path(std::string_view relative);

/// A program such as "clang++" from the LLVM that anywarp was built with.
std::string llvm_tool(std::string_view name);

}  // namespace anywarp::cc
