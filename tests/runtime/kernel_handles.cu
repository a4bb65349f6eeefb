// cudaKernel_t and CUkernel are one kind of handle, which both APIs take wherever they take a
// kernel.
#include <cuda.h>

#include "harness.h"

namespace {

constexpr const char* kPtx = R"(.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 spare = 5;
.visible .entry add(.param .u64 to, .param .u32 amount) {
  .reg .b64 %to;
  .reg .b32 %amount;
  ld.param.u64 %to, [to];
  ld.param.u32 %amount, [amount];
  red.add.u32 [%to], %amount;
}
)";

constexpr int kMuchSharedMemory = 60 << 10;

__device__ int calls;

__global__ void add(int* to, int amount) {
  atomicAdd(to, amount);
  atomicAdd(&calls, 1);
}

cudaKernel_t from_runtime() {
  cudaKernel_t kernel = nullptr;
  OK(cudaGetKernel(&kernel, add));
  return kernel;
}

CUkernel from_driver() {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  DONE(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  DONE(cuLibraryGetKernel(&kernel, library, "add"));
  return kernel;
}

struct Sum {
  int* total = device_zeros();
  int amount = 1;
  void* arguments[2] = {static_cast<void*>(&total), &amount};
};

CUresult launch_by_driver(CUkernel kernel, Sum& sum, unsigned shared_bytes = 0) {
  return cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 1, 1, 1, 1, 1, shared_bytes,
                        nullptr, sum.arguments, nullptr);
}

int counted_calls() {
  int count = 0;
  OK(cudaMemcpyFromSymbol(&count, calls, sizeof count));
  return count;
}

}  // namespace

TEST(handles_launch_through_the_runtime) {
  Sum sum;
  for (cudaKernel_t kernel : {from_runtime(), from_driver()}) {
    OK(cudaLaunchKernel(kernel, 1, 1, sum.arguments));
    OK(cudaLaunchCooperativeKernel(kernel, 1, 1, sum.arguments));
    const cudaLaunchConfig_t config{1, 1, 0, nullptr, nullptr, 0};
    OK(cudaLaunchKernelEx(&config, kernel, sum.total, 10));
  }
  EXPECT(download(sum.total) == 24 && counted_calls() == 3);
}

TEST(handles_answer_the_runtimes_questions) {
  Sum sum;
  for (cudaKernel_t kernel : {from_runtime(), from_driver()}) {
    OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                            kMuchSharedMemory));
    OK(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferShared));
    cudaFuncAttributes attributes{};
    OK(cudaFuncGetAttributes(&attributes, kernel));
    EXPECT(attributes.maxDynamicSharedSizeBytes == kMuchSharedMemory);
    int blocks = 0;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 32, 0));
    const char* name = "";
    OK(cudaFuncGetName(&name, kernel));
    std::size_t offset = 0;
    std::size_t bytes = 0;
    OK(cudaFuncGetParamInfo(kernel, 1, &offset, &bytes));
    EXPECT(blocks > 0 && contains(name, "add") && offset == 8 && bytes == 4);
    DONE(launch_by_driver(kernel, sum, kMuchSharedMemory));
  }
  EXPECT(download(sum.total) == 2);
}

TEST(handles_make_graph_nodes) {
  Sum sum;
  for (cudaKernel_t kernel : {from_runtime(), from_driver()}) {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node = nullptr;
    cudaKernelNodeParams parameters{kernel, 1, 1, 0, sum.arguments, nullptr};
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
    OK(cudaGraphKernelNodeGetParams(node, &parameters));
    parameters.gridDim = 2;
    OK(cudaGraphKernelNodeSetParams(node, &parameters));
    const CUDA_KERNEL_NODE_PARAMS by_driver{nullptr,       3,       1,      1,      1, 1, 1, 0,
                                            sum.arguments, nullptr, kernel, nullptr};
    DONE(cuGraphAddKernelNode(&node, graph, nullptr, 0, &by_driver));
    OK(cudaGraphLaunch(instantiate(graph), nullptr));
  }
  EXPECT(download(sum.total) == 10);
}

TEST(handle_from_the_runtime_is_the_drivers_kernel) {
  Sum sum;
  CUkernel kernel = from_runtime();
  EXPECT(kernel == from_runtime());
  CUfunction function = nullptr;
  CUfunction by_symbol = nullptr;
  DONE(cuKernelGetFunction(&function, kernel));
  OK(cudaGetFuncBySymbol(&by_symbol, reinterpret_cast<const void*>(add)));
  const char* name = "";
  DONE(cuKernelGetName(&name, kernel));
  EXPECT(function == by_symbol && contains(name, "3add"));
  DONE(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kMuchSharedMemory,
                            kernel, 0));
  add<<<1, 1, kMuchSharedMemory>>>(sum.total, 1);
  DONE(launch_by_driver(kernel, sum));
  EXPECT(download(sum.total) == 2 && counted_calls() == 2);
}

TEST(handle_outlasts_a_reset) {
  CUkernel kernel = from_runtime();
  add<<<1, 1>>>(device_zeros(), 1);
  OK(cudaDeviceReset());
  Sum sum;
  DONE(launch_by_driver(kernel, sum));
  OK(cudaLaunchKernel(kernel, 1, 1, sum.arguments));
  EXPECT(download(sum.total) == 2 && counted_calls() == 2);
}

TEST(handle_serves_every_device) {
  use_cpu_devices("2");
  CUkernel kernel = from_runtime();
  OK(cudaSetDevice(1));
  Sum sum;
  DONE(launch_by_driver(kernel, sum));
  EXPECT(download(sum.total) == 1 && counted_calls() == 1);
  OK(cudaSetDevice(0));
  EXPECT(counted_calls() == 0);
}

TEST(handles_come_from_the_runtimes_libraries_too) {
  Sum sum;
  cudaLibrary_t library = nullptr;
  OK(cudaLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  unsigned count = 0;
  cudaKernel_t listed = nullptr;
  cudaKernel_t named = nullptr;
  OK(cudaLibraryGetKernelCount(&count, library));
  OK(cudaLibraryEnumerateKernels(&listed, 1, library));
  OK(cudaLibraryGetKernel(&named, library, "add"));
  EXPECT(count == 1 && listed == named);
  EXPECT_ERROR(cudaErrorSymbolNotFound, cudaLibraryGetKernel(&listed, library, "absent"));
  OK(cudaLibraryGetGlobal(reinterpret_cast<void**>(&sum.total), nullptr, library, "spare"));
  OK(cudaKernelSetAttributeForDevice(named, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     kMuchSharedMemory, 0));
  OK(cudaLaunchKernel(named, 1, 1, sum.arguments, kMuchSharedMemory));
  EXPECT(download(sum.total) == 6);
  OK(cudaLibraryUnload(library));
}

TEST(handle_that_is_none_is_refused) {
  only_on_cpu();
  Sum sum;
  const std::vector<char> junk(256);
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaLaunchKernel(junk.data(), 1, 1, sum.arguments));
}
