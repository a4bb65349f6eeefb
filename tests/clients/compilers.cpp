// NVRTC, libNVVM and nvJitLink, with their results run through the driver API.
#include <cuda.h>
#include <gtest/gtest.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <nvvm.h>

#include <string>
#include <vector>

namespace {

using std::string;
using Words = std::vector<const char*>;

template <class Handle, class Size, class Get>
string text_of(Handle handle, Size size, Get get) {
  size_t bytes = 0;
  size(handle, &bytes);
  string text(bytes, '?');
  get(handle, text.data());
  EXPECT_EQ(text.back(), '\0');
  text.pop_back();
  return text;
}

struct Compiled {
  int status;
  string log;
  string code;
  std::vector<string> names;
};

Compiled compile_cuda(const char* source, Words options = {}, const Words& expressions = {}) {
  const char* header = "\xef\xbb\xbfinline __device__ int twice(int x) { return 2 * x; }\r\n";
  const char* header_name = "in memory/twice.h";
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source, "dé jà.cu", 1, &header, &header_name);
  for (const char* expression : expressions) nvrtcAddNameExpression(program, expression);
  Compiled result{nvrtcCompileProgram(program, options.size(), options.data()),
                  text_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog),
                  text_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN),
                  {}};
  for (const char* expression : expressions) {
    const char* name = "";
    nvrtcGetLoweredName(program, expression, &name);
    result.names.emplace_back(name);
  }
  nvrtcDestroyProgram(&program);
  return result;
}

Compiled compile_ir(const string& module, Words options = {}) {
  nvvmProgram program = nullptr;
  nvvmCreateProgram(&program);
  nvvmAddModuleToProgram(program, module.data(), module.size(), "module.ll");
  Compiled result{nvvmCompileProgram(program, options.size(), options.data()),
                  text_of(program, nvvmGetProgramLogSize, nvvmGetProgramLog),
                  text_of(program, nvvmGetCompiledResultSize, nvvmGetCompiledResult),
                  {}};
  nvvmDestroyProgram(&program);
  return result;
}

class Loaded {
 public:
  explicit Loaded(const string& code) {
    cuInit(0);
    cuCtxCreate(&context_, 0, 0);
    EXPECT_EQ(cuModuleLoadData(&module_, code.c_str()), CUDA_SUCCESS);
  }
  ~Loaded() { cuCtxDestroy(context_); }

  CUdeviceptr variable(const string& name) {
    CUdeviceptr address = 0;
    EXPECT_EQ(cuModuleGetGlobal(&address, nullptr, module_, name.c_str()), CUDA_SUCCESS) << name;
    return address;
  }

  /// What two blocks of 32 threads leave in their one argument.
  std::vector<int> run(const string& name) {
    std::vector<int> results(64);
    CUfunction kernel = nullptr;
    CUdeviceptr out = 0;
    void* arguments[] = {&out};
    cuModuleGetFunction(&kernel, module_, name.c_str());
    cuMemAlloc(&out, 256);
    cuMemsetD8(out, 0, 256);
    EXPECT_EQ(cuLaunchCooperativeKernel(kernel, 2, 1, 1, 32, 1, 1, 0, nullptr, arguments),
              CUDA_SUCCESS);
    EXPECT_EQ(cuMemcpyDtoH(results.data(), out, 256), CUDA_SUCCESS);
    return results;
  }

 private:
  CUcontext context_ = nullptr;
  CUmodule module_ = nullptr;
};

TEST(Nvrtc, NamesHeadersAndVariables) {
  const Compiled compiled = compile_cuda(
      R"(#include "in memory/twice.h"
      typedef unsigned long long uint64_t;
      static __constant__ int offset;
      __managed__ int shared_with_host = 3;
      namespace n { __device__ int base = 100; }
      template <class T, int k> __global__ void fill(T* out) {
        out[threadIdx.x] = twice(k) + PICK(0, offset) + n::base + shared_with_host + sqrtf(4);
      })",
      {"--gpu-architecture=compute_75", "-DPICK(a,b)=b", "-DT=Element", "-I /nowhere",
       "--std=c++20"},
      {"fill<int, 7>", "&n::base"});
  ASSERT_EQ(compiled.status, NVRTC_SUCCESS) << compiled.log;
  EXPECT_EQ(compiled.names[1], "_ZN1n4baseE");
  Loaded loaded(compiled.code);
  cuMemsetD32(loaded.variable("offset"), 1000, 1);
  cuMemsetD32(loaded.variable("shared_with_host"), 20000, 1);
  EXPECT_EQ(loaded.run(compiled.names[0])[31], 21116);
}

TEST(Nvrtc, NameExpressionsMustBeAddressesAndLeaveNoVariable) {
  const char* source = "__device__ int table[4]; __global__ void k() {}";
  const Compiled compiled = compile_cuda(source, {}, {"&table[2]", "k"});
  EXPECT_EQ(compiled.names, (std::vector<string>{"table", "_Z1kv"})) << compiled.log;
  EXPECT_EQ(compiled.code.find("__anywarp_name"), string::npos);
  const Compiled number = compile_cuda(source, {}, {"42"});
  EXPECT_EQ(number.status, NVRTC_ERROR_COMPILATION);
  EXPECT_NE(number.log.find("'42' is no kernel or address"), string::npos) << number.log;
}

TEST(Driver, MadNeedsNoRoundingInTheFirstPtx) {
  Loaded loaded(R"(.version 1.4
    .target sm_13
    .entry k(.param .u64 out) {
      .reg .u64 p; .reg .f32 x; .reg .s32 n;
      ld.param.u64 p, [out];
      mad.f32 x, 3.0, 4.0, 5.0;
      cvt.rzi.s32.f32 n, x;
      st.global.s32 [p], n;
    })");
  EXPECT_EQ(loaded.run("k")[0], 17);
}

