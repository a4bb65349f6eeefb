// What ends with a context, and what lives on.
#include <cuda.h>
#include <gtest/gtest.h>

#include <vector>

#include "cpu/kernel/textures.h"
#include "driver/core/handle_table.h"

#define DONE(call) EXPECT_EQ(call, CUDA_SUCCESS)

namespace anywarp::driver {
namespace {

struct Noted final : Resource {
  Noted(std::vector<int>& ended, int name) : ended(ended), name(name) {}
  ~Noted() override { ended.push_back(name); }

  std::vector<int>& ended;
  int name;
};

TEST(Resources, EndNewestFirstAndOnlyOnce) {
  std::vector<int> ended;
  Resources owner;
  const Resources::Ticket first = owner.own(std::make_unique<Noted>(ended, 1));
  const Resources::Ticket second = owner.own(std::make_unique<Noted>(ended, 2));
  owner.own(std::make_unique<Noted>(ended, 3));
  EXPECT_TRUE(second.release());
  EXPECT_FALSE(second.release());
  owner.destroy_all();
  owner.own(std::make_unique<Noted>(ended, 4));
  EXPECT_FALSE(first.release());
  EXPECT_EQ(ended, (std::vector{2, 3, 1}));
}

TEST(Resources, KeepTheirOrderAndTicketsWhenOneTakesAnothersPlace) {
  std::vector<int> ended;
  Resources owner;
  const Resources::Ticket first = owner.own(std::make_unique<Noted>(ended, 1));
  owner.own(std::make_unique<Noted>(ended, 2));
  EXPECT_TRUE(first.release());
  owner.own(std::make_unique<Noted>(ended, 3));
  EXPECT_FALSE(first.release());
  owner.destroy_all();
  EXPECT_EQ(ended, (std::vector{1, 3, 2}));
}

TEST(HandleTable, ForgetsAHandleWhoseObjectIsStillInUse) {
  HandleTable<int*, int> table;
  Resources ending;
  Resources staying;
  const auto in_use = std::make_shared<int>(1);
  int* const gone = table.add(ending, in_use);
  int* const kept = table.add(staying, std::make_shared<int>(2));
  ending.destroy_all();
  EXPECT_EQ(table.find(gone), nullptr);
  EXPECT_EQ(in_use.use_count(), 1);
  EXPECT_EQ(*table.get(kept), 2);
}

constexpr const char* kCounter = R"(.version 8.0
.target sm_80
.address_size 64
.visible .global .u32 count;
.visible .entry increment() { red.global.add.u32 [count], 1; ret; }
)";

CUcontext new_context() {
  CUcontext context = nullptr;
  DONE(cuCtxCreate(&context, nullptr, 0, 0));
  DONE(cuCtxPopCurrent(nullptr));
  return context;
}

/// One of each kind of thing that a context owns.
struct Things {
  explicit Things(CUcontext context) : context(context) {
    DONE(cuCtxSetCurrent(context));
    DONE(cuMemAlloc(&memory, 64));
    DONE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    DONE(cuEventCreate(&event, 0));
    DONE(cuModuleLoadData(&module, kCounter));
    DONE(cuModuleGetFunction(&function, module, "increment"));
    const CUDA_ARRAY3D_DESCRIPTOR square{4, 4, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
    DONE(cuArray3DCreate(&array, &square));
    DONE(cuMipmappedArrayCreate(&mipmapped, &square, 2));
    CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_ARRAY};
    resource.res.array.hArray = array;
    const CUDA_TEXTURE_DESC sampling{};
    DONE(cuTexObjectCreate(&texture, &resource, &sampling, nullptr));
    DONE(cuSurfObjectCreate(&surface, &resource));
    DONE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    DONE(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
    DONE(cuStreamEndCapture(stream, &graph));
    DONE(cuGraphInstantiateWithFlags(&executable, graph, 0));
  }

  /// What each handle gives under the current context.
  [[nodiscard]] std::vector<CUresult> answers() const {
    unsigned number = 0;
    cuuint64_t flags = 0;
    CUarray level = nullptr;
    CUDA_ARRAY3D_DESCRIPTOR description{.Format = CU_AD_FORMAT_FLOAT};
    CUDA_RESOURCE_DESC resource{};
    return {cuMemGetAddressRange(nullptr, nullptr, memory),
            cuStreamQuery(stream),
            cuEventQuery(event),
            cuModuleGetFunctionCount(&number, module),
            cuFuncSetCacheConfig(function, CU_FUNC_CACHE_PREFER_L1),
            cuArray3DGetDescriptor(&description, array),
            cuMipmappedArrayGetLevel(&level, mipmapped, 1),
            cuTexObjectGetResourceDesc(&resource, texture),
            cuSurfObjectGetResourceDesc(&resource, surface),
            cuGraphExecGetFlags(executable, &flags)};
  }

  [[nodiscard]] bool kernels_see_texture() const {
    return cpu::ObjectTable::get().entries()[texture % abi::kObjectSlots].texture == texture;
  }

  void expect_gone() const {
    EXPECT_EQ(answers(), (std::vector{CUDA_ERROR_NOT_FOUND, CUDA_ERROR_INVALID_HANDLE,
                                      CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_INVALID_HANDLE,
                                      CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_INVALID_HANDLE,
                                      CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_INVALID_VALUE,
                                      CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE}));
    EXPECT_FALSE(kernels_see_texture());
    EXPECT_EQ(cuStreamDestroy(stream), CUDA_ERROR_INVALID_HANDLE);
    EXPECT_EQ(cuGraphExecDestroy(executable), CUDA_ERROR_INVALID_VALUE);
    // A graph belongs to no context, but its kernel did.
    CUgraphExec again = nullptr;
    EXPECT_EQ(cuGraphInstantiateWithFlags(&again, graph, 0), CUDA_ERROR_INVALID_HANDLE);
    DONE(cuGraphDestroy(graph));
  }

  void expect_alive() const {
    DONE(cuCtxSetCurrent(context));
    EXPECT_EQ(answers(), std::vector(answers().size(), CUDA_SUCCESS));
    EXPECT_TRUE(kernels_see_texture());
    CUdeviceptr address = 0;
    unsigned count = 0;
    DONE(cuGraphLaunch(executable, nullptr));
    DONE(cuModuleGetGlobal(&address, nullptr, module, "count"));
    DONE(cuMemcpyDtoH(&count, address, sizeof count));
    EXPECT_EQ(count, 1);
  }

  CUcontext context;
  CUdeviceptr memory = 0;
  CUstream stream = nullptr;
  CUevent event = nullptr;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUarray array = nullptr;
  CUmipmappedArray mipmapped = nullptr;
  CUtexObject texture = 0;
  CUsurfObject surface = 0;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
};

class Contexts : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    DONE(cuDevicePrimaryCtxRetain(&primary_, 0));
    DONE(cuCtxSetCurrent(primary_));
  }
  void TearDown() override { DONE(cuDevicePrimaryCtxRelease(0)); }

