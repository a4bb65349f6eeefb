// The entry through which libraries submit their own code. See abi/native_work.h.
#include "abi/device_failures.h"
#include "cpu/failure_listener.h"
#include "cpu/schedule/native_work.h"
#include "driver/graph/capture.h"
#include "driver/graph/graph.h"

void anywarp_cpu_listen_for_failures(void (*listener)(int ordinal)) {
  anywarp::cpu::failure_listener = listener;
}

int anywarp_cpu_submit(void* handle, const anywarp::abi::NativeWork* work) {
  using namespace anywarp;
  using namespace anywarp::driver;
  std::shared_ptr<const cpu::NativeCall> call;
  const CUresult result = guarded([&] {
    if (out(work).version != abi::kNativeWorkVersion) {
      throw cpu::Error(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH,
                       "a library and the CPU device are from different versions of anywarp");
    }
    call = std::make_shared<cpu::NativeCall>(*work);
  });
  if (result != CUDA_SUCCESS) return result;
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(static_cast<CUstream>(handle));
    if (is_captured(*stream)) {
      if (work->is_awaited) invalidate(*stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
      return capture_native(*stream, call);
    }
    os::watch_faults();
    Context& owner = stream->context;
    const cpu::TaskPtr task = cpu::make_native_task(owner.device, call);
    owner.scheduler.submit(stream, task);
    if (!work->is_awaited) return;
    owner.scheduler.wait(task);
    owner.report();
  });
}
