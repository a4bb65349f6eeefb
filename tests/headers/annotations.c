/* NVTX and profiler calls build as C, and act as they do with no profiler attached. */
#include <cudaProfiler.h>
#include <cuda_profiler_api.h>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <nvtx3/nvToolsExtCudaRt.h>

int main(void) {
  nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = "step";
  nvtxNameCudaStream(NULL, "default");
  nvtxDomainMarkEx(nvtxDomainCreateA("domain"), &event);
  nvtxRangeEnd(nvtxRangeStart("range"));
  const int untracked = nvtxRangePushEx(&event) == NVTX_NO_PUSH_POP_TRACKING && nvtxRangePop() < 0;
  return !(untracked && cudaProfilerStart() == cudaSuccess && cuProfilerStop() == CUDA_SUCCESS);
}
