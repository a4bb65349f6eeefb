#include "cc/host_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <span>

namespace anywarp::cc {
namespace {

using Starts = std::span<const std::string_view>;

// clang-format off
constexpr auto kWithValue = std::to_array<std::string_view>({
  "-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "--sysroot"});

/// How the other flags begin that change what source means, or which warnings it gets.
constexpr auto kForBothSides = std::to_array<std::string_view>({
  "-W", "-w", "-std", "-m", "-pthread", "--gcc-", "-fopenmp", "-fsigned-char", "-funsigned-char",
  "-fshort-", "-fpack-struct", "-fms-", "-fpermissive", "-fno-exceptions", "-fno-rtti", "-fwrapv",
  "-fno-strict-", "-fchar8_t", "-fno-char8_t", "-faligned-", "-fno-aligned-", "-fsized-",
  "-fno-sized-", "-fconstexpr-", "-ftemplate-", "-fbracket-depth", "-fdiagnostics-",
  "-ferror-limit", "-fno-color-", "-ffile-prefix-map", "-fmacro-prefix-map"});

constexpr auto kForHostAlone = std::to_array<std::string_view>({"-Wl,", "-Wa,", "-mllvm", "-mcmodel"});
// clang-format on

bool starts_with_any(std::string_view word, Starts starts) {
  return std::ranges::any_of(starts, [&](auto start) { return word.starts_with(start); });
}

Words flags_for_both_sides(const Words& host_flags) {
  Words flags;
  for (auto flag = host_flags.begin(); flag != host_flags.end(); ++flag) {
    if (starts_with_any(*flag, kForHostAlone) ||
        !(starts_with_any(*flag, kWithValue) || starts_with_any(*flag, kForBothSides))) {
      continue;
    }
    flags.push_back(*flag);
    const bool value_follows = std::ranges::count(kWithValue, *flag) != 0;
    if (value_follows && flag + 1 != host_flags.end()) flags.push_back(*++flag);
  }
  return flags;
}

/// The macros that come of the host's target, and of flags that only steer how its code is made.
/// An empty value means that the macro is not defined.
std::map<std::string, std::string> host_macros(const Words& host_flags) {
  std::map<std::string, std::string> macros = {
      {"__BIGGEST_ALIGNMENT__", std::to_string(__BIGGEST_ALIGNMENT__)},
      {"__cpp_threadsafe_static_init", "200806L"},
      {"__OPTIMIZE__", ""},
      {"__NO_INLINE__", "1"},
      {"__PIC__", "2"},
      {"__pic__", "2"}};
  const auto define_if = [&](const char* name, bool holds) { macros[name] = holds ? "1" : ""; };
  for (const std::string& flag : host_flags) {
    if (flag.starts_with("-O")) {
      define_if("__OPTIMIZE__", flag != "-O0");
      define_if("__NO_INLINE__", flag == "-O0");
      define_if("__OPTIMIZE_SIZE__", flag == "-Os" || flag == "-Oz");
    }
    if (flag == "-ffast-math" || flag == "-Ofast" || flag == "-fno-fast-math") {
      define_if("__FAST_MATH__", flag != "-fno-fast-math");
    }
    if (flag.starts_with("-fsanitize=")) {
      if (flag.find("address") != std::string::npos) define_if("__SANITIZE_ADDRESS__", true);
      if (flag.find("thread") != std::string::npos) define_if("__SANITIZE_THREAD__", true);
    }
  }
  return macros;
}

}  // namespace

Words flags_for_device_pass(const Words& host_flags) {
  // max_align_t, for one, takes its alignment from long double.
  const bool is_x87 = std::numeric_limits<long double>::digits == 64;
  Words flags = {"-Xclang", is_x87 ? "-mlong-double-80" : "-mlong-double-128"};
  for (const auto& [name, value] : host_macros(host_flags)) {
    flags.push_back("-U" + name);
    if (!value.empty()) flags.push_back(fmt::format("-D{}={}", name, value));
  }
  append(flags, flags_for_both_sides(host_flags));
  return flags;
}

}  // namespace anywarp::cc
