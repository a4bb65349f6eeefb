/* libNVVM: compiles NVVM IR, which is LLVM IR for GPUs, to PTX. Its LTO-IR is PTX too. */
#pragma once

#include <stddef.h>

typedef enum {
  NVVM_SUCCESS = 0,
  NVVM_ERROR_OUT_OF_MEMORY = 1,
  NVVM_ERROR_PROGRAM_CREATION_FAILURE = 2,
  NVVM_ERROR_IR_VERSION_MISMATCH = 3,
  NVVM_ERROR_INVALID_INPUT = 4,
  NVVM_ERROR_INVALID_PROGRAM = 5,
  NVVM_ERROR_INVALID_IR = 6,
  NVVM_ERROR_INVALID_OPTION = 7,
  NVVM_ERROR_NO_MODULE_IN_PROGRAM = 8,
  NVVM_ERROR_COMPILATION = 9
} nvvmResult;

typedef struct _nvvmProgram* nvvmProgram;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char* nvvmGetErrorString(nvvmResult result);
nvvmResult nvvmVersion(int* major, int* minor);
nvvmResult nvvmIRVersion(int* major, int* minor, int* debug_major, int* debug_minor);
nvvmResult nvvmLLVMVersion(const char* architecture, int* major);

nvvmResult nvvmCreateProgram(nvvmProgram* program);
nvvmResult nvvmDestroyProgram(nvvmProgram* program);
nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char* module, size_t bytes,
                                  const char* name);
/* Only what the other modules use is taken from it. */
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char* module, size_t bytes,
                                      const char* name);
nvvmResult nvvmVerifyProgram(nvvmProgram program, int option_count, const char** options);
nvvmResult nvvmCompileProgram(nvvmProgram program, int option_count, const char** options);

/* Each size counts a final NUL. */
nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t* bytes);
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char* code);
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t* bytes);
nvvmResult nvvmGetProgramLog(nvvmProgram program, char* log);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