  void reset() {
    DONE(cuDevicePrimaryCtxReset(0));
    DONE(cuDevicePrimaryCtxRelease(0));
    SetUp();
  }

  CUcontext primary_ = nullptr;
};

TEST_F(Contexts, AResetEndsItsOwnThingsAndNoOthers) {
  const Things others(new_context());
  const Things own(primary_);
  reset();
  own.expect_gone();
  others.expect_alive();
  DONE(cuCtxDestroy(others.context));
}

TEST_F(Contexts, DestroyingOneEndsItsOwnThingsAndNoOthers) {
  const Things own(new_context());
  const Things others(primary_);
  DONE(cuCtxDestroy(own.context));
  own.expect_gone();
  others.expect_alive();
  DONE(cuCtxSetCurrent(own.context));
  EXPECT_EQ(cuStreamQuery(others.stream), CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

TEST_F(Contexts, ACaptureEndsWithTheContextOfAnyOfItsStreams) {
  const Things joining(new_context());
  const Things first(primary_);
  CUstream apart = nullptr;
  DONE(cuStreamCreate(&apart, CU_STREAM_NON_BLOCKING));
  DONE(cuStreamBeginCapture(apart, CU_STREAM_CAPTURE_MODE_RELAXED));
  DONE(cuStreamBeginCapture(first.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  DONE(cuEventRecord(first.event, first.stream));
  DONE(cuStreamWaitEvent(joining.stream, first.event, 0));
  DONE(cuCtxDestroy(joining.context));

  CUstreamCaptureStatus status{};
  DONE(cuStreamIsCapturing(first.stream, &status));
  EXPECT_EQ(status, CU_STREAM_CAPTURE_STATUS_NONE);
  DONE(cuStreamIsCapturing(apart, &status));
  EXPECT_EQ(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

TEST_F(Contexts, EachResetEmptiesThePoolOfAllThatIsFreed) {
  CUmemoryPool pool = nullptr;
  cuuint64_t bytes = UINT64_MAX;
  DONE(cuDeviceGetDefaultMemPool(&pool, 0));
  DONE(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &bytes));
  const auto reserved = [&] {
    DONE(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes));
    return bytes;
  };
  CUdeviceptr kept = 0;
  CUdeviceptr freed = 0;
  CUdeviceptr plain = 0;
  DONE(cuMemAllocAsync(&kept, 1024, nullptr));
  DONE(cuMemAllocAsync(&freed, 2048, nullptr));
  DONE(cuMemAlloc(&plain, 4096));
  DONE(cuMemFreeAsync(freed, nullptr));
  DONE(cuMemFreeAsync(plain, nullptr));
  EXPECT_EQ(reserved(), 1024 + 2048 + 4096);
  reset();
  EXPECT_EQ(reserved(), 1024);
  DONE(cuMemFreeAsync(kept, nullptr));
  reset();
  EXPECT_EQ(reserved(), 0);
}

TEST_F(Contexts, AGraphOutlivesAResetButItsMemoryDoesNot) {
  const auto reserved = [](CUgraphMem_attribute which) {
    cuuint64_t bytes = 1;
    DONE(cuDeviceGetGraphMemAttribute(0, which, &bytes));
    return bytes;
  };
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  CUgraphExec executable = nullptr;
  CUDA_MEM_ALLOC_NODE_PARAMS allocation{.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}},
                                        .bytesize = 4096};
  DONE(cuGraphCreate(&graph, 0));
  DONE(cuGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
  DONE(cuGraphInstantiateWithFlags(&executable, graph, 0));
  DONE(cuGraphLaunch(executable, nullptr));
  EXPECT_EQ(reserved(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT), 4096);
  reset();
  EXPECT_EQ(reserved(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH), 0);
  EXPECT_EQ(cuMemFree(allocation.dptr), CUDA_ERROR_INVALID_VALUE);
  DONE(cuGraphInstantiateWithFlags(&executable, graph, 0));
  EXPECT_EQ(cuGraphLaunch(executable, nullptr), CUDA_ERROR_INVALID_VALUE);
  DONE(cuGraphDestroy(graph));
}

}  // namespace
}  // namespace anywarp::driver
