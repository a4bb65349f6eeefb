// The driver API's libraries, virtual memory, entry points and older functions.
#include <cuda.h>
#include <unistd.h>

#include <cstring>

#include "harness.h"

namespace {

constexpr const char* kPtx = R"(.version 7.0
.target sm_70
.address_size 64
.visible .global .u32 total = 5;
.visible .entry add(.param .u32 amount) {
  .reg .b32 %r;
  ld.param.u32 %r, [amount];
  red.global.add.u32 [total], %r;
}
)";

CUcontext start() {
  CUcontext context = nullptr;
  DONE(cuInit(0));
  DONE(cuDevicePrimaryCtxRetain(&context, 0));
  DONE(cuCtxSetCurrent(context));
  return context;
}

unsigned read_word(CUdeviceptr address) {
  unsigned word = 0;
  DONE(cuMemcpyDtoH(&word, address, sizeof word));
  return word;
}

void* look_up(const char* name, int version, CUdriverProcAddressQueryResult wanted,
              cuuint64_t flags = CU_GET_PROC_ADDRESS_DEFAULT) {
  void* function = nullptr;
  CUdriverProcAddressQueryResult result{};
  DONE(cuGetProcAddress(name, &function, version, flags, &result));
  EXPECT(result == wanted && (function != nullptr) == (wanted == CU_GET_PROC_ADDRESS_SUCCESS));
  return function;
}

}  // namespace

TEST(a_library_is_a_module_in_each_context) {
  const CUcontext first = start();
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  DONE(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  EXPECT(cuLibraryGetKernel(&kernel, library, "absent") == CUDA_ERROR_NOT_FOUND);
  DONE(cuLibraryGetKernel(&kernel, library, "add"));
  const auto add_and_read = [&](unsigned amount) {
    void* arguments[] = {&amount};
    CUdeviceptr total = 0;
    DONE(cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 1, 1, 2, 1, 1, 0, nullptr,
                        arguments, nullptr));
    DONE(cuLibraryGetGlobal(&total, nullptr, library, "total"));
    return read_word(total);
  };
  EXPECT(add_and_read(1) == 7);
  CUcontext second = nullptr;
  DONE(cuCtxCreate(&second, 0, 0));
  EXPECT(add_and_read(10) == 25);
  DONE(cuCtxDestroy(second));
  DONE(cuCtxSetCurrent(first));
  EXPECT(add_and_read(1) == 9);
  int threads = 0;
  DONE(cuKernelGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0));
  EXPECT(threads == 1024);
  DONE(cuLibraryUnload(library));
}

TEST(launches_can_be_set_up_piece_by_piece_or_as_graph_nodes) {
  start();
  CUmodule module = nullptr;
  CUfunction add = nullptr;
  CUdeviceptr total = 0;
  DONE(cuModuleLoadData(&module, kPtx));
  DONE(cuModuleGetFunction(&add, module, "add"));
  DONE(cuModuleGetGlobal(&total, nullptr, module, "total"));
  DONE(cuFuncSetBlockShape(add, 2, 3, 1));
  DONE(cuParamSeti(add, 0, 10));
  DONE(cuParamSetSize(add, 4));
  DONE(cuLaunchGrid(add, 2, 1));
  EXPECT(read_word(total) == 125);

  CUgraph graph = nullptr;
  CUgraphNode fill = nullptr;
  CUgraphNode launch = nullptr;
  CUgraphExec exec = nullptr;
  CUcontext context = nullptr;
  unsigned amount = 1;
  void* arguments[] = {&amount};
  const CUDA_MEMSET_NODE_PARAMS to_thousand{total, 0, 1000, 4, 1, 1};
  const CUDA_KERNEL_NODE_PARAMS kernel{add, 1, 1,         1,       3,       1,
                                       1,   0, arguments, nullptr, nullptr, nullptr};
  DONE(cuCtxGetCurrent(&context));
  DONE(cuGraphCreate(&graph, 0));
  DONE(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &to_thousand, context));
  DONE(cuGraphAddKernelNode(&launch, graph, &fill, 1, &kernel));
  DONE(cuGraphInstantiate(&exec, graph, 0));
  amount = 2;
  DONE(cuGraphExecKernelNodeSetParams(exec, launch, &kernel));
  DONE(cuGraphLaunch(exec, nullptr));
  EXPECT(read_word(total) == 1006);

  int blocks = 0;
  int threads = 0;
  DONE(cuOccupancyMaxPotentialBlockSize(&blocks, &threads, add, nullptr, 0, 256));
  EXPECT(threads == 256 && blocks == 8 * attribute(cudaDevAttrMultiProcessorCount));
}

