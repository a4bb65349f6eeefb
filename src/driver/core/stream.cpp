// Streams, events and host functions.
#include <algorithm>
#include <chrono>

#include "abi/device_model.h"
#include "driver/core/owners.h"
#include "driver/graph/capture.h"
#include "driver/graph/graph.h"

namespace anywarp::driver {
namespace {

using Kind = cpu::Stream::Kind;

CUresult progress(Context& context, bool is_done) {
  if (!is_done) return CUDA_ERROR_NOT_READY;
  context.report();
  return CUDA_SUCCESS;
}

/// `function` gets the device's sticky error.
template <class Function>
void call_in_order(Context& context, CUstream stream, Function function) {
  const StreamPtr target = context.stream(stream);
  const cpu::TaskPtr task = cpu::make_task();
  task->host_function = [function, &device = target->context.device] {
    device.console().flush();
    function(device.failure());
  };
  context.scheduler.submit(target, task);
}

}  // namespace

cpu::TaskPtr Event::last_record() {
  const std::scoped_lock lock(mutex);
  return shared != nullptr ? last_record_of(shared, context.scheduler) : record;
}

cpu::TaskPtr Event::new_record() {
  const std::scoped_lock lock(mutex);
  is_captured = false;
  return record = shared != nullptr ? new_record_of(shared) : cpu::make_task();
}

int nearest_priority(int priority) {
  const abi::DeviceModel& model = abi::device_model();
  return std::clamp(priority, model.greatest_priority, model.least_priority);
}

void check_window(const CUaccessPolicyWindow& window) {
  require(window.num_bytes <= abi::device_model().access_policy_window_bytes &&
          window.hitRatio >= 0 && window.hitRatio <= 1);
  require(static_cast<unsigned>(window.hitProp) <= CU_ACCESS_PROPERTY_PERSISTING &&
          static_cast<unsigned>(window.missProp) <= CU_ACCESS_PROPERTY_STREAMING);
}

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return with_context([&](Context& context) {
    require(stream != nullptr && flags <= CU_STREAM_NON_BLOCKING);
    *stream = streams().add(
        context.resources,
        std::make_shared<Stream>(
            context, flags == CU_STREAM_NON_BLOCKING ? Kind::kNonBlocking : Kind::kBlocking,
            nearest_priority(priority)));
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, abi::device_model().least_priority);
}

CUresult cuStreamDestroy(CUstream stream) {
  return with_context([&](Context& /*context*/) { abandon_capture(*streams().remove(stream)); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return with_context([&](Context& context) {
    const bool blocks = context.find_stream(stream)->kind != Kind::kNonBlocking;
    out(flags) = blocks ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return with_context(
      [&](Context& context) { out(priority) = context.find_stream(stream)->priority; });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return with_context([&](Context& context) { out(id) = context.find_stream(stream)->id; });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* owner) {
  return with_context(
      [&](Context& context) { out(owner) = context.find_stream(stream)->context.handle(); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return with_context([&](Context& context) {
    out(device) = context.find_stream(stream)->context.device.ordinal();
  });
}

CUresult cuStreamGetAttribute(CUstream handle, CUstreamAttrID attribute, CUstreamAttrValue* value) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(handle);
    const std::scoped_lock lock(stream->hints_mutex);
    if (attribute == CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW) {
      out(value).accessPolicyWindow = stream->window;
    } else if (attribute == CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY) {
      out(value).syncPolicy = stream->policy;
    } else {
      require(attribute == CU_STREAM_ATTRIBUTE_PRIORITY);
      out(value).priority = stream->priority;
    }
  });
}

CUresult cuStreamSetAttribute(CUstream handle, CUstreamAttrID attribute,
                              const CUstreamAttrValue* value) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(handle);
    const std::scoped_lock lock(stream->hints_mutex);
    if (attribute == CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW) {
      check_window(out(value).accessPolicyWindow);
      stream->window = value->accessPolicyWindow;
    } else if (attribute == CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY) {
      require(out(value).syncPolicy >= CU_SYNC_POLICY_AUTO &&
              value->syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC);
      stream->policy = value->syncPolicy;
    } else {
      require(attribute == CU_STREAM_ATTRIBUTE_PRIORITY);
      stream->priority = nearest_priority(out(value).priority);
    }
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  CUresult result = CUDA_SUCCESS;
  for (const CUstreamAttrID attribute :
       {CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY,
        CU_STREAM_ATTRIBUTE_PRIORITY}) {
    CUstreamAttrValue value{};
    if (result == CUDA_SUCCESS) result = cuStreamGetAttribute(from, attribute, &value);
    if (result == CUDA_SUCCESS) result = cuStreamSetAttribute(to, attribute, &value);
  }
  return result;
}

CUresult cuStreamQuery(CUstream handle) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.stream(handle);
    forbid_during_capture();
    return progress(stream->context, context.scheduler.is_idle(*stream));
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.stream(handle);
    forbid_during_capture();
    context.scheduler.wait(*stream);
    stream->context.report();
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent awaited, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags <= CU_EVENT_WAIT_EXTERNAL);
    const std::shared_ptr<Event> event = events().get(awaited);
    const StreamPtr stream = context.find_stream(handle);
    if (capture_wait(*stream, event, flags == CU_EVENT_WAIT_EXTERNAL)) return;
    context.scheduler.submit(stream, cpu::make_task(), event->last_record());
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
    if (const StreamPtr target = context.find_stream(stream); is_captured(*target)) {
      CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_HOST};
      node.host = {function, data};
      capture_node(*target, node);
      return;
    }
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
    *handle = events().add(context.resources, std::make_shared<Event>(context, flags));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return with_context([&](Context& /*context*/) { events().remove(event); });
}

