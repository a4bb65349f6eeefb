#include "rtc/nvrtc_options.h"

#include <algorithm>
#include <array>

#include "cc/error.h"
#include "rtc/results.h"

namespace anywarp::rtc {
namespace {

/// They tune what anywarp's compiler does not do.
constexpr auto kWithoutEffect = std::to_array<std::string_view>(
    {"builtin-move-forward", "builtin-initializer-list", "minimal", "device-int128",
     "device-float128", "no-source-include",

     "no-display-error-number", "no-err-no", "pch", "create-pch", "use-pch", "pch-dir",
     "pch-verbose", "pch-messages", "instantiate-templates-in-pch", "time", "fdevice-time-trace",
     "version-ident", "dQ"});

std::string as_directive(const std::string& flag) {
  const std::size_t equals = flag.find('=');
  return fmt::format("#define {} {}\n", flag.substr(2, equals - 2),
                     equals == std::string::npos ? "1" : flag.substr(equals + 1));
}

}  // namespace

NvrtcOptions parse_nvrtc_options(const cc::Words& arguments) {
  NvrtcOptions options;
  cc::Words words;
  cc::Words macros;
  bool needs_macros_first = false;
  for (std::string word : arguments) {
    // One option may hold a flag and its value, as in "-I folder".
    const std::size_t end = word.find_first_of(" =");
    const bool is_joined =
        word.starts_with("-D") || word.starts_with("-I") || word.starts_with("-U");
    if (end != std::string::npos && word[end] == ' ' && (!is_joined || end == 2)) word[end] = '=';
    const std::string name =
        word.substr(0, end).erase(0, std::min(word.find_first_not_of('-'), end));
    const std::string value = end == std::string::npos ? "" : word.substr(end + 1);
    if (word.empty() || std::ranges::count(kWithoutEffect, name) != 0) continue;
    if (name == "default-device" || name == "device-as-default-execution-space") {
      options.device_by_default = true;
    } else if (name == "no-cache") {
      options.may_cache = false;
    } else if (name == "dc" || name == "device-c" || name == "dlto" || name == "dlink-time-opt") {
      words.emplace_back("-rdc=true");
    } else if (name == "dw" || name == "device-w") {
      words.emplace_back("-rdc=false");
    } else if ((name == "D" || name == "define-macro") && !value.empty()) {
      // nvcc would split it at commas.
      macros.push_back("-D" + value);
    } else if (word.starts_with("-D") && word.size() > 2) {
      macros.push_back(word);
    } else {
      needs_macros_first |= word.starts_with("-U") || name == "undefine-macro" ||
                            name == "include" || name == "pre-include";
      words.push_back(word);
    }
  }
  if (is_checked()) words.emplace_back("--for-check");
  cc::append(words, {"-cubin", "program.cu"});
  options.compiler = cc::parse_options(words);
  if (options.compiler.inputs.size() > 1) {
    throw cc::Error("'{}' is no option", options.compiler.inputs.front().path);
  }
  std::erase_if(macros, [&](const std::string& flag) {
    if (needs_macros_first || flag.starts_with("-D_") || flag.starts_with("-DNDEBUG")) return false;
    options.definitions += as_directive(flag);
    return true;
  });
  options.compiler.common_flags.insert(options.compiler.common_flags.begin(), macros.begin(),
                                       macros.end());
  cc::append(options.compiler.common_flags,
             {"-D__CUDACC_RTC__", "-D__CUDACC_RTC_INT128__", "-fno-color-diagnostics"});
  return options;
}

}  // namespace anywarp::rtc
