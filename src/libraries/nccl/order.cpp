// Channels carry no tags, so two batches of one rank must never run at once, and all ranks must run
// theirs in the same order. NVIDIA's library promises that too. Each batch waits for an event that
// the one before has recorded, which also shows the order to `anywarp check`.
//
// A graph runs at another time than it is captured. So it gets nodes that wait for and record that
// event at each launch, and a second event orders the batches within the graph.
#include "libraries/nccl/order.h"

#include "libraries/common/call.h"

namespace anywarp::nccl {

using libraries::check;

InContext::InContext(CUcontext context) {
  check(cuCtxPushCurrent(context));
  cuThreadExchangeStreamCaptureMode(&mode_);
}

InContext::~InContext() {
  CUcontext popped = nullptr;
  cuThreadExchangeStreamCaptureMode(&mode_);
  cuCtxPopCurrent(&popped);
}

cuuint64_t capture_of(CUstream stream) {
  CUstreamCaptureStatus status{};
  cuuint64_t id = 0;
  check(cuStreamGetCaptureInfo(stream, &status, &id, nullptr, nullptr, nullptr, nullptr));
  return id;
}

void Order::open() {
  for (CUevent* event : {&last_, &last_captured_, &between_streams_})
    check(cuEventCreate(event, CU_EVENT_DISABLE_TIMING));
}

void Order::close() {
  for (CUevent event : {last_, last_captured_, between_streams_}) {
    if (event != nullptr) cuEventDestroy(event);
  }
}

void Order::append(std::span<const CUstream> streams, const std::function<void()>& submit) {
  CUstream first = streams.front();
  for (CUstream other : streams.subspan(1)) {
    check(cuEventRecord(between_streams_, other));
    check(cuStreamWaitEvent(first, between_streams_, 0));
  }
  const cuuint64_t capture = capture_of(first);
  const bool is_captured = capture != 0;
  if (is_captured && capture == last_capture_) {
    check(cuStreamWaitEvent(first, last_captured_, 0));
  } else {
    check(cuStreamWaitEvent(first, last_, is_captured ? CU_EVENT_WAIT_EXTERNAL : 0));
  }
  submit();

  // The rest fails only if the work has already failed the device. That is for a later call to
  // report, or this one's status would depend on timing.
  cuEventRecordWithFlags(last_, first, is_captured ? CU_EVENT_RECORD_EXTERNAL : 0);
  if (is_captured) {
    cuEventRecord(last_captured_, first);
    last_capture_ = capture;
  }
  for (CUstream other : streams.subspan(1))
    cuStreamWaitEvent(other, is_captured ? last_captured_ : last_, 0);
}

bool Order::is_idle() const { return cuEventQuery(last_) != CUDA_ERROR_NOT_READY; }

CUresult Order::wait() const { return cuEventSynchronize(last_); }

}  // namespace anywarp::nccl
