// cuGetProcAddress, and the revisions of functions that are not the ones in cuda.h.
#include <cudaProfiler.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "abi/driver_forwarding.h"
#include "driver/core/context.h"
#include "driver/legacy/refused.h"

// Each repeats an exported name of NVIDIA's driver, which cuda.h lacks or has a macro for.
// NOLINTBEGIN(*-macro-parentheses, *-identifier-naming)
#define ANYWARP_REVISION(symbol, parameters, call)                                   \
  [[gnu::visibility("default")]] CUresult revision_##symbol parameters asm(#symbol); \
  CUresult revision_##symbol parameters { return call; }

namespace anywarp::driver {
namespace {

template <class Call>
CUresult in_context(CUcontext context, Call call) {
  if (context == nullptr) return call();
  CUresult result = cuCtxPushCurrent(context);
  if (result != CUDA_SUCCESS) return result;
  result = call();
  cuCtxPopCurrent(nullptr);
  return result;
}

CUresult stream_contexts(CUstream stream, CUcontext* context, CUgreenCtx* green) {
  if (green != nullptr) *green = nullptr;
  return cuStreamGetCtx(stream, context);
}

CUmemLocation location_of(CUdevice device) {
  return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
          device};
}

CUresult refuse_export_table() {
  return guarded([] {
    static std::atomic_flag told;
    throw cpu::Error(
        CUDA_ERROR_NOT_SUPPORTED,
        told.test_and_set()
            ? ""
            : "this program holds NVIDIA's own runtime or one of its closed libraries, which "
              "work only with NVIDIA's driver; rebuild it from source with anywarp-cc");
  });
}

}  // namespace

ANYWARP_REVISION(cuCtxDestroy, (CUcontext context), cuCtxDestroy(context))
ANYWARP_REVISION(cuCtxPushCurrent, (CUcontext context), cuCtxPushCurrent(context))
ANYWARP_REVISION(cuCtxPopCurrent, (CUcontext * context), cuCtxPopCurrent(context))
ANYWARP_REVISION(cuStreamDestroy, (CUstream stream), cuStreamDestroy(stream))
ANYWARP_REVISION(cuEventDestroy, (CUevent event), cuEventDestroy(event))
ANYWARP_REVISION(cuDeviceGetUuid, (CUuuid * uuid, CUdevice device), cuDeviceGetUuid(uuid, device))
ANYWARP_REVISION(cuDevicePrimaryCtxRelease, (CUdevice device), cuDevicePrimaryCtxRelease(device))
ANYWARP_REVISION(cuDevicePrimaryCtxReset, (CUdevice device), cuDevicePrimaryCtxReset(device))
ANYWARP_REVISION(cuDevicePrimaryCtxSetFlags, (CUdevice device, unsigned flags),
                 cuDevicePrimaryCtxSetFlags(device, flags))
ANYWARP_REVISION(cuMemHostRegister, (void* pointer, size_t bytes, unsigned flags),
                 cuMemHostRegister(pointer, bytes, flags))
ANYWARP_REVISION(cuIpcOpenMemHandle, (CUdeviceptr * address, CUipcMemHandle handle, unsigned flags),
                 cuIpcOpenMemHandle(address, handle, flags))
ANYWARP_REVISION(cuMemPrefetchAsync,
                 (CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream),
                 cuMemPrefetchAsync(address, bytes, location_of(device), 0, stream))
ANYWARP_REVISION(cuMemAdvise,
                 (CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device),
                 cuMemAdvise(address, bytes, advice, location_of(device)))
ANYWARP_REVISION(cuLinkCreate,
                 (unsigned count, CUjit_option* options, void** values, CUlinkState* link),
                 cuLinkCreate(count, options, values, link))
ANYWARP_REVISION(cuLinkAddData,
                 (CUlinkState link, CUjitInputType type, void* data, size_t bytes, const char* name,
                  unsigned count, CUjit_option* options, void** values),
                 cuLinkAddData(link, type, data, bytes, name, count, options, values))
ANYWARP_REVISION(cuLinkAddFile,
                 (CUlinkState link, CUjitInputType type, const char* path, unsigned count,
                  CUjit_option* options, void** values),
                 cuLinkAddFile(link, type, path, count, options, values))
ANYWARP_REVISION(cuGetProcAddress,
                 (const char* name, void** function, int version, cuuint64_t flags),
                 cuGetProcAddress(name, function, version, flags, nullptr))
ANYWARP_REVISION(cuCtxCreate_v3,
                 (CUcontext * context, void* /*affinities*/, int count, unsigned flags,
                  CUdevice device),
                 count == 0 ? cuCtxCreate_v2(context, flags, device) : CUDA_ERROR_NOT_SUPPORTED)
ANYWARP_REVISION(cuCtxGetDevice_v2, (CUdevice * device, CUcontext context),
                 in_context(context, [&] { return cuCtxGetDevice(device); }))
ANYWARP_REVISION(cuCtxSynchronize_v2, (CUcontext context), in_context(context, cuCtxSynchronize))
ANYWARP_REVISION(cuEventElapsedTime_v2, (float* milliseconds, CUevent start, CUevent end),
                 cuEventElapsedTime(milliseconds, start, end))
ANYWARP_REVISION(cuStreamGetCtx_v2, (CUstream stream, CUcontext* context, CUgreenCtx* green),
                 stream_contexts(stream, context, green))
ANYWARP_REVISION(cuStreamGetCaptureInfo_v2,
                 (CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                  const CUgraphNode** after, size_t* count),
                 cuStreamGetCaptureInfo(stream, status, id, graph, after, nullptr, count))
