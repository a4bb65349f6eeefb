#include "cc/refusals.h"

#include <fmt/format.h>

#include <algorithm>

#include "cc/device_symbols.h"
#include "cc/interface.h"
#include "ptx/refusals.h"

namespace anywarp::cc {
namespace {

/// One mistake in a macro or a template could otherwise fill the screen.
constexpr std::size_t kMostRefusals = 20;

std::optional<ptx::Target> machine_of(const Image& image, bool is_assembled) {
  // Of PTX that it makes no machine code from, nvcc checks no more than the instructions.
  if (is_assembled && !image.is_assembled) return std::nullopt;
  const Architecture& machine =
      image.machine_codes.empty() ? image.architecture : image.machine_codes.front();
  return ptx::Target{machine.number, machine.reach == abi::Reach::kExact ? "a" : ""};
}

}  // namespace

std::string describe_refusals(const Options& options, const AssemblerInput& input,
                              bool is_assembled) {
  // No GPU gets this image, so it may hold what only the architectures that were asked for have.
  if (input.image.purpose == abi::Purpose::kForCpu) return {};
  if (!is_assembled && std::ranges::count(options.common_flags, "-w") != 0) return {};
  std::vector<ptx::Refusal> refusals =
      ptx::refusals_of(input.ptx, machine_of(input.image, is_assembled));
  refusals.resize(std::min(refusals.size(), kMostRefusals));

  std::string report;
  for (auto& [message, places, symbol] : refusals) {
    if (const std::string_view place = place_of(symbol, input.interface); !place.empty()) {
      places = {std::string(place)};
    }
    if (places.empty()) places.emplace_back(input.source);
    if (!symbol.empty()) message = fmt::format("'{}': {}", demangle(symbol), message);
    report +=
        fmt::format("{}: {}: {}\n", places.front(), is_assembled ? "error" : "warning", message);
    for (const std::string& call : std::span(places).subspan(1)) {
      report += fmt::format("{}: note: inlined here\n", call);
    }
  }
  return report;
}

}  // namespace anywarp::cc
