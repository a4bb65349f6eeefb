/* Functions of the driver API that anywarp lacks, but whose types libraries need, as they look them
 * up at run time. There the CPU device answers that it has none; a direct call fails to build. */
#ifndef ANYWARP_DRIVER_LOOKUPS_H
#define ANYWARP_DRIVER_LOOKUPS_H

typedef struct CUgreenCtx_st* CUgreenCtx;
typedef struct CUdevResourceDesc_st* CUdevResourceDesc;

typedef enum CUgraphicsRegisterFlags_enum {
  CU_GRAPHICS_REGISTER_FLAGS_NONE = 0x0,
  CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY = 0x1,
  CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD = 0x2,
  CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST = 0x4,
  CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER = 0x8
} CUgraphicsRegisterFlags;

typedef enum CUgreenCtxCreate_flags { CU_GREEN_CTX_DEFAULT_STREAM = 1 } CUgreenCtxCreate_flags;

#define ANYWARP_ABSENT(name, ...) \
  __attribute__((error("anywarp does not provide " #name))) CUresult name(__VA_ARGS__)

ANYWARP_ABSENT(cuGreenCtxCreate, CUgreenCtx*, CUdevResourceDesc, CUdevice, unsigned);
ANYWARP_ABSENT(cuGreenCtxDestroy, CUgreenCtx);
ANYWARP_ABSENT(cuGreenCtxGetId, CUgreenCtx, unsigned long long*);
ANYWARP_ABSENT(cuCtxFromGreenCtx, CUcontext*, CUgreenCtx);

CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* context);
ANYWARP_ABSENT(cuStreamGetCtx_v2, CUstream, CUcontext*, CUgreenCtx*);

#undef ANYWARP_ABSENT

#endif
