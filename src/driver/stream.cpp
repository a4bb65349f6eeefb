// Streams, events and host functions.
#include <algorithm>
#include <chrono>

#include "cpu/capability.h"
#include "driver/context.h"

namespace anywarp::driver {
namespace {

using Kind = cpu::Stream::Kind;

cpu::TaskPtr last_record(Event& event) {
  const std::scoped_lock lock(event.mutex);
  return event.record;
}

CUresult progress(Context& context, bool is_done) {
  if (!is_done) return CUDA_ERROR_NOT_READY;
  context.report();
  return CUDA_SUCCESS;
}

/// `function` gets the device's sticky error.
template <class Function>
void call_in_order(Context& context, CUstream stream, Function function) {
  const cpu::TaskPtr task = cpu::make_task();
  task->host_function = [function, &device = context.device] {
    device.console().flush();
    function(device.failure());
  };
  context.scheduler.submit(context.stream(stream), task);
}

}  // namespace

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return with_context([&](Context& context) {
    require(stream != nullptr && flags <= CU_STREAM_NON_BLOCKING);
    *stream = context.streams.add(std::make_shared<cpu::Stream>(
        flags == CU_STREAM_NON_BLOCKING ? Kind::kNonBlocking : Kind::kBlocking,
        std::clamp(priority, cpu::kGreatestPriority, cpu::kLeastPriority)));
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, cpu::kLeastPriority);
}

CUresult cuStreamDestroy(CUstream stream) {
  return with_context([&](Context& context) { context.streams.remove(stream); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return with_context([&](Context& context) {
    const bool blocks = context.stream(stream)->kind != Kind::kNonBlocking;
    out(flags) = blocks ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return with_context([&](Context& context) { out(priority) = context.stream(stream)->priority; });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return with_context([&](Context& context) { out(id) = context.stream(stream)->id; });
}

CUresult cuStreamQuery(CUstream stream) {
  return with_context([&](Context& context) {
    return progress(context, context.scheduler.is_idle(*context.stream(stream)));
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return with_context([&](Context& context) {
    context.scheduler.wait(*context.stream(stream));
    context.report();
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags == 0);
    const cpu::TaskPtr record = last_record(*context.events.get(event));
    context.scheduler.submit(context.stream(stream), cpu::make_task(), record);
  });
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return with_context([&](Context& context) {
    require(callback != nullptr && flags == 0);
    call_in_order(context, stream, [=](CUresult status) { callback(stream, status, data); });
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return with_context([&](Context& context) {
    require(function != nullptr);
    call_in_order(context, stream, [=](CUresult status) {
      if (status == CUDA_SUCCESS) function(data);
    });
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  constexpr unsigned kFlags =
      CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
  return with_context([&](Context& context) {
    require(handle != nullptr && (flags & ~kFlags) == 0);
    require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0);
    auto event = std::make_shared<Event>();
    event->flags = flags;
    *handle = context.events.add(std::move(event));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return with_context([&](Context& context) { context.events.remove(event); });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return with_context([&](Context& context) {
    const std::shared_ptr<Event> event = context.events.get(handle);
    cpu::TaskPtr marker = cpu::make_task();
    context.scheduler.submit(context.stream(stream), marker);
    const std::scoped_lock lock(event->mutex);
    event->record = std::move(marker);
  });
}

CUresult cuEventQuery(CUevent event) {
  return with_context([&](Context& context) {
    const cpu::TaskPtr record = last_record(*context.events.get(event));
    return progress(context, record == nullptr || record->done);
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return with_context([&](Context& context) {
    if (const cpu::TaskPtr record = last_record(*context.events.get(event))) {
      context.scheduler.wait(record);
    }
    context.report();
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return with_context([&](Context& context) {
    require(milliseconds != nullptr);
    const auto timed_record = [&](CUevent handle) {
      const std::shared_ptr<Event> event = context.events.get(handle);
      cpu::TaskPtr record = last_record(*event);
      require(record != nullptr && (event->flags & CU_EVENT_DISABLE_TIMING) == 0,
              CUDA_ERROR_INVALID_HANDLE);
      return record;
    };
    const cpu::TaskPtr first = timed_record(start);
    const cpu::TaskPtr second = timed_record(end);
    if (!first->done || !second->done) return CUDA_ERROR_NOT_READY;
    *milliseconds =
        std::chrono::duration<float, std::milli>(second->done_at - first->done_at).count();
    return CUDA_SUCCESS;
  });
}

}  // extern "C"
}  // namespace anywarp::driver
