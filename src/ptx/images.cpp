#include "ptx/images.h"

#include <fmt/format.h>

#include <algorithm>

#include "abi/bundle.h"
#include "abi/ptx_choice.h"
#include "ptx/link.h"

namespace anywarp::ptx {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";

/// The two functions of the device runtime that Numba's grid barrier calls. The barrier is that of
/// cooperative_groups.h, in the workspace that abi/grid_barrier.h describes.
constexpr std::string_view kGridBarrier = R"(.version 6.0
.target sm_70
.address_size 64
.weak .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b64 %address;
  .reg .b32 %high, %low;
  mov.u32 %high, %envreg1;
  mov.u32 %low, %envreg2;
  mov.b64 %address, {%low, %high};
  st.param.b64 [handle], %address;
  ret;
}
.weak .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .b32 %a, %b, %blocks, %before;
  .reg .b64 %workspace;
  .reg .pred %p;
  ld.param.b64 %workspace, [handle];
  barrier.sync 0;
  mov.u32 %a, %tid.x;
  mov.u32 %b, %tid.y;
  or.b32 %a, %a, %b;
  mov.u32 %b, %tid.z;
  or.b32 %a, %a, %b;
  setp.ne.u32 %p, %a, 0;
  @%p bra done;
  mov.u32 %a, %nctaid.x;
  mov.u32 %b, %nctaid.y;
  mul.lo.u32 %a, %a, %b;
  mov.u32 %b, %nctaid.z;
  mul.lo.u32 %blocks, %a, %b;
  membar.gl;
  atom.add.u32 %before, [%workspace+4], 1;
  and.b32 %a, %before, 0x7fffffff;
  add.u32 %a, %a, 1;
  setp.eq.u32 %p, %a, %blocks;
  sub.u32 %b, 0x80000000, %blocks;
  @%p atom.add.u32 %a, [%workspace+4], %b;
wait:
  ld.volatile.u32 %a, [%workspace+4];
  xor.b32 %a, %a, %before;
  setp.ge.s32 %p, %a, 0;
  @%p bra wait;
  membar.gl;
done:
  barrier.sync 0;
  st.param.b32 [status], 0;
  ret;
}
)";

}  // namespace

void ImageLinker::add(std::string_view bytes, const std::string& name) {
  // anywarp's own libcudadevrt.a is an empty archive.
  if (bytes == kArchiveMagic) return;
  std::size_t at = bytes.find(abi::kBundleMagic);
  if (at == std::string_view::npos) {
    const std::string text(bytes.substr(0, bytes.find('\0')));
    abi::reject_foreign_image(text.c_str());
    if (bytes.starts_with(kArchiveMagic)) {
      throw abi::BundleError(name + " has no device code from anywarp-cc; rebuild it from source");
    }
    names_and_texts_.emplace_back(name, text);
  }
  for (; at != std::string_view::npos; at = bytes.find(abi::kBundleMagic, at + 1)) {
    const std::vector<abi::Section> sections = abi::read_bundle(bytes.substr(at));
    const abi::Section* section =
        abi::choose_ptx(sections, {.architecture = architecture_, .is_cpu = true});
    if (section == nullptr) {
      throw abi::BundleError(fmt::format("{} has no code for sm_{}", name, architecture_));
    }
    names_and_texts_.emplace_back(name, section->bytes);
  }
}

std::string ImageLinker::link() const {
  std::vector<LinkInput> inputs;
  inputs.reserve(names_and_texts_.size() + 1);
  for (const auto& [name, text] : names_and_texts_) inputs.push_back({text, name});
  if (std::ranges::any_of(inputs, [](const LinkInput& input) {
        return input.text.find("cudaCG") != std::string_view::npos;
      })) {
    inputs.push_back({kGridBarrier, "the device runtime"});
  }
  return ptx::link(inputs).text;
}

}  // namespace anywarp::ptx
