// Libraries that were built against NVIDIA's headers share these structures with the runtime and
// the driver. The numbers are those of CUDA 13.0; building this file with nvcc confirms them.
#include <cuda.h>

#include "harness.h"

namespace {

struct Fact {
  const char* name;
  std::size_t is, should_be;
};

void expect_all(std::initializer_list<Fact> facts) {
  for (const auto& [name, is, should_be] : facts) {
    EXPECT_OR_SAY(is == should_be, "expected %zu for %s, not %zu", should_be, name, is);
  }
}

}  // namespace

#define SIZE(type, bytes) {#type, sizeof(type), bytes}
#define AT(member, offset) {#member, offsetof(Structure, member), offset}

// clang-format off
TEST(layouts_have_cuda_13s_sizes) {
  expect_all({
    SIZE(CUuuid, 16), SIZE(cudaMemLocation, 8), SIZE(cudaPointerAttributes, 88),
    SIZE(cudaPitchedPtr, 32), SIZE(cudaExtent, 24), SIZE(cudaPos, 24), SIZE(cudaMemcpy3DParms, 160),
    SIZE(cudaMemcpy3DPeerParms, 168), SIZE(cudaChannelFormatDesc, 20), SIZE(cudaResourceDesc, 144),
    SIZE(cudaResourceViewDesc, 112), SIZE(cudaFuncAttributes, 144), SIZE(cudaMemAccessDesc, 12),
    SIZE(cudaMemPoolProps, 88), SIZE(cudaIpcMemHandle_t, 64), SIZE(cudaIpcEventHandle_t, 64),
    SIZE(cudaMemcpyAttributes, 24), SIZE(cudaAccessPolicyWindow, 32),
    SIZE(cudaLaunchAttributeValue, 64), SIZE(cudaLaunchAttribute, 72), SIZE(cudaLaunchConfig_t, 56),
    SIZE(cudaGraphEdgeData, 8), SIZE(cudaKernelNodeParams, 56), SIZE(cudaKernelNodeParamsV2, 56),
    SIZE(cudaMemcpyNodeParams, 176), SIZE(cudaMemsetParams, 40), SIZE(cudaHostNodeParams, 16),
    SIZE(cudaChildGraphNodeParams, 16), SIZE(cudaEventRecordNodeParams, 8),
    SIZE(cudaEventWaitNodeParams, 8), SIZE(cudaMemAllocNodeParams, 120),
    SIZE(cudaMemFreeNodeParams, 8), SIZE(cudaConditionalNodeParams, 24),
    SIZE(cudaGraphNodeParams, 256), SIZE(cudaGraphInstantiateParams, 32),
    SIZE(cudaGraphExecUpdateResultInfo, 24), SIZE(cudaDeviceProp, 1008), SIZE(cudaTextureDesc, 72),
    SIZE(CUmemLocation, 8), SIZE(CUctxCreateParams, 24), SIZE(CUDA_MEMCPY3D, 200),
    SIZE(CUDA_MEMCPY3D_PEER, 200), SIZE(CUDA_ARRAY_DESCRIPTOR, 24),
    SIZE(CUDA_ARRAY3D_DESCRIPTOR, 40), SIZE(CUDA_MEMCPY2D, 128), SIZE(CUDA_RESOURCE_DESC, 144),
    SIZE(CUDA_TEXTURE_DESC, 104), SIZE(CUDA_RESOURCE_VIEW_DESC, 112),
    SIZE(CUaccessPolicyWindow, 32), SIZE(CUlaunchAttributeValue, 64), SIZE(CUlaunchAttribute, 72),
    SIZE(CUlaunchConfig, 56), SIZE(CUdevprop, 56), SIZE(CUmemAccessDesc, 12),
    SIZE(CUmemPoolProps, 88), SIZE(CUipcMemHandle, 64), SIZE(CUipcEventHandle, 64),
    SIZE(CUgraphEdgeData, 8), SIZE(CUDA_KERNEL_NODE_PARAMS, 72), SIZE(CUDA_MEMCPY_NODE_PARAMS, 216),
    SIZE(CUDA_MEMSET_NODE_PARAMS, 40), SIZE(CUDA_MEMSET_NODE_PARAMS_v2, 48),
    SIZE(CUDA_HOST_NODE_PARAMS, 16), SIZE(CUDA_CHILD_GRAPH_NODE_PARAMS, 16),
    SIZE(CUDA_EVENT_RECORD_NODE_PARAMS, 8), SIZE(CUDA_MEM_ALLOC_NODE_PARAMS, 120),
    SIZE(CUDA_MEM_FREE_NODE_PARAMS, 8), SIZE(CUDA_CONDITIONAL_NODE_PARAMS, 32),
    SIZE(CUgraphNodeParams, 256), SIZE(CUDA_GRAPH_INSTANTIATE_PARAMS, 32),
    SIZE(CUgraphExecUpdateResultInfo, 24), SIZE(CUmemAllocationProp, 32),
  });
}

