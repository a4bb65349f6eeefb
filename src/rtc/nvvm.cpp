// libNVVM, on the program in src/nvvm.
#include <fmt/format.h>
#include <nvvm.h>

#include <algorithm>
#include <array>
#include <utility>

#include "abi/nvvm_tool.h"
#include "cc/installation.h"
#include "rtc/results.h"
#include "support/files.h"

struct _nvvmProgram {  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
  struct Module {
    std::string bytes;
    std::string name;
    bool is_lazy;
  };

  std::vector<Module> modules;
  std::string ptx;
  std::string log;
};

namespace anywarp::rtc {
namespace {

template <class Body>
nvvmResult with_nvvm_program(nvvmProgram program, Body body) noexcept {
  if (program == nullptr) return NVVM_ERROR_INVALID_PROGRAM;
  try {
    return body(*program);
  } catch (const std::bad_alloc&) {
    return NVVM_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    program->log += fmt::format("libnvvm: error: {}\n", error.what());
    return NVVM_ERROR_COMPILATION;
  }
}

nvvmResult nvvm_result(bool valid) { return valid ? NVVM_SUCCESS : NVVM_ERROR_INVALID_INPUT; }

nvvmResult add_module(nvvmProgram handle, const char* bytes, size_t size, const char* name,
                      bool is_lazy) {
  return with_nvvm_program(handle, [&](_nvvmProgram& program) {
    if (bytes == nullptr) return NVVM_ERROR_INVALID_INPUT;
    program.modules.push_back(
        {{bytes, size}, name != nullptr && *name != '\0' ? name : "<unnamed>", is_lazy});
    return NVVM_SUCCESS;
  });
}

nvvmResult run_nvvm(nvvmProgram handle, int count, const char** options, bool only_verify) {
  return with_nvvm_program(handle, [&](_nvvmProgram& program) {
    if (count < 0 || (count > 0 && options == nullptr) ||
        std::count(options, options + count, nullptr) != 0) {
      return NVVM_ERROR_INVALID_INPUT;
    }
    if (program.modules.empty()) return NVVM_ERROR_NO_MODULE_IN_PROGRAM;
    program.ptx.clear();
    program.log.clear();
    const support::ScratchFolder folder;
    support::Command command{cc::installed_path(abi::nvvm::kTool),
                             only_verify    ? abi::nvvm::kVerify
                             : is_checked() ? abi::nvvm::kCompileForCheck
                                            : abi::nvvm::kCompile,
                             folder.file("ptx")};
    for (const auto& [bytes, name, is_lazy] : program.modules) {
      command.insert(command.end(), {is_lazy ? abi::nvvm::kLazyModule : abi::nvvm::kModule, name,
                                     write_input(folder, std::to_string(command.size()), bytes)});
    }
    command.emplace_back("--");
    command.insert(command.end(), options, options + count);
    const int status = run_tool(command, folder, program.log);
    if (status == NVVM_ERROR_INVALID_OPTION || status == NVVM_ERROR_IR_VERSION_MISMATCH) {
      return static_cast<nvvmResult>(status);
    }
    if (status != 0) return only_verify ? NVVM_ERROR_INVALID_IR : NVVM_ERROR_COMPILATION;
    program.ptx = support::read_file(folder.file("ptx")).value_or("");
    return NVVM_SUCCESS;
  });
}

}  // namespace

extern "C" {

const char* nvvmGetErrorString(nvvmResult result) {
  constexpr std::array kNames{"NVVM_SUCCESS",
                              "NVVM_ERROR_OUT_OF_MEMORY",
                              "NVVM_ERROR_PROGRAM_CREATION_FAILURE",
                              "NVVM_ERROR_IR_VERSION_MISMATCH",
                              "NVVM_ERROR_INVALID_INPUT",
                              "NVVM_ERROR_INVALID_PROGRAM",
                              "NVVM_ERROR_INVALID_IR",
                              "NVVM_ERROR_INVALID_OPTION",
                              "NVVM_ERROR_NO_MODULE_IN_PROGRAM",
                              "NVVM_ERROR_COMPILATION"};
  return static_cast<std::size_t>(result) < kNames.size() ? kNames[result] : "NVVM_ERROR unknown";
}

nvvmResult nvvmVersion(int* major, int* minor) {
  if (major != nullptr) *major = 2;
  if (minor != nullptr) *minor = 0;
  return NVVM_SUCCESS;
}

nvvmResult nvvmIRVersion(int* major, int* minor, int* debug_major, int* debug_minor) {
  if (major != nullptr) *major = abi::nvvm::kIrVersion;
  if (minor != nullptr) *minor = 0;
  if (debug_major != nullptr) *debug_major = 3;
  if (debug_minor != nullptr) *debug_minor = 2;
  return NVVM_SUCCESS;
}

nvvmResult nvvmLLVMVersion(const char* architecture, int* major) {
  if (major != nullptr) *major = ANYWARP_LLVM_MAJOR;
  return nvvm_result(architecture != nullptr && major != nullptr);
}

nvvmResult nvvmCreateProgram(nvvmProgram* program) {
  if (program == nullptr) return NVVM_ERROR_INVALID_PROGRAM;
  *program = new _nvvmProgram;
  return NVVM_SUCCESS;
}

nvvmResult nvvmDestroyProgram(nvvmProgram* program) {
  if (program == nullptr || *program == nullptr) return NVVM_ERROR_INVALID_PROGRAM;
  delete std::exchange(*program, nullptr);
  return NVVM_SUCCESS;
}

nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char* module, size_t bytes,
                                  const char* name) {
  return add_module(program, module, bytes, name, false);
}

nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char* module, size_t bytes,
                                      const char* name) {
  return add_module(program, module, bytes, name, true);
}

nvvmResult nvvmVerifyProgram(nvvmProgram program, int option_count, const char** options) {
  return run_nvvm(program, option_count, options, true);
}

nvvmResult nvvmCompileProgram(nvvmProgram program, int option_count, const char** options) {
  return run_nvvm(program, option_count, options, false);
}

nvvmResult nvvmGetCompiledResultSize(nvvmProgram handle, size_t* bytes) {
  return with_nvvm_program(handle, [&](const _nvvmProgram& program) {
    return nvvm_result(give_size(program.ptx, bytes));
  });
}

nvvmResult nvvmGetCompiledResult(nvvmProgram handle, char* code) {
  return with_nvvm_program(handle, [&](const _nvvmProgram& program) {
    return nvvm_result(give_text(program.ptx, code));
  });
}

nvvmResult nvvmGetProgramLogSize(nvvmProgram handle, size_t* bytes) {
  return with_nvvm_program(handle, [&](const _nvvmProgram& program) {
    return nvvm_result(give_size(program.log, bytes));
  });
}

nvvmResult nvvmGetProgramLog(nvvmProgram handle, char* log) {
  return with_nvvm_program(handle, [&](const _nvvmProgram& program) {
    return nvvm_result(give_text(program.log, log));
  });
}

}  // extern "C"
}  // namespace anywarp::rtc
