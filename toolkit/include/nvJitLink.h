/* nvJitLink: links what anywarp's compilers make. The linked cubin is PTX text. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
  NVJITLINK_SUCCESS = 0,
  NVJITLINK_ERROR_UNRECOGNIZED_OPTION = 1,
  NVJITLINK_ERROR_MISSING_ARCH = 2,
  NVJITLINK_ERROR_INVALID_INPUT = 3,
  NVJITLINK_ERROR_PTX_COMPILE = 4,
  NVJITLINK_ERROR_NVVM_COMPILE = 5,
  NVJITLINK_ERROR_INTERNAL = 6
} nvJitLinkResult;

typedef enum {
  NVJITLINK_INPUT_NONE = 0,
  NVJITLINK_INPUT_CUBIN = 1,
  NVJITLINK_INPUT_PTX = 2,
  NVJITLINK_INPUT_LTOIR = 3,
  NVJITLINK_INPUT_FATBIN = 4,
  NVJITLINK_INPUT_OBJECT = 5,
  NVJITLINK_INPUT_LIBRARY = 6,
  NVJITLINK_INPUT_INDEX = 7,
  NVJITLINK_INPUT_ANY = 10
} nvJitLinkInputType;

typedef struct nvJitLink* nvJitLinkHandle;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned* minor);
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* link, uint32_t option_count, const char** options);
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* link);
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void* data,
                                 size_t bytes, const char* name);
nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle link, nvJitLinkInputType type, const char* path);
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle link);

/* Each size counts a final NUL. */
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle link, size_t* bytes);
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle link, void* code);
nvJitLinkResult nvJitLinkGetLinkedPtxSize(nvJitLinkHandle link, size_t* bytes);
nvJitLinkResult nvJitLinkGetLinkedPtx(nvJitLinkHandle link, char* code);
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle link, size_t* bytes);
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle link, char* log);
nvJitLinkResult nvJitLinkGetInfoLogSize(nvJitLinkHandle link, size_t* bytes);
nvJitLinkResult nvJitLinkGetInfoLog(nvJitLinkHandle link, char* log);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
