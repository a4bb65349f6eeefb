// The facts are from the "Target ISA Notes" of each instruction in NVIDIA's manual. See opcodes.h
// for how forms are written.
#include "ptx/targets.h"

#include <fmt/format.h>

#include <array>

#include "ptx/opcodes.h"

namespace anywarp::ptx {
namespace {

/// What only targets with a suffix have.
struct Specific {
  unsigned first;
  unsigned last;
  std::string_view targets;
  std::string_view forms;
};

struct Since {
  unsigned first;
  std::string_view forms;
};

constexpr unsigned kAllLater = 999;

// clang-format off
constexpr auto kSpecific = std::to_array<Specific>({
    {90, 90, "sm_90a", "wgmma"},
    {90, kAllLater, "a target with a suffix, such as sm_90a", "setmaxnreg tensormap.replace"},
    {100, 110, "a target with a suffix from sm_100a to sm_110a",
     "tcgen05 cp.cta_group::* cp.tile::scatter4 cp.shared::cluster.tile::gather4"},
    {100, 103, "sm_100a, sm_103a or their family", "redux.f32 cvt.rs"},
    {100, kAllLater, "a target with a suffix from sm_100a on",
     "cvt.e2m1* cvt.e2m3* cvt.e3m2* cvt.ue8m0* ldmatrix.m16n16 ldmatrix.m8n16 stmatrix.m16n8 "
     "mma.kind::* multimem.e4m3* multimem.e5m2* cp.im2col::w::128 "
     "clusterlaunchcontrol.multicast::*"},
    {120, 121, "sm_120a, sm_121a or their family", "mma.block_scale mma.e2m1 mma.e2m3 mma.e3m2"},
});

// The latest come first, so that a message names all that an instruction needs.
constexpr auto kSince = std::to_array<Since>({
    {100, "clusterlaunchcontrol st.bulk *.f32x2 cp.cp_mask cp.tile::gather4 "
          "st.async.release red.async.release cvt.rn.satfinite.tf32 cvt.rz.satfinite.tf32 "
          "ld.v8.b32 ld.v8.u32 ld.v8.s32 ld.v8.f32 st.v8.b32 st.v8.u32 st.v8.s32 st.v8.f32 "
          "ld.v4.b64 ld.v4.u64 ld.v4.s64 ld.v4.f64 "
          "st.v4.b64 st.v4.u64 st.v4.s64 st.v4.f64 "
          "add.f32.f16 add.f32.bf16 sub.f32.f16 sub.f32.bf16 fma.f32.f16 fma.f32.bf16"},
    {90, // Clusters
         "*.cluster *.shared::cluster mapa getctarank %cluster* %nclusterid %is_explicit_cluster "
         // Other whole instructions, and registers
         "elect griddepcontrol multimem stmatrix tensormap cp.async.bulk cp.reduce st.async "
         "red.async %aggr_smem_size "
         // Order and barriers
         "fence.async fence.tensormap::generic fence.mbarrier_init fence.sync_restrict::* "
         "membar.async prefetch.tensormap mbarrier.try_wait mbarrier.expect_tx "
         "mbarrier.complete_tx mbarrier.relaxed "
         // Atomics
         "atom.b128 atom.v* red.v* atom.bf16* red.bf16* "
         // Arithmetic
         "*.s16x2 *.u16x2 min.relu max.relu min.s32.relu max.s32.relu fma.oob "
         "add.bf16* sub.bf16* mul.bf16* set.bf16* setp.bf16* ex2.bf16* tanh.bf16* "
         "cvt.rn.tf32 cvt.rz.tf32 cvt.bf16.s* cvt.bf16.u* cvt.bf16.f16 cvt.bf16.f64 cvt.bf16.bf16 "
         "cvt.s8.bf16 cvt.s16.bf16 cvt.s32.bf16 cvt.s64.bf16 cvt.u8.bf16 cvt.u16.bf16 "
         "cvt.u32.bf16 cvt.u64.bf16 cvt.f16.bf16 cvt.f64.bf16 cvt.ftz.f32.bf16 mma.m16n8k*.f64"},
    {89, "*.e4m3* *.e5m2*"},
    {86, "*.xorsign"},
    {80, // Whole instructions, and registers
         "applypriority createpolicy discard mbarrier redux cp %reserved_smem_offset* "
         // Types and arithmetic
         "*.bf16* *.tf32 cvt.f16x2.f32 min.f16* max.f16* *.NaN *.relu "
         // Caches
         "*.L2::cache_hint *.L2::256B prefetch.L2::evict_* "
         // Matrices
         "mma.sp* mma.m16n8k4 mma.m16n8k16 mma.m16n8k32 mma.m16n8k64 mma.m16n8k128 mma.m16n8k256 "
         "mma.f64 mma.and wmma.f64 wmma.and wmma.m16n16k8"},
    {75, "ldmatrix movmatrix tanh ex2.f16* *.L2::64B *.L2::128B mma.m16n8k8 mma.s32 "
         "wmma.m8n8k32 wmma.m8n8k128 cvt.pack.u4 cvt.pack.s4 cvt.pack.u2 cvt.pack.s2"},
    {72, "cvt.pack wmma.s8 wmma.u8 wmma.s32"},
    {70, "mma wmma match nanosleep fence szext bmsk lop3.and lop3.or *.b128 *.L1::* *.mmio "
         "*.relaxed *.acquire *.release *.acq_rel ld.weak st.weak atom.f16 red.f16 atom.b16 "
         "cvta.param* isspacep.param* cvt.satfinite"},
    {61, "dp4a dp2a"},
    {60, "atom.f64 red.f64 atom.f16x2 red.f16x2 atom.cta atom.gpu atom.sys red.cta red.gpu red.sys "
         "membar.proxy"},
    {53, "add.f16* sub.f16* mul.f16* fma.f16* neg.f16* abs.f16* setp.f16* set.f16* tex.f16*"},
    {52, "alloca stacksave stackrestore"},
});
// clang-format on

constexpr std::string_view kSpecialRegisters =
    "%tid %ntid %ctaid %nctaid %laneid %warpid %nwarpid %warpsize %smid %nsmid %gridid %clusterid "
    "%nclusterid %cluster_ctaid %cluster_nctaid %cluster_ctarank %cluster_nctarank "
    "%is_explicit_cluster %lanemask_eq %lanemask_le %lanemask_lt %lanemask_ge %lanemask_gt %clock "
    "%clock_hi %clock64 %pm* %envreg* %globaltimer %globaltimer_lo %globaltimer_hi "
    "%reserved_smem_offset* %total_smem_size %aggr_smem_size %dynamic_smem_size "
    "%current_graph_exec";

}  // namespace

std::string Target::name() const { return fmt::format("sm_{}{}", number, suffix); }

std::optional<std::string> unmet_target(std::string_view word, Target target) {
  for (const auto& [first, last, targets, forms] : kSpecific) {
    const bool is_met = !target.suffix.empty() && target.number >= first && target.number <= last;
    if (!is_met && has_any_form(word, forms)) return std::string(targets);
  }
  for (const auto& [first, forms] : kSince) {
    if (target.number >= first) break;
    if (has_any_form(word, forms)) return fmt::format("sm_{} or later", first);
  }
  return std::nullopt;
}

bool is_special_register(std::string_view name) { return has_any_form(name, kSpecialRegisters); }

}  // namespace anywarp::ptx
