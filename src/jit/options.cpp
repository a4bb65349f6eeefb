#include "jit/options.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSwitch.h>

#include <bit>
#include <cstdlib>
#include <stdexcept>

namespace anywarp::jit {

Options Options::from_environment() {
  Options options;
  options.dump_folder = llvm::StringRef(std::getenv("ANYWARP_DUMP"));
  const llvm::StringRef verify(std::getenv("ANYWARP_VERIFY"));
  options.verify = !verify.empty() && verify != "0";
  if (const llvm::StringRef tier(std::getenv("ANYWARP_TIER")); !tier.empty()) {
    options.only_tier = llvm::StringSwitch<std::optional<Tier>>(tier)
                            .Case("quick", Tier::kQuick)
                            .Case("plain", Tier::kPlain)
                            .Case("tuned", Tier::kTuned)
                            .Case("merged", Tier::kTuned)
                            .Default(std::nullopt);
    options.merges_launches = tier == "merged";
    if (!options.only_tier) {
      throw std::invalid_argument(fmt::format(
          "ANYWARP_TIER is '{}'; it must be quick, plain, tuned or merged", tier.str()));
    }
  }
  const llvm::StringRef width(std::getenv("ANYWARP_WIDTH"));
  if (width.empty()) return options;
  if (width.getAsInteger(10, options.width) || !std::has_single_bit(options.width) ||
      options.width > abi::kWarpSize) {
    throw std::invalid_argument(
        fmt::format("ANYWARP_WIDTH is '{}'; it must be 1, 2, 4, 8, 16 or 32", width.str()));
  }
  options.analyses = options.width != 1 || options.only_tier == Tier::kTuned;
  return options;
}

}  // namespace anywarp::jit
