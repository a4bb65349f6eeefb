/* Functions of the driver API that anywarp lacks, but whose types libraries need, as they look them
 * up at run time. There the CPU device answers that it has none; a direct call fails to build. */
#ifndef ANYWARP_DRIVER_LOOKUPS_H
#define ANYWARP_DRIVER_LOOKUPS_H

typedef struct CUkern_st* CUkernel;
typedef struct CUlib_st* CUlibrary;
typedef struct CUgreenCtx_st* CUgreenCtx;
typedef struct CUdevResourceDesc_st* CUdevResourceDesc;

typedef enum CUlibraryOption_enum {
  CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE = 0,
  CU_LIBRARY_BINARY_IS_PRESERVED = 1
} CUlibraryOption;

typedef enum CUgreenCtxCreate_flags { CU_GREEN_CTX_DEFAULT_STREAM = 1 } CUgreenCtxCreate_flags;

#define ANYWARP_ABSENT(name, ...) \
  __attribute__((error("anywarp does not provide " #name))) CUresult name(__VA_ARGS__)

ANYWARP_ABSENT(cuLibraryLoadData, CUlibrary*, const void*, CUjit_option*, void**, unsigned,
               CUlibraryOption*, void**, unsigned);
ANYWARP_ABSENT(cuLibraryUnload, CUlibrary);
ANYWARP_ABSENT(cuLibraryGetKernel, CUkernel*, CUlibrary, const char*);
ANYWARP_ABSENT(cuLibraryGetGlobal, CUdeviceptr*, size_t*, CUlibrary, const char*);
ANYWARP_ABSENT(cuLibraryGetManaged, CUdeviceptr*, size_t*, CUlibrary, const char*);
ANYWARP_ABSENT(cuKernelGetFunction, CUfunction*, CUkernel);
ANYWARP_ABSENT(cuKernelGetAttribute, int*, CUfunction_attribute, CUkernel, CUdevice);
ANYWARP_ABSENT(cuKernelGetName, const char**, CUkernel);
ANYWARP_ABSENT(cuKernelGetLibrary, CUlibrary*, CUkernel);
ANYWARP_ABSENT(cuGreenCtxCreate, CUgreenCtx*, CUdevResourceDesc, CUdevice, unsigned);
ANYWARP_ABSENT(cuGreenCtxDestroy, CUgreenCtx);
ANYWARP_ABSENT(cuGreenCtxGetId, CUgreenCtx, unsigned long long*);
ANYWARP_ABSENT(cuCtxFromGreenCtx, CUcontext*, CUgreenCtx);

ANYWARP_ABSENT(cuStreamGetCtx_v2, CUstream, CUcontext*, CUgreenCtx*);
ANYWARP_ABSENT(cuGraphAddKernelNode, CUgraphNode*, CUgraph, const CUgraphNode*, size_t,
               const CUDA_KERNEL_NODE_PARAMS*);

#undef ANYWARP_ABSENT

#endif
