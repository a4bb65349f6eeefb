// Bundles, and what the driver API does with good and bad images.
#include <cuda.h>
#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "abi/ptx_choice.h"

namespace anywarp {
namespace {

std::string kernel_with(const std::string& instruction) {
  return R"(.version 8.0
.target sm_80
.address_size 64
.visible .global .u32 result;
.visible .entry put(.param .u32 value) {
  .reg .u32 %r;
  ld.param.u32 %r, [value];
  )" + instruction +
         "\n  ret;\n}\n";
}

const char* const kStore = "st.global.u32 [result], %r;";

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

TEST(Bundle, ReadsWhatWasWrittenAndPicksTheNewestPtxThatRuns) {
  const std::string bytes = abi::write_bundle({{abi::SectionKind::kPtx, 90, false, "12345678"},
                                               {abi::SectionKind{99}, 86, false, ""},
                                               {abi::SectionKind::kPtx, 80, true, "old"}});
  const std::vector<abi::Section> sections = abi::read_embedded_bundle(bytes.data());
  ASSERT_EQ(sections.size(), 3);
  EXPECT_EQ(abi::choose_ptx(sections, {100})->bytes, "12345678");
  EXPECT_EQ(abi::choose_ptx(sections, {89})->bytes, "old");
  EXPECT_TRUE(abi::choose_ptx(sections, {80})->relocatable);
  EXPECT_EQ(abi::choose_ptx(sections, {75}), nullptr);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(abi::read_bundle(bytes.substr(0, size)), abi::BundleError);
  }
}

TEST(Bundle, OpensAsTheFirstReleaseWroteIt) {
  using namespace std::string_literals;
  const std::string bytes =
      "\177ANYWARP\1\0\0\0\2\0\0\0\130\0\0\0\0\0\0\0"
      "\1\0\0\0\132\0\0\0\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0new\0\0\0\0\0"
      "\1\0\0\0\120\0\0\0\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0old\0\0\0\0\0"s;
  const std::vector<abi::Section> sections = abi::read_bundle(bytes);
  EXPECT_EQ(abi::choose_ptx(sections, {120})->bytes, "new");
  EXPECT_EQ(abi::choose_ptx(sections, {86})->bytes, "old");
  EXPECT_TRUE(abi::choose_ptx(sections, {80, true})->relocatable);
}

class Driver : public testing::Test {
 protected:
  void SetUp() override {
    CUcontext context = nullptr;
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxSetCurrent(context), CUDA_SUCCESS);
  }
  void TearDown() override { EXPECT_EQ(cuDevicePrimaryCtxRelease(0), CUDA_SUCCESS); }

  /// Runs the image's kernel on 42, up to the first error, and keeps what was said.
  CUresult run(const std::string& image) {
    unsigned value = 42;
    std::size_t size = sizeof value;
    std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &value, CU_LAUNCH_PARAM_BUFFER_SIZE,
                               &size, CU_LAUNCH_PARAM_END};
    testing::internal::CaptureStderr();
    CUresult result = cuModuleLoadData(&module_, image.data());
    if (result == CUDA_SUCCESS) result = cuModuleGetFunction(&function_, module_, "put");
    if (result == CUDA_SUCCESS) {
      result = cuLaunchKernel(function_, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data());
    }
    messages_ = testing::internal::GetCapturedStderr();
    return result;
  }

  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
  std::string messages_;
};

TEST_F(Driver, RunsABundleAndForgetsItsHandlesOnUnload) {
  ASSERT_EQ(run(abi::write_bundle({{.bytes = kernel_with(kStore)}})), CUDA_SUCCESS) << messages_;
  CUdeviceptr address = 0;
  unsigned value = 0;
  EXPECT_EQ(cuModuleGetGlobal(&address, nullptr, module_, "absent"), CUDA_ERROR_NOT_FOUND);
  ASSERT_EQ(cuModuleGetGlobal(&address, nullptr, module_, "result"), CUDA_SUCCESS);
  ASSERT_EQ(cuMemcpyDtoH(&value, address, sizeof value), CUDA_SUCCESS);
  EXPECT_EQ(value, 42);
  EXPECT_EQ(cuModuleUnload(module_), CUDA_SUCCESS);
  EXPECT_EQ(cuFuncSetCacheConfig(function_, CU_FUNC_CACHE_PREFER_L1), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuMemcpyDtoH(&value, address, sizeof value), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Driver, NamesWhatIsWrongWithAnImage) {
  EXPECT_EQ(run(kernel_with("frobnicate.u32 %r;")), CUDA_ERROR_INVALID_PTX);
  EXPECT_TRUE(contains(messages_, "frobnicate") && contains(messages_, "line 8")) << messages_;
  EXPECT_EQ(run(kernel_with(kStore) + ".const .b8 table[65537];\n"), CUDA_ERROR_INVALID_PTX);
  EXPECT_TRUE(contains(messages_, "the limit is 65536")) << messages_;
  EXPECT_EQ(run("not PTX"), CUDA_ERROR_INVALID_PTX);
  for (const char* foreign : {"\177ELF....", "\x50\xED\x55\xBA...."}) {
    EXPECT_EQ(run(foreign), CUDA_ERROR_INVALID_IMAGE);
    EXPECT_TRUE(contains(messages_, "rebuild it from source")) << messages_;
  }
  std::string newer = abi::write_bundle({});
  ++newer[abi::kBundleMagic.size()];
  EXPECT_EQ(run(newer), CUDA_ERROR_INVALID_IMAGE);
  EXPECT_TRUE(contains(messages_, "upgrade anywarp")) << messages_;
  EXPECT_EQ(run(abi::write_bundle({{.architecture = 90, .bytes = "newer"}})),
            CUDA_ERROR_NO_BINARY_FOR_GPU);
  EXPECT_EQ(run(kernel_with(kStore)), CUDA_SUCCESS);
}

TEST_F(Driver, FillsWiderElements) {
  constexpr std::size_t kCount = 300001;
  CUdeviceptr address = 0;
  ASSERT_EQ(cuMemAlloc(&address, kCount * 2), CUDA_SUCCESS);
  EXPECT_EQ(cuMemsetD16(address, 0x1234, kCount), CUDA_SUCCESS);
  EXPECT_EQ(cuMemsetD32Async(address + 4, 0xAAAABBBB, 1, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(cuMemsetD32(address + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  std::vector<std::uint16_t> got(kCount);
  std::vector<std::uint16_t> want(kCount, 0x1234);
  want[2] = 0xBBBB;
  want[3] = 0xAAAA;
  EXPECT_EQ(cuMemcpyDtoH(got.data(), address, kCount * 2), CUDA_SUCCESS);
  EXPECT_TRUE(got == want);
}

TEST_F(Driver, NeedsACurrentContextInEachThread) {
  std::thread([] { EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT); }).join();
}

}  // namespace
}  // namespace anywarp
