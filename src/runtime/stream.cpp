// Streams, events and host functions. Their handles are the driver's.
#include <memory>

#include "runtime/same_layout.h"

namespace anywarp::runtime {
namespace {

struct Callback {
  cudaStreamCallback_t function;
  void* data;
};

void call_back(CUstream stream, CUresult status, void* argument) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(argument));
  callback->function(stream, to_runtime(status), callback->data);
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return with_context(
      [&](const Driver& cu) { return cu.cuStreamCreateWithPriority(stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return with_context([&](const Driver& cu) { return cu.cuStreamDestroy(stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return with_context([&](const Driver& cu) { return cu.cuStreamGetFlags(stream, flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return with_context([&](const Driver& cu) { return cu.cuStreamGetPriority(stream, priority); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return with_context([&](const Driver& cu) { return cu.cuStreamGetId(stream, id); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   cudaLaunchAttributeValue* value) {
  return pass_on(&Driver::cuStreamGetAttribute, stream, attribute, value);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue* value) {
  return pass_on(&Driver::cuStreamSetAttribute, stream, attribute, value);
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return pass_on(&Driver::cuStreamCopyAttributes, to, from);
}

// The driver has a function for this only since CUDA 12.8.
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return with_context([&](const Driver& cu) {
    CUcontext owner = nullptr;
    check(cu.cuStreamGetCtx(stream, &owner));
    check(cu.cuCtxPushCurrent(owner));
    const CUresult result = cu.cuCtxGetDevice(device);
    check(cu.cuCtxPopCurrent(&owner));
    return result;
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return with_context([&](const Driver& cu) { return cu.cuStreamQuery(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return with_context([&](const Driver& cu) { return cu.cuStreamSynchronize(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return with_context([&](const Driver& cu) { return cu.cuStreamWaitEvent(stream, event, flags); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return with_context([&](const Driver& cu) {
    require(callback != nullptr);
    auto* argument = new Callback{callback, data};
    const CUresult result = cu.cuStreamAddCallback(stream, call_back, argument, flags);
    if (result != CUDA_SUCCESS) delete argument;
    return result;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return with_context(
      [&](const Driver& cu) { return cu.cuLaunchHostFunc(stream, function, data); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return with_context([&](const Driver& cu) { return cu.cuEventCreate(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return with_context([&](const Driver& cu) { return cu.cuEventDestroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return pass_on(&Driver::cuEventRecordWithFlags, event, stream, flags);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return with_context([&](const Driver& cu) { return cu.cuEventQuery(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return with_context([&](const Driver& cu) { return cu.cuEventSynchronize(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return with_context(
      [&](const Driver& cu) { return cu.cuEventElapsedTime(&out(milliseconds), start, end); });
}

}  // extern "C"
}  // namespace anywarp::runtime
