// One-dimensional transforms of many lines of one length, of which all others are made.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace anywarp::fft {

/// The lines along one axis of an array. They are numbered by the three other axes, of which the
/// last runs fastest. Distances are in floats or doubles, so a complex element takes two.
struct Lines {
  struct Side {
    std::int64_t step = 0;  ///< along a line
    std::array<std::int64_t, 3> strides{};
  };
  const void* input = nullptr;
  void* output = nullptr;  ///< a line may lie on its own input, but on no other's
  Side from;
  Side to;
  std::array<std::int64_t, 3> counts{};
  bool is_forward = true;  ///< for real lines, this means from real to complex
};

/// pocketfft's plan for one length. Any number of threads may use it at once.
class LineTransform {
 public:
  virtual ~LineTransform() = default;
  /// How many lines it takes at once. A run should start at a multiple of this.
  [[nodiscard]] virtual std::int64_t group() const = 0;
  virtual void run(const Lines& lines, std::int64_t first, std::int64_t end) const = 0;
};

struct LineKind {
  std::int64_t length;
  bool is_real;
  bool is_double;
};

/// For any CPU, with vectors of 16 bytes.
std::unique_ptr<LineTransform> plan_plain_lines(const LineKind& kind);
#ifdef __x86_64__
/// For a CPU with AVX2 and FMA.
std::unique_ptr<LineTransform> plan_avx2_lines(const LineKind& kind);
#endif

}  // namespace anywarp::fft
