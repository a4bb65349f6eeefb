// Functions that the CPU device lacks, but that some programs must find in order to start.
#include "driver/legacy/refused.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "driver/core/context.h"

namespace anywarp::driver {
namespace {

CUresult refuse(const char* name, const char* feature) {
  return guarded([&] {
    throw cpu::Error(CUDA_ERROR_NOT_SUPPORTED,
                     fmt::format("{}: the CPU device has no {}", name, feature));
  });
}

// clang-format off
constexpr auto kLookedUp = std::to_array<std::string_view>({
    "cuGraphicsUnregisterResource", "cuGraphicsSubResourceGetMappedArray", "cuGraphicsMapResources",
    "cuGraphicsResourceGetMappedPointer", "cuGraphicsResourceSetMapFlags",
    "cuGraphicsUnmapResources", "cuGraphicsGLRegisterBuffer", "cuGraphicsGLRegisterImage",
    "cuArrayGetMemoryRequirements", "cuArrayGetPlane", "cuArrayGetSparseProperties",
    "cuCheckpointProcessCheckpoint", "cuCheckpointProcessGetRestoreThreadId",
    "cuCheckpointProcessGetState", "cuCheckpointProcessLock", "cuCheckpointProcessRestore",
    "cuCheckpointProcessUnlock", "cuCoredumpGetAttribute", "cuCoredumpGetAttributeGlobal",
    "cuCoredumpSetAttribute", "cuCoredumpSetAttributeGlobal", "cuCtxFromGreenCtx",
    "cuCtxGetDevResource", "cuCtxGetExecAffinity", "cuCtxRecordEvent", "cuCtxSetFlags",
    "cuCtxWaitEvent", "cuDestroyExternalMemory", "cuDestroyExternalSemaphore",
    "cuDevResourceGenerateDesc", "cuDevSmResourceSplitByCount", "cuDeviceGetDevResource",
    "cuDeviceGetExecAffinitySupport", "cuDeviceGetHostAtomicCapabilities", "cuDeviceGetLuid",
    "cuDeviceGetNvSciSyncAttributes", "cuDeviceGetP2PAtomicCapabilities",
    "cuDeviceRegisterAsyncNotification", "cuDeviceUnregisterAsyncNotification",
    "cuExternalMemoryGetMappedBuffer", "cuExternalMemoryGetMappedMipmappedArray",
    "cuFlushGPUDirectRDMAWrites", "cuFuncIsLoaded", "cuFuncLoad", "cuGraphAddBatchMemOpNode",
    "cuGraphAddExternalSemaphoresSignalNode", "cuGraphAddExternalSemaphoresWaitNode",
    "cuGraphBatchMemOpNodeGetParams", "cuGraphBatchMemOpNodeSetParams",
    "cuGraphExecBatchMemOpNodeSetParams", "cuGraphExecExternalSemaphoresSignalNodeSetParams",
    "cuGraphExecExternalSemaphoresWaitNodeSetParams",
    "cuGraphExternalSemaphoresSignalNodeGetParams", "cuGraphExternalSemaphoresSignalNodeSetParams",
    "cuGraphExternalSemaphoresWaitNodeGetParams", "cuGraphExternalSemaphoresWaitNodeSetParams",
    "cuGraphicsResourceGetMappedMipmappedArray", "cuGreenCtxCreate", "cuGreenCtxDestroy",
    "cuGreenCtxGetDevResource", "cuGreenCtxGetId", "cuGreenCtxRecordEvent",
    "cuGreenCtxStreamCreate", "cuGreenCtxWaitEvent", "cuImportExternalMemory",
    "cuImportExternalSemaphore", "cuLaunchCooperativeKernelMultiDevice",
    "cuLibraryGetUnifiedFunction", "cuLogsCurrent", "cuLogsDumpToFile", "cuLogsDumpToMemory",
    "cuLogsRegisterCallback", "cuLogsUnregisterCallback", "cuMemBatchDecompressAsync",
    "cuMemDiscardAndPrefetchBatchAsync", "cuMemDiscardBatchAsync", "cuMemGetAccess",
    "cuMemGetHandleForAddressRange", "cuMemMapArrayAsync", "cuMemPoolExportPointer",
    "cuMemPoolExportToShareableHandle", "cuMemPoolImportFromShareableHandle",
    "cuMemPoolImportPointer", "cuMemPrefetchBatchAsync", "cuMemRangeGetAttributes",
    "cuMemRetainAllocationHandle", "cuMemcpy3DBatchAsync", "cuMemcpyBatchAsync",
    "cuMipmappedArrayGetMemoryRequirements", "cuMipmappedArrayGetSparseProperties",
    "cuMulticastAddDevice", "cuMulticastBindAddr", "cuMulticastBindMem", "cuMulticastCreate",
    "cuMulticastGetGranularity", "cuMulticastUnbind", "cuOccupancyMaxActiveClusters",
    "cuOccupancyMaxPotentialClusterSize", "cuPointerSetAttribute",
    "cuSignalExternalSemaphoresAsync", "cuStreamBatchMemOp", "cuStreamWaitValue32",
    "cuStreamWaitValue64", "cuStreamWriteValue32", "cuStreamWriteValue64",
    "cuTensorMapEncodeIm2col", "cuTensorMapEncodeIm2colWide", "cuTensorMapEncodeTiled",
    "cuTensorMapReplaceAddress", "cuTexRefGetBorderColor", "cuTexRefGetMaxAnisotropy",
    "cuTexRefGetMipmapFilterMode", "cuTexRefGetMipmapLevelBias", "cuTexRefGetMipmapLevelClamp",
    "cuTexRefGetMipmappedArray", "cuTexRefSetBorderColor", "cuTexRefSetMaxAnisotropy",
    "cuTexRefSetMipmapFilterMode", "cuTexRefSetMipmapLevelBias", "cuTexRefSetMipmapLevelClamp",
    "cuTexRefSetMipmappedArray", "cuWaitExternalSemaphoresAsync",
});
// clang-format on

template <std::size_t kIndex>
CUresult refuse_by_index() {
  return refuse(kLookedUp[kIndex].data(), "such function");
}

template <std::size_t... kIndices>
constexpr auto refusals(std::index_sequence<kIndices...> /*indices*/) {
  return std::array{&refuse_by_index<kIndices>...};
}

}  // namespace

void* find_refusal(std::string_view name) {
  static constexpr auto kRefusals = refusals(std::make_index_sequence<kLookedUp.size()>());
  const auto* found = std::ranges::find(kLookedUp, name);
  if (found == kLookedUp.end()) return nullptr;
  return reinterpret_cast<void*>(kRefusals[found - kLookedUp.begin()]);
}

// They read no argument, so one signature serves.
// NOLINTBEGIN(*-identifier-naming)
#define ANYWARP_REFUSE(symbol, feature)                                    \
  [[gnu::visibility("default")]] CUresult refused_##symbol() asm(#symbol); \
  CUresult refused_##symbol() { return refuse(#symbol, feature); }
#define ANYWARP_REFERENCE(symbol) \
  ANYWARP_REFUSE(symbol, "texture or surface references; use objects")
#define ANYWARP_GRAPHICS(symbol) ANYWARP_REFUSE(symbol, "graphics interop")

ANYWARP_REFERENCE(cuModuleGetTexRef)
ANYWARP_REFERENCE(cuModuleGetSurfRef)
ANYWARP_REFERENCE(cuParamSetTexRef)
ANYWARP_REFERENCE(cuTexRefCreate)
ANYWARP_REFERENCE(cuTexRefDestroy)
ANYWARP_REFERENCE(cuTexRefSetAddress_v2)
ANYWARP_REFERENCE(cuTexRefSetAddress2D_v3)
ANYWARP_REFERENCE(cuTexRefSetAddressMode)
ANYWARP_REFERENCE(cuTexRefSetArray)
ANYWARP_REFERENCE(cuTexRefSetFilterMode)
ANYWARP_REFERENCE(cuTexRefSetFlags)
ANYWARP_REFERENCE(cuTexRefSetFormat)
ANYWARP_REFERENCE(cuTexRefGetAddress_v2)
ANYWARP_REFERENCE(cuTexRefGetAddressMode)
ANYWARP_REFERENCE(cuTexRefGetArray)
ANYWARP_REFERENCE(cuTexRefGetFilterMode)
ANYWARP_REFERENCE(cuTexRefGetFlags)
ANYWARP_REFERENCE(cuTexRefGetFormat)
ANYWARP_REFERENCE(cuSurfRefSetArray)
ANYWARP_REFERENCE(cuSurfRefGetArray)

ANYWARP_REFUSE(cuMemcpyDtoDAsync, "32-bit pointers")

ANYWARP_GRAPHICS(cuGraphicsUnregisterResource)
ANYWARP_GRAPHICS(cuGraphicsSubResourceGetMappedArray)
ANYWARP_GRAPHICS(cuGraphicsResourceGetMappedPointer_v2)
ANYWARP_GRAPHICS(cuGraphicsResourceSetMapFlags)
ANYWARP_GRAPHICS(cuGraphicsResourceSetMapFlags_v2)
ANYWARP_GRAPHICS(cuGraphicsMapResources)
ANYWARP_GRAPHICS(cuGraphicsUnmapResources)
// NOLINTEND(*-identifier-naming)

}  // namespace anywarp::driver