TEST(Nvrtc, RefusesWhatTheAssemblerWouldOnlyForARealArchitecture) {
  const char* source = "__global__ void k() {\n asm volatile(\"cp.async.wait_all;\"); }";
  const Compiled real = compile_cuda(source, {"-arch=sm_75"});
  EXPECT_EQ(real.status, NVRTC_ERROR_COMPILATION);
  EXPECT_NE(real.log.find(".cu:2: error: 'cp.async.wait_all'"), string::npos) << real.log;
  const Compiled portable = compile_cuda(source, {"-arch=compute_75"});
  EXPECT_EQ(portable.status, NVRTC_SUCCESS);
  CUmodule module = nullptr;
  const Loaded context(compile_cuda(source, {"-arch=sm_80"}).code);
  EXPECT_EQ(cuModuleLoadData(&module, portable.code.c_str()), CUDA_ERROR_INVALID_PTX);
}

TEST(Nvrtc, ErrorsNameTheirCause) {
  const Compiled broken = compile_cuda("\nint x = y;");
  EXPECT_EQ(broken.status, NVRTC_ERROR_COMPILATION);
  EXPECT_NE(broken.log.find("dé jà.cu:2:9: error"), string::npos) << broken.log;
  const Compiled undefined = compile_cuda("__device__ void f(); __global__ void k() { f(); }");
  EXPECT_NE(undefined.log.find("'f()'"), string::npos) << undefined.log;
  EXPECT_EQ(compile_cuda("", {"--no-such-option"}).status, NVRTC_ERROR_INVALID_OPTION);
  const char* unmarked = "int one() { return 1; } __global__ void k(int* p) { *p = one(); }";
  EXPECT_EQ(compile_cuda(unmarked).status, NVRTC_ERROR_COMPILATION);
  EXPECT_EQ(compile_cuda(unmarked, {"-default-device"}).status, NVRTC_SUCCESS);
}

TEST(Nvrtc, GridsMeetWithNoRuntime) {
  const Compiled compiled = compile_cuda(R"(#include <cooperative_groups.h>
      extern "C" __global__ void meet(int* out) {
        atomicAdd(out, 1);
        cooperative_groups::this_grid().sync();
        out[1 + blockIdx.x] = *out;
      })");
  ASSERT_EQ(compiled.status, NVRTC_SUCCESS) << compiled.log;
  const std::vector<int> seen = Loaded(compiled.code).run("meet");
  EXPECT_EQ(seen[1], 64);
  EXPECT_EQ(seen[2], 64);
}

constexpr const char* kWarpIr = R"(target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare {i32, i1} @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
declare {i32, i1} @llvm.nvvm.vote.sync(i32, i32, i1)
declare i32 @from_cuda(i32)
define void @warp(i32* %out) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %down = call {i32, i1} @llvm.nvvm.shfl.sync.i32(i32 -1, i32 2, i32 %lane, i32 3, i32 31)
  %low = icmp ult i32 %lane, 4
  %ballot = call {i32, i1} @llvm.nvvm.vote.sync(i32 -1, i32 3, i1 %low)
  %a = extractvalue {i32, i1} %down, 0
  %b = extractvalue {i32, i1} %ballot, 0
  %c = call i32 @from_cuda(i32 %b)
  %sum = add i32 %a, %c
  %place = getelementptr i32, i32* %out, i32 %lane
  store i32 %sum, i32* %place
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (i32*)* @warp, !"kernel", i32 1}
)";

TEST(Nvvm, OldIntrinsicsWorkAndLinkWithCuda) {
  const Compiled ir = compile_ir(kWarpIr, {"-arch=compute_80", "-gen-lto"});
  ASSERT_EQ(ir.status, NVVM_SUCCESS) << ir.log;
  const Compiled cuda =
      compile_cuda("extern \"C\" __device__ int from_cuda(int x) { return 100 * x; }", {"-dlto"});
  const char* option = "-arch=sm_80";
  nvJitLinkHandle link = nullptr;
  nvJitLinkCreate(&link, 1, &option);
  for (const string& code : {ir.code, cuda.code}) {
    nvJitLinkAddData(link, NVJITLINK_INPUT_LTOIR, code.data(), code.size(), "part");
  }
  EXPECT_EQ(nvJitLinkAddData(link, NVJITLINK_INPUT_CUBIN, "\177ELF", 4, "real"),
            NVJITLINK_ERROR_INVALID_INPUT);
  EXPECT_NE(text_of(link, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog).find("rebuild"),
            string::npos);
  ASSERT_EQ(nvJitLinkComplete(link), NVJITLINK_SUCCESS);
  const std::vector<int> sums =
      Loaded(text_of(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin)).run("warp");
  nvJitLinkDestroy(&link);
  EXPECT_EQ(sums[0], 1503);
  EXPECT_EQ(sums[31], 1531);
}

TEST(Nvvm, ErrorsNameTheirCause) {
  EXPECT_EQ(compile_ir(kWarpIr, {"-opt=7"}).status, NVVM_ERROR_INVALID_OPTION);
  EXPECT_NE(compile_ir("\nnonsense").log.find("module.ll:2:1"), string::npos);
  const Compiled unknown = compile_ir(
      "declare void @llvm.nvvm.magic()\ndefine void @f() {\ncall void @llvm.nvvm.magic()\nret "
      "void\n}");
  EXPECT_EQ(unknown.status, NVVM_ERROR_COMPILATION);
  EXPECT_NE(unknown.log.find("llvm.nvvm.magic"), string::npos) << unknown.log;
}

}  // namespace
