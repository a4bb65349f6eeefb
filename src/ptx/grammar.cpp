// To refuse valid PTX would be worse than to miss a mistake, which a GPU's driver still finds. So
// where NVIDIA's assembler takes more than the manual lists, these tables do too. The common
// instructions have exact forms. The rest, whose forms run to thousands and grow with each GPU,
// have only a list of their modifiers.
#include "ptx/grammar.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "ptx/opcodes.h"

namespace anywarp::ptx {
namespace {

/// See Syntax. Among the operands, `any` is not checked, and `constant` is an integer.
struct ExactForm {
  std::string_view names;
  std::string_view modifiers;
  std::string_view operands;
};

/// See opcodes.h. Any of the modifiers may stand, in any order.
struct LooseForm {
  std::string_view forms;
  std::string_view modifiers;
};

// clang-format off
constexpr auto kExactForms = std::to_array<ExactForm>({
    // Integers
    {"add sub min max div rem", "(int)", "T, T, T"},
    {"add sub", ".sat.s32", "T, T, T"},
    {"add sub", ".cc(int32or64)", "T, T, T"},
    {"addc subc", "{.cc}(int)", "T, T, T"},
    {"add min max", "(.s16x2|.u16x2)", "b32, b32, b32"},
    {"min max", ".relu(.s16x2|.s32)", "b32, b32, b32"},
    {"mul", "(.lo|.hi)(int)", "T, T, T"},
    {"mul", ".wide(.s16|.u16|int32)", "W, T, T"},
    {"mad", "(.lo|.hi)(int)", "T, T, T, T"},
    {"mad", ".wide(.s16|.u16|int32)", "W, T, T, W"},
    {"mad mad24", ".hi.sat.s32", "T, T, T, T"},
    {"mad madc", "(.lo|.hi){.cc}(int)", "T, T, T, T"},
    {"mul24", "(.lo|.hi)(int32)", "T, T, T"},
    {"mad24", "(.lo|.hi)(int32)", "T, T, T, T"},
    {"sad", "(int)", "T, T, T, T"},
    {"abs neg", "(signed)", "T, T"},
    {"dp4a", "(int32)(int32)", "b32, T, U, b32"},
    {"dp2a", "(.lo|.hi)(int32)(int32)", "b32, T, U, b32"},
    // Bits
    {"and or xor", "(.pred|bits)", "T, T, T"},
    {"not", "(.pred|bits)", "T, T"},
    {"cnot", "(bits)", "T, T"},
    {"lop3", ".b32", "T, T, T, T, constant"},
    {"lop3", "(.and|.or).b32", "T|pred, T, T, T, constant, pred"},
    {"shl", "(bits)", "T, T, u32"},
    {"shr", "(bits|int)", "T, T, u32"},
    {"shf", "(.l|.r)(.clamp|.wrap).b32", "T, T, T, u32"},
    {"popc clz", "(.b32|.b64)", "u32, T"},
    {"brev", "(.b32|.b64)", "T, T"},
    {"bfind", "{.shiftamt}(int32or64)", "u32, T"},
    {"fns", ".b32", "T, T, b32, b32"},
    {"bfe", "(int32or64)", "T, T, u32, u32"},
    {"bfi", "(.b32|.b64)", "T, T, T, u32, u32"},
    {"szext", "(.clamp|.wrap)(int32)", "T, T, u32"},
    {"bmsk", "(.clamp|.wrap).b32", "T, T, T"},
    {"prmt", ".b32{.f4e|.b4e|.rc8|.ecl|.ecr|.rc16}", "T, T, T, T"},
    // Floating point
    {"add sub mul", "{rnd}{.ftz}{.sat}.f32", "T, T, T"},
    {"add sub mul", "{rnd}{.ftz}.f32x2", "b64, b64, b64"},
    {"add sub mul", "{rnd}.f64", "T, T, T"},
    {"add sub mul", "{.rn}{.ftz}{.sat}(.f16|.f16x2)", "T, T, T"},
    {"add sub mul", "{.rn}(.bf16|.bf16x2)", "T, T, T"},
    {"add sub", "{rnd}{.sat}.f32(.f16|.bf16)", "T, U, T"},
    {"mad fma", "(rnd){.ftz}{.sat}.f32", "T, T, T, T"},
    {"mad fma", "(rnd).f64", "T, T, T, T"},
    {"fma", "(rnd){.ftz}.f32x2", "b64, b64, b64, b64"},
    {"fma", "(rnd){.sat}.f32(.f16|.bf16)", "T, U, U, T"},
    {"fma", ".rn{.ftz}{.oob}{.sat|.relu}(.f16|.f16x2)", "T, T, T, T"},
    {"fma", "(rnd){.oob}{.relu}(.bf16|.bf16x2)", "T, T, T, T"},
    {"div", "(rnd|.approx|.full){.ftz}.f32", "T, T, T"},
    {"div", "(rnd).f64", "T, T, T"},
    {"rcp sqrt", "(rnd|.approx){.ftz}.f32", "T, T"},
    {"rcp sqrt", "(rnd).f64", "T, T"},
    {"rcp", "(rnd|.approx).ftz.f64", "T, T"},
    {"rsqrt", ".approx{.ftz}(.f32|.f64)", "T, T"},
    {"sin cos lg2 ex2", ".approx{.ftz}.f32", "T, T"},
    {"ex2", ".approx(.f16|.f16x2)", "T, T"},
    {"ex2", ".approx.ftz(.bf16|.bf16x2)", "T, T"},
    {"tanh", ".approx(.f16|.f16x2|.bf16|.bf16x2|.f32)", "T, T"},
    {"abs neg", "{.ftz}(.f16|.f16x2|.f32)", "T, T"},
    {"abs neg", "(.bf16|.bf16x2|.f64)", "T, T"},
    {"min max", "{.ftz}{.NaN}{.xorsign}{.abs}.f32", "T, T, T, T?"},
    {"min max", "{.ftz}{.NaN}{.xorsign}{.abs}(.f16|.f16x2)", "T, T, T"},
    {"min max", "{.NaN}{.xorsign}{.abs}(.bf16|.bf16x2)", "T, T, T"},
    {"min max", ".f64", "T, T, T"},
    {"copysign", "(.f32|.f64)", "T, T, T"},
    {"testp", "(.finite|.infinite|.number|.notanumber|.normal|.subnormal)(.f32|.f64)", "pred, T"},
    // Comparison and selection
    {"setp", "(.eq|.ne){logic}(bits)", "pred|pred, T, T, pred?"},
    {"setp", "(cmp){logic}(signed)", "pred|pred, T, T, pred?"},
    {"setp", "(ucmp){logic}(unsigned)", "pred|pred, T, T, pred?"},
    {"setp", "(fcmp){logic}{.ftz}(.f16|.f16x2|.f32)", "pred|pred, T, T, pred?"},
    {"setp", "(fcmp){logic}(.bf16|.bf16x2|.f64)", "pred|pred, T, T, pred?"},
    {"set", "(ucmp|fcmp){logic}{.ftz}(.s16|.u16|int32|.f16|.f16x2|.bf16|.bf16x2|.f32)"
            "(bits|int|.f16|.f16x2|.bf16|.bf16x2|.f32|.f64)", "T, U, U, pred?"},
    {"selp", "(bits|int|.f32|.f64)", "T, T, T, pred"},
    {"slct", "{.ftz}(bits|int|.f32|.f64)(.s32|.f32)", "T, T, T, U"},
    // Conversion
    {"cvt", "{.sat}(anyint)(anyint)", "T, U"},
    {"cvt", "(rnd){.ftz}{.sat}(.f16|.bf16|.f32|.f64)(anyint)", "T, U"},
    {"cvt", "(irnd){.ftz}{.sat}(anyint)(.f16|.bf16|.f32|.f64)", "T, U"},
    {"cvt", "{irnd}{.ftz}{.sat}.f32.f32", "T, U"},
    {"cvt", "{irnd}{.sat}.f64.f64", "T, U"},
    {"cvt", "{irnd|rnd}{.sat}(.f16|.bf16)(.f16|.bf16)", "T, U"},
    {"cvt", "{.ftz}{.sat}(.f32|.f64)(.f16|.f32)", "T, U"},
    {"cvt", "{rnd}{.ftz}{.sat}(.f32|.f64).bf16", "T, U"},
    {"cvt", "(rnd){.ftz}{.sat}{.relu}{.satfinite}(.f16|.bf16).f32", "T, U"},
    {"cvt", "(rnd){.ftz}{.sat}(.f16|.bf16|.f32).f64", "T, U"},
    {"cvt", "(.rn|.rz){.relu}{.satfinite}(.f16x2|.bf16x2).f32", "T, U, U"},
    {"cvt", "(.rna|.rn|.rz){.relu}{.satfinite}.tf32.f32", "T, U"},
    // Moves and addresses
    {"mov", "{vec}(.pred|bits|.b128|int|.f32|.f64)", "{T}, {T}"},
    {"cvta", "{.to}(.global|shared|.shared::cluster|.local|.const|param)(.u32|.u64)", "T, any"},
    {"isspacep", "(.global|shared|.shared::cluster|.local|.const|param)", "pred, any"},
    {"mapa", "{.shared::cluster}(.u32|.u64)", "T, any, u32"},
    {"getctarank", "{.shared::cluster}(.u32|.u64)", "u32, any"},
    {"alloca", "(.u32|.u64)", "T, T, constant?"},
    {"stacksave stackrestore", "(.u32|.u64)", "T"},
    // Memory
    {"ld", "{.weak|.volatile}{.global|shared|.shared::cluster|.local|.const|param}"
           "{.ca|.cg|.cs|.lu|.cv}<hints>{vec|.v8}(data)", "{T}, [a], b64?"},
    {"ld", ".global.nc{.ca|.cg|.cs}<hints>{vec|.v8}(data)", "{T}, [a], b64?"},
    {"ld", "{.mmio}(.relaxed|.acquire)(scope|.cluster){.global|shared|.shared::cluster}<hints>"
           "{vec|.v8}(data)", "{T}, [a], b64?"},
    {"ldu", "{.global}{vec}(data)", "{T}, [a]"},
    {"st", "{.weak|.volatile}{.global|shared|.shared::cluster|.local|param}{.wb|.cg|.cs|.wt}<hints>"
           "{vec|.v8}(data)", "[a], {T}, b64?"},
    {"st", "{.mmio}(.relaxed|.release)(scope|.cluster){.global|shared|.shared::cluster}<hints>"
           "{vec|.v8}(data)", "[a], {T}, b64?"},
    {"atom", "<atomic>.cas(bits|.b128)", "T, [a], T, T"},
    {"atom", "<atomic>.exch.b128", "T, [a], T, b64?"},
    {"atom", "<atomic>(logic|.exch)(.b32|.b64)", "T, [a], T, b64?"},
    {"atom", "<atomic>.add(int32|.u64|.f64)", "T, [a], T, b64?"},
    {"atom", "<atomic>.add{vec}.f32", "{T}, [a], {T}, b64?"},
    {"atom", "<atomic>(.inc|.dec).u32", "T, [a], T, b64?"},
    {"atom", "<atomic>(.min|.max)(int32or64)", "T, [a], T, b64?"},
    {"atom", "<atomic>.add.noftz(.f16|.f16x2|.bf16|.bf16x2)", "T, [a], T, b64?"},
    {"atom", "<atomic>(.add|.min|.max).noftz(vec|.v8)(.f16|.f16x2|.bf16|.bf16x2)",
     "{T}, [a], {T}, b64?"},
    {"red", "<atomic>(logic)(.b32|.b64)", "[a], T, b64?"},
    {"red", "<atomic>.add(int32|.u64|.f64)", "[a], T, b64?"},
    {"red", "<atomic>.add{vec}.f32", "[a], {T}, b64?"},
    {"red", "<atomic>(.inc|.dec).u32", "[a], T, b64?"},
    {"red", "<atomic>(.min|.max)(int32or64)", "[a], T, b64?"},
    {"red", "<atomic>.add.noftz(.f16|.f16x2|.bf16|.bf16x2)", "[a], T, b64?"},
    {"red", "<atomic>(.add|.min|.max).noftz(vec|.v8)(.f16|.f16x2|.bf16|.bf16x2)", "[a], {T}, b64?"},
    {"membar", "(.cta|.gl|.sys)", ""},
    {"fence", "{.sc|.acq_rel|.acquire|.release}(scope|.cluster)", ""},
    {"applypriority", "{.global}.L2::evict_normal", "[a], constant"},
    {"discard", "{.global}.L2", "[a], constant"},
    {"cp", ".async(.ca|.cg)(shared).global<hints>", "[a], [a], constant, any?, b64?"},
    {"cp", ".async(.commit_group|.wait_all)", ""},
    {"cp", ".async.wait_group", "constant"},
    {"cp", ".async.mbarrier.arrive{.noinc}{shared}.b64", "[a]"},
    // Barriers and warps
    {"bar barrier", "{.cta}.sync{.aligned}", "u32, u32?"},
    {"bar barrier", "{.cta}.arrive{.aligned}", "u32, u32"},
    {"bar barrier", "{.cta}.red.popc{.aligned}.u32", "T, u32, u32?, pred"},
    {"bar barrier", "{.cta}.red(.and|.or){.aligned}.pred", "T, u32, u32?, pred"},
    {"bar", ".warp.sync", "b32"},
    {"barrier", ".cluster(.arrive|.wait){.release|.relaxed|.acquire}{.aligned}", ""},
    {"activemask", ".b32", "T"},
    {"shfl", ".sync(.up|.down|.bfly|.idx).b32", "T|pred, T, T, T, b32"},
    {"shfl", "(.up|.down|.bfly|.idx).b32", "T|pred, T, T, T"},
    {"vote", ".sync(.all|.any|.uni).pred", "T, pred, b32"},
    {"vote", "(.all|.any|.uni).pred", "T, pred"},
    {"vote", ".sync.ballot.b32", "T, pred, b32"},
    {"vote", ".ballot.b32", "T, pred"},
    {"match", "(.any|.all).sync(.b32|.b64)", "any, T, b32"},
    {"redux", ".sync(.add|.min|.max)(int32)", "T, T, b32"},
    {"redux", ".sync(logic).b32", "T, T, b32"},
    {"redux", ".sync(.min|.max){.abs}{.NaN}.f32", "T, T, b32"},
    {"elect", ".sync", "b32|pred, b32"},
    // Matrices
    {"ldmatrix", ".sync{.aligned}.m8n8(.x1|.x2|.x4){.trans}{shared}.b16", "{r}, [a]"},
    {"stmatrix", ".sync{.aligned}.m8n8(.x1|.x2|.x4){.trans}{shared}.b16", "[a], {r}"},
    {"movmatrix", ".sync{.aligned}.m8n8.trans.b16", "b32, b32"},
    // Control
    {"bra", "{.uni}", "label"},
    {"brx", ".idx{.uni}", "u32, any"},
    {"ret", "{.uni}", ""},
    {"exit trap brkpt", "", ""},
    {"nanosleep", ".u32", "T"},
    {"pmevent", "{.mask}", "constant"},
    {"griddepcontrol", "(.launch_dependents|.wait)", ""},
    {"setmaxnreg", "(.inc|.dec).sync.aligned.u32", "constant"},
});

/// Runs of groups that many forms share.
constexpr auto kSharedGroups = std::to_array<Abbreviation>({
    {"<hints>", "{evict}{.L2::evict_normal|.L2::evict_first|.L2::evict_last}{.L2::cache_hint}"
                "{prefetch}"},
    {"<atomic>", "{.relaxed|.acquire|.release|.acq_rel}{scope|.cluster}"
                 "{.global|shared|.shared::cluster}{.L2::cache_hint}"},
});

/// Besides its own, each may have any type that Type has.
constexpr auto kLooseForms = std::to_array<LooseForm>({
    {"call", "uni"},
    {"cvt.e* cvt.ue8m0x2 cvt.rs cvt.pack",
     "rn rz rp rm rs relu sat satfinite pack u2 s2 u4 s4 e2m* e3m* e4m* e5m* ue8m0x2"},
    {"vadd* vsub* vabsdiff* vmin* vmax* vavrg* vshl vshr vmad vset*",
     "sat add min max clamp wrap po shr7 shr15 eq ne lt le gt ge"},
    {"mma wmma ldmatrix.m16n16 ldmatrix.m8n16 stmatrix.m16n8",
     "sync aligned load store mma a b c d row col m8n* m16n* m32n* sp sp::ordered_metadata global "
     "shared shared::cta satfinite rn rz rm rp and xor popc b1 s4 u4 e2m* e3m2 e4m3 e5m2 ue* "
     "kind::* block_scale scale_vec::* x1 x2 x4 trans b8x16 b6x16_p32 b4x16_p64"},
    {"mbarrier",
     "init inval arrive arrive_drop expect_tx complete_tx noComplete test_wait try_wait parity "
     "pending_count relaxed acquire release cta cluster shared shared::cta shared::cluster"},
    {"prefetch prefetchu createpolicy",
     "global local const param shared L1 L2 L2::* tensormap fractional range cvt"},
    {"tex tld4 txq suld sust sured suq istypep cp.async.bulk cp.reduce st.async st.bulk red.async "
     "fence.proxy fence.mbarrier_init fence.sync_restrict::* membar.proxy multimem tensormap wgmma "
     "tcgen05 clusterlaunchcontrol", "*"},
});
// clang-format on

const std::vector<Syntax>& exact_forms_of(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, std::vector<Syntax>> forms;
    for (const auto& [names, written, operands] : kExactForms) {
      std::string modifiers(written);
      for (const auto& [mark, groups] : kSharedGroups) {
        const std::size_t at = modifiers.find(mark);
        if (at != std::string::npos) modifiers.replace(at, mark.size(), groups);
      }
      for (const std::string_view each : split(names, ' ')) {
        forms[each].emplace_back("", std::string(each) + modifiers, operands, false);
      }
    }
    return forms;
  }();
  static const std::vector<Syntax> none;
  const auto found = by_name.find(name);
  return found == by_name.end() ? none : found->second;
}

Spelling unknown_modifier(std::string_view name, std::string_view modifier) {
  return {.mistake = fmt::format("{} has no modifier or type .{}", name, modifier)};
}

}  // namespace

Spelling look_up(std::string_view opcode) {
  std::string_view rest = opcode;
  const std::string_view name = take_part(rest);
  std::vector<std::string_view> modifiers;
  while (!rest.empty()) modifiers.push_back(take_part(rest));

  for (const auto& [forms, known] : kLooseForms) {
    if (!has_any_form(opcode, forms)) continue;
    for (const std::string_view modifier : modifiers) {
      if (!type_named(modifier) && !has_any_form(modifier, known)) {
        return unknown_modifier(name, modifier);
      }
    }
    return {};
  }
  const std::vector<Syntax>& candidates = exact_forms_of(name);
  if (candidates.empty()) return {.mistake = "PTX has no such instruction"};
  for (const Syntax& syntax : candidates) {
    if (syntax.matches(modifiers)) return {.syntax = &syntax, .types = types_among(modifiers)};
  }
  for (const std::string_view modifier : modifiers) {
    const auto has_it = [&](const Syntax& syntax) { return syntax.knows(modifier); };
    if (std::ranges::none_of(candidates, has_it)) return unknown_modifier(name, modifier);
  }
  return {.mistake = "a modifier or type is missing, or these do not go together"};
}

}  // namespace anywarp::ptx
