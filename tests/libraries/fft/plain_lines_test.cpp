// The other tests reach only the best code for their CPU. This one runs the code for any CPU.
#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <vector>

#include "libraries/fft/lines.h"

namespace anywarp::fft {
namespace {

constexpr int kLength = 22;
constexpr int kLines = 11;

/// Line j has an impulse at j. The lines are rows if `step` is 1, and otherwise columns.
template <class T>
void expect_spectra_of_impulses(bool is_real, std::int64_t step, double tolerance) {
  const std::int64_t stride = step == 1 ? kLength : 1;
  const int parts = is_real ? 1 : 2;
  std::vector<T> input(kLength * kLines * parts);
  for (int line = 0; line < kLines; ++line) input[line * (stride + step) * parts] = 1;
  std::vector<std::complex<T>> spectra(kLength * kLines);
  const Lines::Side signal{step * parts, {0, 0, stride * parts}};
  const Lines::Side spectrum{step * 2, {0, 0, stride * 2}};
  const auto plan = plan_plain_lines({kLength, is_real, std::is_same_v<T, double>});

  plan->run({input.data(), spectra.data(), signal, spectrum, {1, 1, kLines}, true}, 0, kLines);
  for (int line = 0; line < kLines; ++line) {
    for (int k = 0; k < (is_real ? kLength / 2 + 1 : kLength); ++k) {
      const std::complex<double> got = spectra[line * stride + k * step];
      EXPECT_LT(
          std::abs(got - std::polar(1.0, -2 * std::numbers::pi * (line * k % kLength) / kLength)),
          tolerance);
    }
  }
  std::vector<T> again(input.size());
  plan->run({spectra.data(), again.data(), spectrum, signal, {1, 1, kLines}, false}, 0, kLines);
  for (std::size_t index = 0; index < input.size(); ++index)
    EXPECT_NEAR(again[index] / kLength, input[index], tolerance);
}

TEST(PlainLines, TransformRowsAndColumnsBothWays) {
  for (const bool is_real : {false, true}) {
    for (const int step : {1, kLines}) {
      SCOPED_TRACE(testing::Message() << "real " << is_real << ", step " << step);
      expect_spectra_of_impulses<float>(is_real, step, 2e-6);
      expect_spectra_of_impulses<double>(is_real, step, 1e-14);
    }
  }
}

}  // namespace
}  // namespace anywarp::fft
