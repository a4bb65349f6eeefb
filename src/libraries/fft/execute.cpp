#include "libraries/fft/execute.h"

#include "libraries/common/call.h"
#include "libraries/fft/callbacks.h"

namespace anywarp::fft {

using libraries::require;

bool is_forward_for(const Problem& problem, int direction) {
  const Kind kind = problem.elements.kind;
  require((direction == CUFFT_FORWARD && kind != Kind::kComplexToReal) ||
              (direction == CUFFT_INVERSE && kind != Kind::kRealToComplex),
          CUFFT_INVALID_VALUE);
  return direction == CUFFT_FORWARD;
}

void submit_transform(const Plan& plan, const Array& input, const Array& output, bool is_forward) {
  libraries::submit(plan.stream, [=, transform = plan.transform](libraries::Work& work) {
    using libraries::Range;
    for_each_range(input.start, input.layout,
                   [&](const Range& range) { work.reads(range, "idata"); });
    for_each_range(output.start, output.layout,
                   [&](const Range& range) { work.writes(range, "odata"); });
    transform->run(work, input, output, is_forward);
  });
}

void execute(cufftHandle handle, void* input, void* output, int direction) {
  const Plan& plan = made_plan_of(handle);
  const Problem& problem = plan.transform->problem();
  require(plan.devices.empty(), CUFFT_INVALID_TYPE);
  // Real arrays too must be aligned like complex ones.
  for (const void* pointer : {input, output}) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    require(address != 0 && address % (2 * bytes_in(problem.elements.precision)) == 0,
            CUFFT_INVALID_VALUE);
  }
  const bool is_forward = is_forward_for(problem, direction);
  const Array from{static_cast<std::byte*>(input), problem.input(input == output)};
  const Array to{static_cast<std::byte*>(output), problem.output(input == output)};
  if (plan.load.function != nullptr || plan.store.function != nullptr) {
    submit_with_callbacks(plan, from, to, is_forward);
  } else {
    submit_transform(plan, from, to, is_forward);
  }
}

}  // namespace anywarp::fft
