// Payne and Hanek's reduction of a huge double by pi/2. It replaces OCML's, which needs a table
// inside AMD's hardware and keeps too few bits for the arguments nearest to a multiple.
#include "common.h"

namespace anywarp::math {
namespace {

/// 2/pi in fixed point, starting with one word of integer part.
constexpr Bits64 kTwoOverPi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

constexpr double kHalfPiHead = 0x1.921fb54442d18p0;
constexpr double kHalfPiTail = 0x1.1a62633145c07p-54;

}  // namespace

/// OCML's layout: x = head + tail + quadrant * pi/2, modulo 2 pi.
struct Reduced {
  double tail;
  double head;
  int quadrant;
};

/// For x >= 2^30, where x = significand * 2^(field - 1075).
CALLED Reduced __ocmlpriv_trigredlarge_f64(double x) {
  using Wide = unsigned __int128;
  const Bits64 significand = (bits_of(x) & ((1ULL << 52) - 1)) | 1ULL << 52;
  // The bits of 2/pi before this one only add whole turns.
  const Bits64 first = (bits_of(x) >> 52 & 0x7ff) - 1075 - 2 + 64;
  const auto word = [&](int i) {
    const Bits64* words = kTwoOverPi + first / 64 + i;
    return __builtin_elementwise_fshl(words[0], words[1], first % 64);
  };
  const Wide turns = (Wide{significand * word(0)} << 64) + Wide{significand} * word(1) +
                     (Wide{significand} * word(2) >> 64);

  // The signed distance to the nearest quadrant, in three exact pieces.
  const Wide rest = turns << 2;
  const double high = static_cast<double>(static_cast<long long>(rest >> 64) >> 11) * 0x1p-53;
  const double middle = static_cast<double>(Bits64(rest >> 22) & ((1ULL << 53) - 1)) * 0x1p-106;
  const double low = static_cast<double>(Bits64(rest) & ((1ULL << 22) - 1)) * 0x1p-128;
  const double sum = high + middle;
  const double error = high - sum + middle + low;

  const double product = multiply(sum, kHalfPiHead);
  const double correction =
      fused(error, kHalfPiHead, fused(sum, kHalfPiTail, fused(sum, kHalfPiHead, -product)));
  const double head = product + correction;
  return {product - head + correction, head, static_cast<int>((turns + (Wide{1} << 125)) >> 126)};
}

}  // namespace anywarp::math
