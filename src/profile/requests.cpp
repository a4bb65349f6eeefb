#include "profile/requests.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace anywarp::profile {
namespace {

/// The different units, in ascending order.
struct Units {
  Units(const abi::LaneValues& addresses, std::uint32_t lanes, unsigned shift) {
    bool is_sorted = true;
    std::uint64_t last = units[0] = addresses[std::countr_zero(lanes)] >> shift;
    support::for_each_bit(lanes & (lanes - 1), [&](unsigned lane) {
      const std::uint64_t unit = addresses[lane] >> shift;
      is_sorted &= unit >= last;
      units[count] = unit;
      count += unit != last ? 1 : 0;
      last = unit;
    });
    if (is_sorted) return;
    std::sort(units.begin(), units.begin() + count);
    count = std::unique(units.begin(), units.begin() + count) - units.begin();
  }

  abi::LaneValues units;
  unsigned count = 1;
};

/// Lanes that read one word share a pass.
unsigned conflicts_within(const abi::LaneValues& addresses, std::uint32_t lanes) {
  constexpr unsigned kShift = std::countr_zero(kBankBytes);
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;
  support::for_each_bit(lanes, [&](unsigned lane) {
    lowest = std::min(lowest, addresses[lane]);
    highest = std::max(highest, addresses[lane]);
  });
  if ((highest >> kShift) - (lowest >> kShift) < kBanks) return 0;
  const Units words(addresses, lanes, kShift);
  std::array<std::uint8_t, kBanks> passes{};
  for (unsigned index = 0; index < words.count; ++index) ++passes[words.units[index] % kBanks];
  return std::ranges::max(passes) - 1;
}

}  // namespace

unsigned count_units(const abi::LaneValues& addresses, std::uint32_t lanes, unsigned shift) {
  return Units(addresses, lanes, shift).count;
}

unsigned count_bank_conflicts(const abi::LaneValues& addresses, std::uint32_t lanes,
                              unsigned size) {
  // A pass serves 128 bytes, so wide accesses go by half or quarter warps.
  const unsigned group = std::min(abi::kWarpSize, kBanks * kBankBytes / size);
  unsigned conflicts = 0;
  for (unsigned first = 0; first < abi::kWarpSize; first += group) {
    const auto members =
        static_cast<std::uint32_t>(lanes & ((std::uint64_t{1} << group) - 1) << first);
    if (members != 0) conflicts += conflicts_within(addresses, members);
  }
  return conflicts;
}

}  // namespace anywarp::profile
