#include "nvvm/settings.h"

#include <algorithm>
#include <array>

#include "cc/error.h"

namespace anywarp::nvvm {
namespace {

/// Lines are always kept, LTO-IR is PTX, and the others tune NVIDIA's compiler.
constexpr auto kIgnored = std::to_array<std::string_view>(
    {"-generate-line-info", "-gen-lto", "-jump-table-density", "-maxreg", "-split-compile"});

constexpr auto kSwitches = std::to_array<std::pair<std::string_view, bool Settings::*>>(
    {{"-ftz", &Settings::flush_denormals},
     {"-prec-div", &Settings::precise_division},
     {"-prec-sqrt", &Settings::precise_square_root},
     {"-fma", &Settings::contract}});

bool apply_option(Settings& settings, const std::string& option) {
  const std::string name = option.substr(0, option.find('='));
  const std::string value = option.substr(std::min(name.size() + 1, option.size()));
  for (const auto& [known, member] : kSwitches) {
    if (name != known) continue;
    settings.*member = value == "1";
    return value == "0" || value == "1";
  }
  if (name == "-arch") {
    settings.architecture = cc::parse_architecture(value);
  } else if (option == "-opt=0" || option == "-opt=3") {
    settings.optimize = value == "3";
  } else if (option == "-g") {
    settings.debug = true;
  } else {
    return std::ranges::count(kIgnored, name) != 0;
  }
  return true;
}

}  // namespace

Settings parse_settings(const cc::Words& options) {
  Settings settings;
  for (const std::string& option : options) {
    try {
      if (!apply_option(settings, option)) throw cc::Error("anywarp does not know it");
    } catch (const cc::Error& error) {
      throw Failure(NVVM_ERROR_INVALID_OPTION,
                    fmt::format("{} is an unsupported option: {}", option, error.what()));
    }
  }
  return settings;
}

}  // namespace anywarp::nvvm
