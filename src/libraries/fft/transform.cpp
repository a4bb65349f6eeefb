#include "libraries/fft/transform.h"

#include <algorithm>

#include "support/float_environment.h"

namespace anywarp::fft {
namespace {

std::unique_ptr<LineTransform> plan_lines(const LineKind& kind) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return plan_avx2_lines(kind);
#endif
  return plan_plain_lines(kind);
}

/// A packed array on the heap, in a precision that pocketfft has.
class Temporary {
 public:
  Array like(const Layout& original) {
    Layout layout = original.packed();
    layout.precision = std::max(layout.precision, Precision::kSingle);
    bytes_ = std::make_unique_for_overwrite<std::byte[]>(layout.extent());
    return {bytes_.get(), layout};
  }

 private:
  std::unique_ptr<std::byte[]> bytes_;
};

bool overlap(const Array& a, const Array& b) {
  return a.start < b.start + b.layout.extent() && b.start < a.start + a.layout.extent();
}

/// Whether each line of the output lies on its own input, and on no other line.
bool lie_line_on_line(const Array& input, const Array& output) {
  const Layout& from = input.layout;
  const Layout& to = output.layout;
  for (int axis = 0; axis < kLastAxis; ++axis) {
    if (from.counts[axis] > 1 && from.pitch(axis) != to.pitch(axis)) return false;
  }
  return input.start == output.start && from.strides[kLastAxis] == to.strides[kLastAxis] &&
         (from.parts == to.parts || from.strides[kLastAxis] == 1) && from.is_one_to_one() &&
         to.is_one_to_one();
}

Lines lines_along(int axis, const Array& from, const Array& to, bool is_forward) {
  // Lines that follow one another share a vector, so they should be neighbours in memory.
  std::array<int, 3> others{};
  for (int other = 0; other < 3; ++other) others[other] = other < axis ? other : other + 1;
  std::ranges::sort(others, std::greater(), [&](int other) { return to.layout.strides[other]; });
  const auto side_of = [&](const Layout& layout) {
    Lines::Side side{.step = layout.strides[axis] * layout.parts};
    for (int i = 0; i < 3; ++i) side.strides[i] = layout.strides[others[i]] * layout.parts;
    return side;
  };
  const PerAxis& counts = to.layout.counts;
  return {.input = from.start,
          .output = to.start,
          .from = side_of(from.layout),
          .to = side_of(to.layout),
          .counts = {counts[others[0]], counts[others[1]], counts[others[2]]},
          .is_forward = is_forward};
}

}  // namespace

Transform::Transform(const Problem& problem) : problem_(problem) {
  const support::DefaultFloatEnvironment environment;
  for (int axis = 1; axis < kAxes; ++axis) {
    const LineKind kind{.length = problem.counts[axis],
                        .is_real = axis == kLastAxis && problem.elements.kind != Kind::kComplex,
                        .is_double = problem.elements.precision == Precision::kDouble};
    if (axis != kLastAxis && kind.length == 1) continue;
    const bool is_same =
        !kind.is_real && along_[axis - 1] && kind.length == problem.counts[axis - 1];
    along_[axis] = is_same ? along_[axis - 1] : plan_lines(kind);
  }
}

void Transform::run(libraries::Work& work, Array input, const Array& output,
                    bool is_forward) const {
  const bool is_narrow = problem_.elements.precision < Precision::kSingle;
  const bool is_overlapping = overlap(input, output);
  Temporary input_copy;
  if (is_narrow || (is_overlapping && !lie_line_on_line(input, output))) {
    const Array copy = input_copy.like(input.layout);
    copy_elements(work, input.start, input.layout, copy.start, copy.layout);
    input = copy;
  }
  if (!is_narrow) return run_passes(work, input, output, is_overlapping, is_forward);
  Temporary wide_output;
  const Array wide =
      problem_.elements.kind == Kind::kComplex ? input : wide_output.like(output.layout);
  run_passes(work, input, wide, true, is_forward);
  copy_elements(work, wide.start, wide.layout, output.start, output.layout);
}

void Transform::run_passes(libraries::Work& work, Array input, const Array& output,
                           bool may_change_input, bool is_forward) const {
  if (problem_.elements.kind != Kind::kComplexToReal) {
    run_pass(work, kLastAxis, input, output, is_forward);
    for (int axis = kLastAxis - 1; axis > 0; --axis) {
      if (along_[axis]) run_pass(work, axis, output, output, is_forward);
    }
    return;
  }
  // The real pass comes last, and the output has no room for what the others give.
  Temporary temporary;
  for (int axis = 1; axis < kLastAxis; ++axis) {
    if (!along_[axis]) continue;
    const Array result = may_change_input ? input : temporary.like(input.layout);
    run_pass(work, axis, input, result, is_forward);
    input = result;
    may_change_input = true;
  }
  run_pass(work, kLastAxis, input, output, is_forward);
}

void Transform::run_pass(libraries::Work& work, int axis, const Array& from, const Array& to,
                         bool is_forward) const {
  constexpr std::int64_t kElementsPerStretch = 8192;
  const LineTransform& transform = *along_[axis];
  const Lines lines = lines_along(axis, from, to, is_forward);
  const std::int64_t count = lines.counts[0] * lines.counts[1] * lines.counts[2];
  // Threads take whole groups, so the number of threads changes nothing for a line.
  const std::int64_t group = transform.group();
  const auto run_groups = [&](std::int64_t first, std::int64_t end) {
    transform.run(lines, first * group, std::min(end * group, count));
  };
  work.for_stretches((count + group - 1) / group,
                     kElementsPerStretch / (group * problem_.counts[axis]), std::ref(run_groups));
}

}  // namespace anywarp::fft