TEST(mapped_memory_grows_in_place_and_has_aliases) {
  start();
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t step = 0;
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle parts[3] = {};
  int descriptor = -1;
  DONE(cuMemGetAllocationGranularity(&step, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  DONE(cuMemAddressReserve(&base, 3 * step, 0, 0, 0));
  DONE(cuMemCreate(&parts[0], step, &properties, 0));
  DONE(cuMemCreate(&parts[1], step, &properties, 0));
  DONE(cuMemExportToShareableHandle(&descriptor, parts[1], properties.requestedHandleTypes, 0));
  DONE(cuMemImportFromShareableHandle(&parts[2], reinterpret_cast<void*>(intptr_t{descriptor}),
                                      properties.requestedHandleTypes));
  close(descriptor);
  for (int i = 0; i < 3; ++i) {
    DONE(cuMemMap(base + i * step, step, 0, parts[i], 0));
    DONE(cuMemSetAccess(base + i * step, step, &access, 1));
  }
  EXPECT(cuMemMap(base, step, 0, parts[1], 0) == CUDA_ERROR_INVALID_VALUE);
  for (const CUmemGenericAllocationHandle part : parts) DONE(cuMemRelease(part));
  const unsigned words[] = {11, 22};
  DONE(cuMemcpyHtoD(base + step - 4, words, sizeof words));
  EXPECT(read_word(base + step - 4) == 11 && read_word(base + 2 * step) == 22);
  DONE(cuMemUnmap(base, 3 * step));
  DONE(cuMemAddressFree(base, 3 * step));
}

TEST(entry_points_follow_the_callers_version) {
  const CUcontext context = start();
  constexpr auto kFound = CU_GET_PROC_ADDRESS_SUCCESS;
  Capture errors(stderr);
  look_up("cuNoSuchFunction", 13000, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  look_up("cuGraphAddNode", 11000, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  look_up("cuGreenCtxCreate", 13000, kFound);
  EXPECT(errors.finish().empty());
  EXPECT(look_up("cuCtxCreate", 3020, kFound) != look_up("cuCtxCreate", 12050, kFound));

  CUdevice device = -1;
  DONE(cuCtxSetCurrent(nullptr));
  DONE(reinterpret_cast<CUresult (*)(CUdevice*, CUcontext)>(
      look_up("cuCtxGetDevice", 13000, kFound))(&device, context));
  EXPECT(device == 0);
  DONE(cuCtxSetCurrent(context));

  unsigned long long own = 0;
  unsigned long long of_null = 0;
  DONE(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
  DONE(reinterpret_cast<decltype(&cuStreamGetId)>(
      look_up("cuStreamGetId", 12000, kFound, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM))(
      nullptr, &of_null));
  EXPECT(of_null == own);
}

TEST(what_is_nvidias_own_gets_one_message) {
  only_on_cpu();
  start();
  Capture errors(stderr);
  CUmodule module = nullptr;
  EXPECT(cuModuleLoadData(&module, "\177ELF and so on") == CUDA_ERROR_INVALID_IMAGE);
  const auto get_table = reinterpret_cast<CUresult (*)(const void**, const CUuuid*)>(
      look_up("cuGetExportTable", 13000, CU_GET_PROC_ADDRESS_SUCCESS));
  for (int i = 0; i < 2; ++i) EXPECT(get_table(nullptr, nullptr) == CUDA_ERROR_NOT_SUPPORTED);
  const std::string text = errors.finish();
  EXPECT(contains(text, "is a cubin") && contains(text, "own runtime"));
  EXPECT(text.find("own runtime") == text.rfind("own runtime"));
}
