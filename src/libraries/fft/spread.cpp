#include "libraries/fft/spread.h"

#include "libraries/common/call.h"

namespace anywarp::fft {

using libraries::check;
using libraries::require;

OnDevice::OnDevice(int device) {
  // It is never released, as in the runtime API, since it may hold the program's arrays.
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxPushCurrent(context));
}

OnDevice::~OnDevice() {
  CUcontext context = nullptr;
  cuCtxPopCurrent(&context);
}

Spread::Spread(const Problem& problem, int format, int devices) : devices_(devices) {
  if (format == CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED)
    libraries::unsupported("CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED");
  require(format >= CUFFT_XT_FORMAT_INPUT && format <= CUFFT_XT_FORMAT_INPLACE_SHUFFLED,
          CUFFT_INVALID_VALUE);
  // In place, the real side has the same rows as the complex one.
  const bool is_input =
      format == CUFFT_XT_FORMAT_INPUT ||
      (format != CUFFT_XT_FORMAT_OUTPUT && problem.elements.kind == Kind::kComplexToReal);
  const Layout layout = is_input ? problem.input(false) : problem.output(false);
  int axis = layout.counts[0] > 1 ? 0 : kAxes - problem.rank;
  if (format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED && axis != 0 && axis != kLastAxis)
    rows_ = layout.counts[axis++];
  slices_ = layout.counts[axis];
  slice_bytes_ = layout.pitch(axis);
}

void Spread::require_fit(const cudaXtDesc& array) const {
  require(array.nGPUs == devices_, CUFFT_INVALID_VALUE);
  for (int index = 0; index < devices_; ++index)
    require(array.size[index] >= bytes_on(index), CUFFT_INVALID_VALUE);
}

void Spread::download(const cudaXtDesc& array, std::byte* whole) const {
  copy(array, nullptr, whole);
}

void Spread::upload(const std::byte* whole, const cudaXtDesc& array) const {
  copy(array, whole, nullptr);
}

void Spread::copy(const cudaXtDesc& array, const std::byte* from_host, std::byte* to_host) const {
  std::size_t column = 0;
  for (int index = 0; index < devices_; column += width_on(index++)) {
    const std::size_t width = width_on(index);
    if (width == 0) continue;
    const OnDevice on_device(array.GPUs[index]);
    check(cuCtxSynchronize());
    for (std::int64_t row = 0; row < rows_; ++row) {
      const CUdeviceptr piece = reinterpret_cast<CUdeviceptr>(array.data[index]) + row * width;
      const std::size_t offset = row * slices_ * slice_bytes_ + column;
      check(to_host != nullptr ? cuMemcpyDtoH(to_host + offset, piece, width)
                               : cuMemcpyHtoD(piece, from_host + offset, width));
    }
    check(cuCtxSynchronize());
  }
}

}  // namespace anywarp::fft
