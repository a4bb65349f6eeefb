// Checks 32 bytes of UTF-8 at once.
#pragma once

#include "text.cuh"

namespace anywarp::json::detail {

/// The bytes that start a sequence which RFC 3629 forbids, or that belong to none.
__device__ inline unsigned find_invalid_utf8(const text& input, int64_t position,
                                             const bit_planes& bytes) {
  if (bytes.bit[7] == 0) return 0;
  // The masks also have the four bytes on each side.
  constexpr int kMargin = 4;
  const unsigned before = input.four_at(position - kMargin);
  const unsigned after = input.four_at(position + kWarp);
  const auto plane = [&](int k) {
    const auto gather = [&](unsigned four) -> std::uint64_t {
      return (four >> k & 0x01010101) * 0x10204080 >> 28;
    };
    return gather(before) | std::uint64_t{bytes.bit[k]} << kMargin |
           gather(after) << (kMargin + kWarp);
  };
  const auto own = [](std::uint64_t mask) { return static_cast<unsigned>(mask >> kMargin); };

  const std::uint64_t continues = plane(7) & ~plane(6);
  const std::uint64_t leads_two = plane(7) & plane(6);
  const std::uint64_t leads_three = leads_two & plane(5);
  const std::uint64_t leads_four = leads_three & plane(4);
  const std::uint64_t second = leads_two << 1;
  const std::uint64_t third = (leads_three << 1 & continues) << 1;
  const std::uint64_t fourth = ((leads_four << 1 & continues) << 1 & continues) << 1;
  const unsigned stray = own(continues & ~(second | third | fourth));
  const unsigned cut_short =
      own((leads_two & ~(continues >> 1)) | (leads_three & ~(continues >> 2)) |
          (leads_four & ~(continues >> 3)));

  const unsigned next_from_a0 = own(plane(5) >> 1);
  const unsigned next_from_90 = own((plane(5) | plane(4)) >> 1);
  const unsigned overlong = bytes.equal(0xc0, 0xfe) | (bytes.equal(0xe0) & ~next_from_a0) |
                            (bytes.equal(0xf0) & ~next_from_90);
  const unsigned surrogate = bytes.equal(0xed) & next_from_a0;
  const unsigned too_high =
      own(leads_four) & ~bytes.equal(0xf0, 0xfc) & ~(bytes.equal(0xf4) & ~next_from_90);
  return stray | cut_short | overlong | surrogate | too_high;
}

}  // namespace anywarp::json::detail
