/* Part of cuda_runtime_api.h: the functions that anywarp lacks. A call fails to compile. */
#ifndef ANYWARP_ABSENT_FUNCTIONS_H
#define ANYWARP_ABSENT_FUNCTIONS_H

#if defined(__clang__) || __GNUC__ >= 12
#define ANYWARP_REFUSAL unavailable
#else
#define ANYWARP_REFUSAL error
#endif
#ifdef __cplusplus
#define ANYWARP_ANYTHING ...
#else
#define ANYWARP_ANYTHING const void*, ...
#endif
/* The shared runtime defines this first, to export a refusal under each name. */
#ifndef ANYWARP_ABSENT
#define ANYWARP_ABSENT(name)                                                               \
  __attribute__((                                                                          \
      ANYWARP_REFUSAL("anywarp does not provide " #name))) __host__ __device__ cudaError_t \
  name(ANYWARP_ANYTHING)
#endif

/* Graphics interop */
ANYWARP_ABSENT(cudaGraphicsMapResources);
ANYWARP_ABSENT(cudaGraphicsUnmapResources);
ANYWARP_ABSENT(cudaGraphicsUnregisterResource);
ANYWARP_ABSENT(cudaGraphicsResourceSetMapFlags);
ANYWARP_ABSENT(cudaGraphicsResourceGetMappedPointer);
ANYWARP_ABSENT(cudaGraphicsResourceGetMappedMipmappedArray);
ANYWARP_ABSENT(cudaGraphicsSubResourceGetMappedArray);

/* External memory and semaphores */
ANYWARP_ABSENT(cudaImportExternalMemory);
ANYWARP_ABSENT(cudaExternalMemoryGetMappedBuffer);
ANYWARP_ABSENT(cudaExternalMemoryGetMappedMipmappedArray);
ANYWARP_ABSENT(cudaDestroyExternalMemory);
ANYWARP_ABSENT(cudaImportExternalSemaphore);
ANYWARP_ABSENT(cudaSignalExternalSemaphoresAsync);
ANYWARP_ABSENT(cudaWaitExternalSemaphoresAsync);
ANYWARP_ABSENT(cudaDestroyExternalSemaphore);
ANYWARP_ABSENT(cudaGraphAddExternalSemaphoresSignalNode);
ANYWARP_ABSENT(cudaGraphAddExternalSemaphoresWaitNode);
ANYWARP_ABSENT(cudaGraphExternalSemaphoresSignalNodeGetParams);
ANYWARP_ABSENT(cudaGraphExternalSemaphoresSignalNodeSetParams);
ANYWARP_ABSENT(cudaGraphExecExternalSemaphoresSignalNodeSetParams);
ANYWARP_ABSENT(cudaGraphExternalSemaphoresWaitNodeGetParams);
ANYWARP_ABSENT(cudaGraphExternalSemaphoresWaitNodeSetParams);
ANYWARP_ABSENT(cudaGraphExecExternalSemaphoresWaitNodeSetParams);
ANYWARP_ABSENT(cudaDeviceGetNvSciSyncAttributes);

/* Sharing of pools between processes */
ANYWARP_ABSENT(cudaMemPoolExportToShareableHandle);
ANYWARP_ABSENT(cudaMemPoolImportFromShareableHandle);
ANYWARP_ABSENT(cudaMemPoolExportPointer);
ANYWARP_ABSENT(cudaMemPoolImportPointer);

/* Pools chosen by location */
ANYWARP_ABSENT(cudaMemGetDefaultMemPool);
ANYWARP_ABSENT(cudaMemGetMemPool);
ANYWARP_ABSENT(cudaMemSetMemPool);

/* Batches other than cudaMemcpyBatchAsync */
ANYWARP_ABSENT(cudaMemcpy3DBatchAsync);
ANYWARP_ABSENT(cudaMemPrefetchBatchAsync);
ANYWARP_ABSENT(cudaMemDiscardBatchAsync);
ANYWARP_ABSENT(cudaMemDiscardAndPrefetchBatchAsync);

/* Sparse and planar arrays */
ANYWARP_ABSENT(cudaArrayGetMemoryRequirements);
ANYWARP_ABSENT(cudaArrayGetPlane);
ANYWARP_ABSENT(cudaArrayGetSparseProperties);
ANYWARP_ABSENT(cudaMipmappedArrayGetMemoryRequirements);
ANYWARP_ABSENT(cudaMipmappedArrayGetSparseProperties);

/* Functions with one address on the host and the device */
ANYWARP_ABSENT(cudaLibraryGetUnifiedFunction);

/* Clusters */
ANYWARP_ABSENT(cudaOccupancyMaxPotentialClusterSize);
ANYWARP_ABSENT(cudaOccupancyMaxActiveClusters);

/* Graphs that kernels launch or change */
ANYWARP_ABSENT(cudaGetCurrentGraphExec);
ANYWARP_ABSENT(cudaGraphKernelNodeSetEnabled);
ANYWARP_ABSENT(cudaGraphKernelNodeSetGridDim);
ANYWARP_ABSENT(cudaGraphKernelNodeSetParam);
ANYWARP_ABSENT(cudaGraphKernelNodeUpdatesApply);

/* The logs and notifications of a driver */
ANYWARP_ABSENT(cudaLogsRegisterCallback);
ANYWARP_ABSENT(cudaLogsUnregisterCallback);
ANYWARP_ABSENT(cudaLogsCurrent);
ANYWARP_ABSENT(cudaLogsDumpToFile);
ANYWARP_ABSENT(cudaLogsDumpToMemory);
ANYWARP_ABSENT(cudaDeviceRegisterAsyncNotification);
ANYWARP_ABSENT(cudaDeviceUnregisterAsyncNotification);

/* Hardware and private interfaces */
ANYWARP_ABSENT(cudaDeviceFlushGPUDirectRDMAWrites);
ANYWARP_ABSENT(cudaDeviceGetHostAtomicCapabilities);
ANYWARP_ABSENT(cudaDeviceGetP2PAtomicCapabilities);
ANYWARP_ABSENT(cudaGetExportTable);

/* Functions that CUDA removed */
ANYWARP_ABSENT(cudaLaunchCooperativeKernelMultiDevice);
ANYWARP_ABSENT(cudaConfigureCall);
ANYWARP_ABSENT(cudaSetupArgument);
ANYWARP_ABSENT(cudaLaunch);
ANYWARP_ABSENT(cudaSetDoubleForDevice);
ANYWARP_ABSENT(cudaSetDoubleForHost);

#undef ANYWARP_REFUSAL
#undef ANYWARP_ANYTHING
#undef ANYWARP_ABSENT

#endif
