#include "libraries/fft/devices.h"

#include <bit>

#include "libraries/common/call.h"
#include "libraries/common/handles.h"
#include "libraries/fft/execute.h"
#include "libraries/fft/spread.h"

namespace anywarp::fft {
namespace {

using libraries::require;

/// What cufftXtMalloc gives. CuPy makes descriptors of its own, so no other call may expect this.
struct OwnedArray {
  OwnedArray() = default;
  OwnedArray(const OwnedArray&) = delete;
  OwnedArray& operator=(const OwnedArray&) = delete;
  ~OwnedArray() {
    for (void* piece : pieces.data) {
      if (piece != nullptr) cuMemFree(reinterpret_cast<CUdeviceptr>(piece));
    }
  }

  cudaLibXtDesc head{.descriptor = &pieces};  ///< first, since its address is the handle
  cudaXtDesc pieces{};
};
using OwnedArrays = libraries::Handles<cudaLibXtDesc*, OwnedArray>;

Spread spread_of(const Plan& plan, int format) {
  if (plan.devices.empty()) libraries::unsupported("a descriptor without cufftXtSetGPUs");
  return {plan.transform->problem(), format, static_cast<int>(plan.devices.size())};
}

Spread spread_of(const Plan& plan, const cudaLibXtDesc* array, int format) {
  require(array->descriptor != nullptr, CUFFT_INVALID_VALUE);
  const Spread spread = spread_of(plan, format);
  spread.require_fit(*array->descriptor);
  return spread;
}

/// One transform in place turns each of the two orders into the other.
int format_after(const Problem& problem, const cudaLibXtDesc& input, const cudaLibXtDesc& output) {
  if (problem.counts[0] > 1) return output.subFormat;
  const bool is_shuffled = input.subFormat == CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
  require(&input == &output && (is_shuffled || input.subFormat == CUFFT_XT_FORMAT_INPLACE),
          CUFFT_NOT_SUPPORTED);
  const Kind kind = problem.elements.kind;
  if (problem.rank == 1 || (problem.rank == 2 && kind != Kind::kComplex))
    require(is_shuffled == (kind == Kind::kComplexToReal), CUFFT_INVALID_TYPE);
  return is_shuffled ? CUFFT_XT_FORMAT_INPLACE : CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
}

}  // namespace

void require_spreadable(const Problem& problem, int devices) {
  require(problem.elements.precision >= Precision::kSingle, CUFFT_NOT_SUPPORTED);
  for (const Layout& layout : {problem.input(false), problem.output(false)}) {
    for (int axis = 0; axis < kAxes; ++axis) {
      if (layout.counts[axis] > 1 && layout.strides[axis] != layout.packed().strides[axis])
        libraries::unsupported("a layout with gaps on several devices");
    }
  }
  if (problem.counts[0] > 1) return;
  if (const int x = kAxes - problem.rank; x < kLastAxis) {
    require(problem.counts[x] >= 32 && problem.counts[x + 1] >= 32, CUFFT_INVALID_SIZE);
    return;
  }
  const std::uint64_t length = problem.counts[kLastAxis];
  require(problem.elements.kind == Kind::kComplex, CUFFT_INVALID_SIZE);
  require(std::has_single_bit(length) && length >= 64 && std::has_single_bit<unsigned>(devices),
          CUFFT_INVALID_SIZE);
}

void set_devices(cufftHandle handle, int count, const int* devices) {
  constexpr int kMostDevices = 16;
  Plan& plan = plan_of(handle);
  require(plan.transform == nullptr, CUFFT_INVALID_PLAN);
  require(count >= 2 && count <= kMostDevices && devices != nullptr, CUFFT_INVALID_VALUE);
  int present = 0;
  libraries::check(cuDeviceGetCount(&present));
  for (int index = 0; index < count; ++index)
    require(devices[index] >= 0 && devices[index] < present, CUFFT_INVALID_DEVICE);
  plan.devices.assign(devices, devices + count);
}

void allocate_spread(cufftHandle handle, cudaLibXtDesc** array, cufftXtSubFormat format) {
  const Plan& plan = made_plan_of(handle);
  require(array != nullptr, CUFFT_INVALID_VALUE);
  const Spread spread = spread_of(plan, format);
  const Spread other =
      spread_of(plan, format == CUFFT_XT_FORMAT_INPLACE ? CUFFT_XT_FORMAT_INPLACE_SHUFFLED
                      : format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED ? CUFFT_XT_FORMAT_INPLACE
                                                                   : format);
  auto owned = std::make_unique<OwnedArray>();
  owned->head.subFormat = format;
  cudaXtDesc& pieces = owned->pieces;
  pieces.nGPUs = static_cast<int>(plan.devices.size());
  for (int index = 0; index < pieces.nGPUs; ++index) {
    pieces.GPUs[index] = plan.devices[index];
    pieces.size[index] = std::max(spread.bytes_on(index), other.bytes_on(index));
    if (pieces.size[index] == 0) continue;
    const OnDevice on_device(pieces.GPUs[index]);
    CUdeviceptr piece = 0;
    libraries::check(cuMemAlloc(&piece, pieces.size[index]));
    pieces.data[index] = reinterpret_cast<void*>(piece);
  }
  *array = OwnedArrays::add(std::move(owned));
}

void free_spread(cudaLibXtDesc* array) {
  libraries::current_context();
  if (array != nullptr) OwnedArrays::remove(array, CUFFT_INVALID_VALUE);
}

void copy_spread(cufftHandle handle, void* to, void* from, cufftXtCopyType type) {
  const Plan& plan = made_plan_of(handle);
  require(to != nullptr && from != nullptr, CUFFT_INVALID_VALUE);
  const auto* target = static_cast<cudaLibXtDesc*>(to);
  const auto* source = static_cast<cudaLibXtDesc*>(from);
  if (type == CUFFT_COPY_HOST_TO_DEVICE) {
    spread_of(plan, target, target->subFormat)
        .upload(static_cast<std::byte*>(from), *target->descriptor);
  } else if (type == CUFFT_COPY_DEVICE_TO_HOST) {
    spread_of(plan, source, source->subFormat)
        .download(*source->descriptor, static_cast<std::byte*>(to));
  } else {
    require(type == CUFFT_COPY_DEVICE_TO_DEVICE, CUFFT_INVALID_VALUE);
    const Spread before = spread_of(plan, source, source->subFormat);
    const Spread after = spread_of(plan, target, target->subFormat);
    require(before.bytes() == after.bytes(), CUFFT_INVALID_VALUE);
    std::vector<std::byte> whole(before.bytes());
    before.download(*source->descriptor, whole.data());
    after.upload(whole.data(), *target->descriptor);
  }
}

void query_plan(cufftHandle handle, void* answer, cufftXtQueryType type) {
  const Plan& plan = made_plan_of(handle);
  const Problem& problem = plan.transform->problem();
  require(answer != nullptr && type == CUFFT_QUERY_1D_FACTORS, CUFFT_INVALID_VALUE);
  require(!plan.devices.empty() && problem.rank == 1 && problem.counts[0] == 1, CUFFT_INVALID_PLAN);
  // With one string for each device, and one substring in each, the shuffled order is the natural
  // one.
  const long long size = problem.counts[kLastAxis];
  const auto strings = static_cast<long long>(plan.devices.size());
  const long long length = size / strings;
  const int shift = std::countr_zero<std::uint64_t>(length);
  *static_cast<cufftXt1dFactors*>(answer) = {.size = size,
                                             .stringCount = strings,
                                             .stringLength = length,
                                             .substringLength = length,
                                             .factor1 = size,
                                             .factor2 = 1,
                                             .stringMask = length - 1,
                                             .substringMask = length - 1,
                                             .factor1Mask = size - 1,
                                             .factor2Mask = 0,
                                             .stringShift = shift,
                                             .substringShift = shift,
                                             .factor1Shift = std::countr_zero<std::uint64_t>(size),
                                             .factor2Shift = 0};
}

void execute_spread(cufftHandle handle, cudaLibXtDesc* input, cudaLibXtDesc* output,
                    int direction) {
  const Plan& plan = made_plan_of(handle);
  require(input != nullptr && output != nullptr, CUFFT_INVALID_VALUE);
  const Problem& problem = plan.transform->problem();
  const bool is_forward = is_forward_for(problem, direction);
  const Spread before = spread_of(plan, input, input->subFormat);
  const int format = format_after(problem, *input, *output);
  const Spread after = spread_of(plan, output, format);
  const Layout from = problem.input(input->subFormat >= CUFFT_XT_FORMAT_INPLACE);
  const Layout to = problem.output(format >= CUFFT_XT_FORMAT_INPLACE);
  require(
      from.extent() <= std::int64_t(before.bytes()) && to.extent() <= std::int64_t(after.bytes()),
      CUFFT_INVALID_VALUE);

  // The wait fails in a stream that is being captured, before anything has been changed.
  libraries::submit_and_wait(plan.stream, [](libraries::Work&) {});
  std::vector<std::byte> source(before.bytes());
  std::vector<std::byte> apart(input == output ? 0 : after.bytes());
  std::byte* const result = input == output ? source.data() : apart.data();
  before.download(*input->descriptor, source.data());
  libraries::submit_and_wait(plan.stream, [&](libraries::Work& work) {
    plan.transform->run(work, {source.data(), from}, {result, to}, is_forward);
  });
  after.upload(result, *output->descriptor);
  output->subFormat = format;
}

}  // namespace anywarp::fft