TEST(layout_of_device_properties) {
  using Structure = cudaDeviceProp;
  expect_all({
    AT(name, 0), AT(uuid, 256), AT(luid, 272), AT(luidDeviceNodeMask, 280), AT(totalGlobalMem, 288),
    AT(sharedMemPerBlock, 296), AT(regsPerBlock, 304), AT(warpSize, 308), AT(memPitch, 312),
    AT(maxThreadsPerBlock, 320), AT(maxThreadsDim, 324), AT(maxGridSize, 336),
    AT(totalConstMem, 352), AT(major, 360), AT(minor, 364), AT(textureAlignment, 368),
    AT(texturePitchAlignment, 376), AT(multiProcessorCount, 384), AT(integrated, 388),
    AT(canMapHostMemory, 392), AT(maxTexture1D, 396), AT(maxTexture1DMipmap, 400),
    AT(maxTexture2D, 404), AT(maxTexture2DMipmap, 412), AT(maxTexture2DLinear, 420),
    AT(maxTexture2DGather, 432), AT(maxTexture3D, 440), AT(maxTexture3DAlt, 452),
    AT(maxTextureCubemap, 464), AT(maxTexture1DLayered, 468), AT(maxTexture2DLayered, 476),
    AT(maxTextureCubemapLayered, 488), AT(maxSurface1D, 496), AT(maxSurface2D, 500),
    AT(maxSurface3D, 508), AT(maxSurface1DLayered, 520), AT(maxSurface2DLayered, 528),
    AT(maxSurfaceCubemap, 540), AT(maxSurfaceCubemapLayered, 544), AT(surfaceAlignment, 552),
    AT(concurrentKernels, 560), AT(ECCEnabled, 564), AT(pciBusID, 568), AT(pciDeviceID, 572),
    AT(pciDomainID, 576), AT(tccDriver, 580), AT(asyncEngineCount, 584), AT(unifiedAddressing, 588),
    AT(memoryBusWidth, 592), AT(l2CacheSize, 596), AT(persistingL2CacheMaxSize, 600),
    AT(maxThreadsPerMultiProcessor, 604), AT(streamPrioritiesSupported, 608),
    AT(globalL1CacheSupported, 612), AT(localL1CacheSupported, 616),
    AT(sharedMemPerMultiprocessor, 624), AT(regsPerMultiprocessor, 632), AT(managedMemory, 636),
    AT(isMultiGpuBoard, 640), AT(multiGpuBoardGroupID, 644), AT(hostNativeAtomicSupported, 648),
    AT(pageableMemoryAccess, 652), AT(concurrentManagedAccess, 656),
    AT(computePreemptionSupported, 660), AT(canUseHostPointerForRegisteredMem, 664),
    AT(cooperativeLaunch, 668), AT(sharedMemPerBlockOptin, 672),
    AT(pageableMemoryAccessUsesHostPageTables, 680), AT(directManagedMemAccessFromHost, 684),
    AT(maxBlocksPerMultiProcessor, 688), AT(accessPolicyMaxWindowSize, 692),
    AT(hostRegisterSupported, 704), AT(sparseCudaArraySupported, 708),
    AT(hostRegisterReadOnlySupported, 712), AT(timelineSemaphoreInteropSupported, 716),
    AT(memoryPoolsSupported, 720), AT(gpuDirectRDMASupported, 724),
    AT(gpuDirectRDMAFlushWritesOptions, 728), AT(gpuDirectRDMAWritesOrdering, 732),
    AT(memoryPoolSupportedHandleTypes, 736), AT(deferredMappingCudaArraySupported, 740),
    AT(ipcEventSupported, 744), AT(clusterLaunch, 748), AT(unifiedFunctionPointers, 752),
    AT(deviceNumaConfig, 756), AT(deviceNumaId, 760), AT(mpsEnabled, 764), AT(hostNumaId, 768),
    AT(gpuPciDeviceID, 772), AT(gpuPciSubsystemID, 776), AT(hostNumaMultinodeIpcSupported, 780),
  });
}

TEST(layout_of_kernel_attributes) {
  using Structure = cudaFuncAttributes;
  expect_all({
    AT(sharedSizeBytes, 0), AT(constSizeBytes, 8), AT(localSizeBytes, 16),
    AT(maxThreadsPerBlock, 24), AT(numRegs, 28), AT(ptxVersion, 32), AT(binaryVersion, 36),
    AT(cacheModeCA, 40), AT(maxDynamicSharedSizeBytes, 44), AT(preferredShmemCarveout, 48),
    AT(clusterDimMustBeSet, 52), AT(requiredClusterWidth, 56), AT(requiredClusterHeight, 60),
    AT(requiredClusterDepth, 64), AT(clusterSchedulingPolicyPreference, 68),
    AT(nonPortableClusterSizeAllowed, 72),
  });
}

TEST(layout_of_pointer_attributes) {
  using Structure = cudaPointerAttributes;
  expect_all({
    AT(type, 0), AT(device, 4), AT(devicePointer, 8), AT(hostPointer, 16),
  });
}

TEST(layout_of_a_resource) {
  using Structure = cudaResourceDesc;
  expect_all({
    AT(resType, 0), AT(res, 8), AT(res.array, 8), AT(res.array.array, 8), AT(res.linear, 8),
    AT(res.linear.devPtr, 8), AT(res.mipmap, 8), AT(res.mipmap.mipmap, 8), AT(res.pitch2D, 8),
    AT(res.pitch2D.devPtr, 8), AT(res.linear.desc, 16), AT(res.pitch2D.desc, 16),
    AT(res.linear.sizeInBytes, 40), AT(res.pitch2D.width, 40), AT(res.pitch2D.height, 48),
    AT(res.pitch2D.pitchInBytes, 56), AT(flags, 136),
  });
}

TEST(layout_of_a_view) {
  using Structure = cudaResourceViewDesc;
  expect_all({
    AT(format, 0), AT(width, 8), AT(height, 16), AT(depth, 24), AT(firstMipmapLevel, 32),
    AT(lastMipmapLevel, 36), AT(firstLayer, 40), AT(lastLayer, 44),
  });
}
// clang-format on

#ifdef __ANYWARP__
TEST(layout_keeps_the_members_that_cuda_13_dropped) {
  cudaDeviceProp properties{};
  OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT(properties.clockRate > 0 && properties.clockRate == attribute(cudaDevAttrClockRate));
  EXPECT(properties.maxTexture1DLinear == attribute(cudaDevAttrMaxTexture1DLinearWidth));
}
#endif
