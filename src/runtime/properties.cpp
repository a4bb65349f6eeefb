// cudaDeviceProp, gathered from the driver's attributes.
#include "runtime/call.h"

namespace anywarp::runtime {
namespace {

void read_attributes(const Driver& cu, cudaDeviceProp& p, int device) {
  // An attribute that the driver does not know stays 0.
  const auto read = [&](auto& field, cudaDeviceAttr attribute) {
    int value = 0;
    cu.cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute), device);
    field = value;
  };
  read(p.major, cudaDevAttrComputeCapabilityMajor);
  read(p.minor, cudaDevAttrComputeCapabilityMinor);
  read(p.warpSize, cudaDevAttrWarpSize);
  read(p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  read(p.maxThreadsDim[0], cudaDevAttrMaxBlockDimX);
  read(p.maxThreadsDim[1], cudaDevAttrMaxBlockDimY);
  read(p.maxThreadsDim[2], cudaDevAttrMaxBlockDimZ);
  read(p.maxGridSize[0], cudaDevAttrMaxGridDimX);
  read(p.maxGridSize[1], cudaDevAttrMaxGridDimY);
  read(p.maxGridSize[2], cudaDevAttrMaxGridDimZ);
  read(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  read(p.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  read(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  read(p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
  read(p.multiProcessorCount, cudaDevAttrMultiProcessorCount);
  read(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  read(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  read(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  read(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  read(p.totalConstMem, cudaDevAttrTotalConstantMemory);
  read(p.memPitch, cudaDevAttrMaxPitch);
  read(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
  read(p.l2CacheSize, cudaDevAttrL2CacheSize);
  read(p.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
  read(p.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
  read(p.textureAlignment, cudaDevAttrTextureAlignment);
  read(p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
  read(p.surfaceAlignment, cudaDevAttrSurfaceAlignment);
  read(p.maxTexture1D, cudaDevAttrMaxTexture1DWidth);
  read(p.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth);
  read(p.maxTexture1DLayered[0], cudaDevAttrMaxTexture1DLayeredWidth);
  read(p.maxTexture1DLayered[1], cudaDevAttrMaxTexture1DLayeredLayers);
  read(p.maxTexture2D[0], cudaDevAttrMaxTexture2DWidth);
  read(p.maxTexture2D[1], cudaDevAttrMaxTexture2DHeight);
  read(p.maxTexture2DMipmap[0], cudaDevAttrMaxTexture2DMipmappedWidth);
  read(p.maxTexture2DMipmap[1], cudaDevAttrMaxTexture2DMipmappedHeight);
  read(p.maxTexture2DLinear[0], cudaDevAttrMaxTexture2DLinearWidth);
  read(p.maxTexture2DLinear[1], cudaDevAttrMaxTexture2DLinearHeight);
  read(p.maxTexture2DLinear[2], cudaDevAttrMaxTexture2DLinearPitch);
  read(p.maxTexture2DGather[0], cudaDevAttrMaxTexture2DGatherWidth);
  read(p.maxTexture2DGather[1], cudaDevAttrMaxTexture2DGatherHeight);
  read(p.maxTexture2DLayered[0], cudaDevAttrMaxTexture2DLayeredWidth);
  read(p.maxTexture2DLayered[1], cudaDevAttrMaxTexture2DLayeredHeight);
  read(p.maxTexture2DLayered[2], cudaDevAttrMaxTexture2DLayeredLayers);
  read(p.maxTexture3D[0], cudaDevAttrMaxTexture3DWidth);
  read(p.maxTexture3D[1], cudaDevAttrMaxTexture3DHeight);
  read(p.maxTexture3D[2], cudaDevAttrMaxTexture3DDepth);
  read(p.maxTexture3DAlt[0], cudaDevAttrMaxTexture3DWidthAlt);
  read(p.maxTexture3DAlt[1], cudaDevAttrMaxTexture3DHeightAlt);
  read(p.maxTexture3DAlt[2], cudaDevAttrMaxTexture3DDepthAlt);
  read(p.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth);
  read(p.maxTextureCubemapLayered[0], cudaDevAttrMaxTextureCubemapLayeredWidth);
  read(p.maxTextureCubemapLayered[1], cudaDevAttrMaxTextureCubemapLayeredLayers);
  read(p.maxSurface1D, cudaDevAttrMaxSurface1DWidth);
  read(p.maxSurface1DLayered[0], cudaDevAttrMaxSurface1DLayeredWidth);
  read(p.maxSurface1DLayered[1], cudaDevAttrMaxSurface1DLayeredLayers);
  read(p.maxSurface2D[0], cudaDevAttrMaxSurface2DWidth);
  read(p.maxSurface2D[1], cudaDevAttrMaxSurface2DHeight);
  read(p.maxSurface2DLayered[0], cudaDevAttrMaxSurface2DLayeredWidth);
  read(p.maxSurface2DLayered[1], cudaDevAttrMaxSurface2DLayeredHeight);
  read(p.maxSurface2DLayered[2], cudaDevAttrMaxSurface2DLayeredLayers);
  read(p.maxSurface3D[0], cudaDevAttrMaxSurface3DWidth);
  read(p.maxSurface3D[1], cudaDevAttrMaxSurface3DHeight);
  read(p.maxSurface3D[2], cudaDevAttrMaxSurface3DDepth);
  read(p.maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth);
  read(p.maxSurfaceCubemapLayered[0], cudaDevAttrMaxSurfaceCubemapLayeredWidth);
  read(p.maxSurfaceCubemapLayered[1], cudaDevAttrMaxSurfaceCubemapLayeredLayers);
  read(p.integrated, cudaDevAttrIntegrated);
  read(p.ECCEnabled, cudaDevAttrEccEnabled);
  read(p.tccDriver, cudaDevAttrTccDriver);
  read(p.pciBusID, cudaDevAttrPciBusId);
  read(p.pciDeviceID, cudaDevAttrPciDeviceId);
  read(p.pciDomainID, cudaDevAttrPciDomainId);
  read(p.isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard);
  read(p.multiGpuBoardGroupID, cudaDevAttrMultiGpuBoardGroupID);
  read(p.asyncEngineCount, cudaDevAttrAsyncEngineCount);
  read(p.canMapHostMemory, cudaDevAttrCanMapHostMemory);
  read(p.concurrentKernels, cudaDevAttrConcurrentKernels);
  read(p.unifiedAddressing, cudaDevAttrUnifiedAddressing);
  read(p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
  read(p.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
  read(p.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
  read(p.managedMemory, cudaDevAttrManagedMemory);
  read(p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
  read(p.hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported);
  read(p.pageableMemoryAccess, cudaDevAttrPageableMemoryAccess);
  read(p.pageableMemoryAccessUsesHostPageTables, cudaDevAttrPageableMemoryAccessUsesHostPageTables);
  read(p.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
  read(p.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem);
  read(p.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
  read(p.directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost);
  read(p.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
  read(p.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
  read(p.sparseCudaArraySupported, cudaDevAttrSparseCudaArraySupported);
  read(p.deferredMappingCudaArraySupported, cudaDevAttrDeferredMappingCudaArraySupported);
  read(p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
  read(p.timelineSemaphoreInteropSupported, cudaDevAttrTimelineSemaphoreInteropSupported);
  read(p.ipcEventSupported, cudaDevAttrIpcEventSupport);
  read(p.clusterLaunch, cudaDevAttrClusterLaunch);
  read(p.gpuDirectRDMASupported, cudaDevAttrGPUDirectRDMASupported);
  read(p.gpuDirectRDMAWritesOrdering, cudaDevAttrGPUDirectRDMAWritesOrdering);
  read(p.gpuDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAFlushWritesOptions);
  read(p.memoryPoolSupportedHandleTypes, cudaDevAttrMemoryPoolSupportedHandleTypes);
  read(p.unifiedFunctionPointers, cudaDevAttrReserved129);
  read(p.deviceNumaConfig, cudaDevAttrNumaConfig);
  read(p.deviceNumaId, cudaDevAttrNumaId);
  read(p.mpsEnabled, cudaDevAttrMpsEnabled);
  read(p.hostNumaId, cudaDevAttrHostNumaId);
  read(p.gpuPciDeviceID, cudaDevAttrGpuPciDeviceId);
  read(p.gpuPciSubsystemID, cudaDevAttrGpuPciSubsystemId);
  read(p.hostNumaMultinodeIpcSupported, cudaDevAttrHostNumaMultinodeIpcSupported);
  read(p.clockRate, cudaDevAttrClockRate);
  read(p.memoryClockRate, cudaDevAttrMemoryClockRate);
  read(p.deviceOverlap, cudaDevAttrGpuOverlap);
  read(p.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
  read(p.computeMode, cudaDevAttrComputeMode);
  read(p.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
  read(p.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
  read(p.cooperativeMultiDeviceLaunch, cudaDevAttrCooperativeMultiDeviceLaunch);
}

}  // namespace

extern "C" cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return with_device(device, [&](const Driver& cu) {
    out(properties) = {};
    check(cu.cuDeviceGetName(properties->name, sizeof properties->name, device));
    check(cu.cuDeviceGetUuid(&properties->uuid, device));
    check(cu.cuDeviceTotalMem(&properties->totalGlobalMem, device));
    read_attributes(cu, *properties, device);
  });
}

}  // namespace anywarp::runtime