CUresult cuEventRecordWithFlags(CUevent handle, CUstream in, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags <= CU_EVENT_RECORD_EXTERNAL);
    const std::shared_ptr<Event> event = events().get(handle);
    const StreamPtr stream = context.find_stream(in);
    require(&event->context == &stream->context, CUDA_ERROR_INVALID_HANDLE);
    if (capture_record(*stream, event, flags == CU_EVENT_RECORD_EXTERNAL)) return;
    context.scheduler.submit(stream, event->new_record());
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cuEventQuery(CUevent handle) {
  return with_context([&](Context& /*context*/) {
    const std::shared_ptr<Event> event = events().get(handle);
    forbid_captured(*event);
    forbid_during_capture();
    const cpu::TaskPtr record = event->last_record();
    return progress(event->context, record == nullptr || cpu::Scheduler::is_done(*record));
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return with_context([&](Context& context) {
    const std::shared_ptr<Event> event = events().get(handle);
    forbid_captured(*event);
    forbid_during_capture();
    if (const cpu::TaskPtr record = event->last_record()) context.scheduler.wait(record);
    event->context.report();
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return with_context([&](Context& /*context*/) {
    require(milliseconds != nullptr);
    require(&events().get(start)->context == &events().get(end)->context,
            CUDA_ERROR_INVALID_HANDLE);
    const auto timed_record = [&](CUevent handle) {
      const std::shared_ptr<Event> event = events().get(handle);
      forbid_captured(*event);
      cpu::TaskPtr record = event->last_record();
      require(record != nullptr && (event->flags & CU_EVENT_DISABLE_TIMING) == 0,
              CUDA_ERROR_INVALID_HANDLE);
      return record;
    };
    const cpu::TaskPtr first = timed_record(start);
    const cpu::TaskPtr second = timed_record(end);
    if (!cpu::Scheduler::is_done(*first) || !cpu::Scheduler::is_done(*second))
      return CUDA_ERROR_NOT_READY;
    *milliseconds =
        std::chrono::duration<float, std::milli>(second->done_at - first->done_at).count();
    return CUDA_SUCCESS;
  });
}

}  // extern "C"
}  // namespace anywarp::driver
