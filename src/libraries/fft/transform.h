// A planned transform, as passes over the lines along each axis.
#pragma once

#include <memory>

#include "libraries/fft/lines.h"
#include "libraries/fft/problem.h"

namespace anywarp::fft {

struct Array {
  std::byte* start;
  Layout layout;
};

/// It never changes, so work in any stream or graph may share it.
class Transform {
 public:
  explicit Transform(const Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// The arrays may have any layout, and may overlap. Nothing but the elements of the output is
  /// changed, unless a complex-to-real transform is in place. It names no ranges.
  void run(libraries::Work& work, Array input, const Array& output, bool is_forward) const;

 private:
  void run_passes(libraries::Work& work, Array input, const Array& output, bool may_change_input,
                  bool is_forward) const;
  void run_pass(libraries::Work& work, int axis, const Array& from, const Array& to,
                bool is_forward) const;

  const Problem problem_;
  std::array<std::shared_ptr<const LineTransform>, kAxes> along_;  ///< null where there is no pass
};

}  // namespace anywarp::fft
