#include "producers/numba.h"

namespace anywarp::producers::numba {
namespace {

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

bool needs_device_runtime(const ptx::Linked& program) {
  return program.undefined.contains("cudaCGGetIntrinsicHandle") ||
         program.undefined.contains("cudaCGSynchronize");
}

std::string_view device_runtime() { return kGridBarrier; }

}  // namespace anywarp::producers::numba
