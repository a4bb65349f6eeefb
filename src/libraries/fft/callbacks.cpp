#include "libraries/fft/callbacks.h"

#include <anywarp/cufft_callbacks.h>

#include <climits>

#include "libraries/common/call.h"
#include "libraries/fft/execute.h"

namespace anywarp::fft {
namespace {

using libraries::require;

cufftXtCallbackType callback_type_for(const Layout& layout, bool is_store) {
  return static_cast<cufftXtCallbackType>((is_store ? CUFFT_CB_ST_COMPLEX : CUFFT_CB_LD_COMPLEX) +
                                          (layout.parts == 1 ? CUFFT_CB_LD_REAL : 0) +
                                          (layout.precision == Precision::kDouble ? 1 : 0));
}

/// Refuses a type that is not that of the plan's input or output.
Callback& callback_of(Plan& plan, cufftXtCallbackType type) {
  const Problem& problem = plan.transform->problem();
  require(problem.elements.precision >= Precision::kSingle, CUFFT_NOT_SUPPORTED);
  if (type == callback_type_for(problem.input(false), false)) return plan.load;
  require(type == callback_type_for(problem.output(false), true), CUFFT_INVALID_TYPE);
  return plan.store;
}

/// Stands in for an array that has a callback. Its memory is allocated and freed in the stream.
class StandIn {
 public:
  StandIn(const Plan& plan, const Array& original, bool is_store)
      : plan_(plan),
        callback_(is_store ? plan.store : plan.load),
        original_(original),
        is_store_(is_store) {
    if (callback_.function == nullptr) return;
    require(blocks() <= INT_MAX, CUFFT_INVALID_SIZE);
    libraries::check(cuMemAllocAsync(&memory_, original.layout.packed().extent(), plan.stream));
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() {
    if (memory_ != 0) cuMemFreeAsync(memory_, plan_.stream);
  }

  [[nodiscard]] Array array() const {
    if (memory_ == 0) return original_;
    return {reinterpret_cast<std::byte*>(memory_), original_.layout.packed()};
  }

  void call_back() const {
    if (memory_ == 0) return;
    __anywarp_cufft::Visit visit{.callback = callback_.function,
                                 .caller_info = callback_.caller_info,
                                 .data = original_.start,
                                 .packed = array().start,
                                 .type = callback_type_for(original_.layout, is_store_)};
    std::ranges::copy(original_.layout.counts, visit.counts);
    std::ranges::copy(original_.layout.strides, visit.strides);
    bool has_shared = callback_.shared_bytes != 0;
    void* arguments[]{&visit, &has_shared};
    libraries::check(cuLaunchKernel(plan_.callback_kernel, blocks(), 1, 1, kThreads, 1, 1,
                                    callback_.shared_bytes, plan_.stream, arguments, nullptr));
  }

 private:
  static constexpr unsigned kThreads = 256;
  [[nodiscard]] std::int64_t blocks() const {
    return (original_.layout.elements() + kThreads - 1) / kThreads;
  }

  const Plan& plan_;
  const Callback& callback_;
  const Array original_;
  const bool is_store_;
  CUdeviceptr memory_ = 0;
};

}  // namespace

void set_callback(cufftHandle handle, void** function, cufftXtCallbackType type,
                  void** caller_info) {
  Plan& plan = made_plan_of(handle);
  Callback& callback = callback_of(plan, type);
  require(function != nullptr && *function != nullptr, CUFFT_INVALID_VALUE);
  if (!plan.devices.empty()) libraries::unsupported("a callback in a plan for several devices");
  if (plan.callback_kernel == nullptr)
    libraries::unsupported(
        "setting a callback from a file that anywarp-cc did not compile with -rdc=true");
  callback = {*function, caller_info != nullptr ? *caller_info : nullptr};
}

void clear_callback(cufftHandle handle, cufftXtCallbackType type) {
  callback_of(made_plan_of(handle), type) = {};
}

void set_callback_shared_size(cufftHandle handle, cufftXtCallbackType type, std::size_t bytes) {
  constexpr std::size_t kMostSharedBytes = 16384;
  Callback& callback = callback_of(made_plan_of(handle), type);
  require(callback.function != nullptr, CUFFT_INVALID_PLAN);
  require(bytes <= kMostSharedBytes, CUFFT_ALLOC_FAILED);
  callback.shared_bytes = bytes;
}

void submit_with_callbacks(const Plan& plan, const Array& input, const Array& output,
                           bool is_forward) {
  libraries::current_context();
  const StandIn loaded(plan, input, false);
  const StandIn to_store(plan, output, true);
  loaded.call_back();
  submit_transform(plan, loaded.array(), to_store.array(), is_forward);
  to_store.call_back();
}

}  // namespace anywarp::fft