ANYWARP_REVISION(cuGetExportTable, (const void** /*table*/, const CUuuid* /*id*/),
                 refuse_export_table())
// NOLINTEND(*-macro-parentheses, *-identifier-naming)

namespace {

template <class Function, class... Arguments>
CUresult with_per_thread_stream(Function function, Arguments... arguments) {
  const bool before = std::exchange(null_stream_is_per_thread, true);
  const CUresult result = function(arguments...);
  null_stream_is_per_thread = before;
  return result;
}

template <auto kFunction, class... Arguments>
CUresult per_thread_form(Arguments... arguments) {
  return with_per_thread_stream(kFunction, arguments...);
}

struct Revision {
  int since;
  void* usual;
  void* per_thread;
};

template <auto kFunction, class... Arguments>
Revision revision(int since, CUresult (* /*for its type*/)(Arguments...)) {
  return {since, reinterpret_cast<void*>(kFunction),
          reinterpret_cast<void*>(&per_thread_form<kFunction, Arguments...>)};
}

/// The version of CUDA from which a name means the function in cuda.h.
int version_of(std::string_view name, bool has_suffix) {
  static const auto& versions =
      *new std::map<std::string_view, int>{{"cuCtxDestroy", 4000},
                                           {"cuCtxPushCurrent", 4000},
                                           {"cuCtxPopCurrent", 4000},
                                           {"cuStreamDestroy", 4000},
                                           {"cuEventDestroy", 4000},
                                           {"cuTexRefSetAddress2D", 4010},
                                           {"cuStreamBeginCapture", 10010},
                                           {"cuGetProcAddress", 12000},
                                           {"cuGraphExecUpdate", 12000},
                                           {"cuGraphAddKernelNode", 12000},
                                           {"cuGraphKernelNodeGetParams", 12000},
                                           {"cuGraphKernelNodeSetParams", 12000},
                                           {"cuGraphExecKernelNodeSetParams", 12000},
                                           {"cuMemAdvise", 12020},
                                           {"cuMemPrefetchAsync", 12020},
                                           {"cuStreamGetCaptureInfo", 12030},
                                           {"cuStreamUpdateCaptureDependencies", 12030},
                                           {"cuGraphAddNode", 12030},
                                           {"cuGraphGetEdges", 12030},
                                           {"cuGraphNodeGetDependencies", 12030},
                                           {"cuGraphNodeGetDependentNodes", 12030},
                                           {"cuGraphAddDependencies", 12030},
                                           {"cuGraphRemoveDependencies", 12030}};
  constexpr int kWidePointers = 3020;
  const auto found = versions.find(name);
  return found != versions.end() ? found->second : has_suffix ? kWidePointers : 0;
}

using Revisions = std::multimap<std::string_view, Revision>;

Revisions list_revisions() {
  Revisions all;
  const auto add = [&](std::string_view symbol, Revision found) {
    const std::string_view name = symbol.substr(0, symbol.find("_v"));
    if (found.since == 0) found.since = version_of(name, name != symbol);
    all.emplace(name, found);
  };
// The second macro lets cuda.h add the revision to the name first.
#define ANYWARP_TEXT(name) #name
#define ANYWARP_FUNCTION(name) add(ANYWARP_TEXT(name), revision<name>(0, name));
#include "abi/driver_functions.inc"
#define ANYWARP_SINCE(version, symbol) \
  add(#symbol, revision<revision_##symbol>(version, revision_##symbol))
  ANYWARP_SINCE(3000, cuGetExportTable);
  ANYWARP_SINCE(8000, cuMemAdvise);
  ANYWARP_SINCE(8000, cuMemPrefetchAsync);
  ANYWARP_SINCE(11030, cuGetProcAddress);
  ANYWARP_SINCE(11030, cuStreamGetCaptureInfo_v2);
  ANYWARP_SINCE(11040, cuCtxCreate_v3);
  ANYWARP_SINCE(12050, cuStreamGetCtx_v2);
  ANYWARP_SINCE(13000, cuCtxGetDevice_v2);
  ANYWARP_SINCE(13000, cuCtxSynchronize_v2);
  constexpr CUresult (*kCreate)(CUcontext*, CUctxCreateParams*, unsigned, CUdevice) = ::cuCtxCreate;
  add("cuCtxCreate", revision<kCreate>(12050, kCreate));
  return all;
}

}  // namespace

extern "C" CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* green) {
  CUcontext context = nullptr;
  return stream_contexts(stream, &context, green);
}

extern "C" CUresult cuGetProcAddress(const char* name, void** function, int version,
                                     cuuint64_t flags, CUdriverProcAddressQueryResult* result) {
  return guarded([&] {
    static const Revisions& revisions = *new Revisions(list_revisions());
    out(function) = nullptr;
    require(version <= CUDA_VERSION && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    const auto [first, last] = revisions.equal_range(&out(name));
    int newest = -1;
    for (const auto& [ignored, found] : std::ranges::subrange(first, last)) {
      if (found.since > version || found.since < newest) continue;
      newest = found.since;
      *function =
          flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ? found.per_thread : found.usual;
    }
    if (first == last) *function = find_refusal(name);
    if (result == nullptr) return;
    *result = *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS
              : first == last      ? CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND
                                   : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  });
}

}  // namespace anywarp::driver

#define ANYWARP_PER_THREAD(function, second_form) \
  ANYWARP_FORWARD(second_form, anywarp::driver::with_per_thread_stream, function)
#include <anywarp/driver_per_thread.inc>
