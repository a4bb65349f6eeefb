// NVIDIA's assembler refuses an instruction that is newer than the module's `.version` or
// `.target`, and Clang does not look into inline PTX when it writes those. For example,
// `ld.mmio.relaxed.sys` needs version 8.2. One walk over the tokens compares each distinct opcode
// with the table below, and with that of targets.cpp.
//
// The facts are from the "PTX ISA Notes" of each instruction in NVIDIA's manual.
#include "ptx/requirements.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_set>
#include <vector>

#include "ptx/error.h"
#include "ptx/lexer.h"
#include "ptx/opcodes.h"
#include "ptx/targets.h"
#include "ptx/types.h"

namespace anywarp::ptx {
namespace {

// clang-format off
struct Introduced {
  unsigned version;
  std::string_view form;
};

// An architecture's own first version is left out, since its target already asks for that.
constexpr auto kIntroduced = std::to_array<Introduced>({
    {81, "cvt.satfinite.f16*"}, {81, "cvt.satfinite.bf16*"}, {81, "cvt.satfinite.tf32"},
    {81, "cvt.e4m3x2"}, {81, "cvt.e5m2x2"}, {81, "fma.oob"}, {81, "multimem"},
    {81, "st.async"}, {81, "red.async"}, {81, "atom.v*"}, {81, "red.v*"},
    {81, "sured.min.u64"}, {81, "sured.min.s64"}, {81, "sured.max.u64"}, {81, "sured.max.s64"},
    {81, "sured.p.b64"}, {81, "%aggr_smem_size"},

    {82, "*.mmio"}, {82, "lop3.or"}, {82, "lop3.and"}, {82, "multimem.acc::f32"},
    {82, "wgmma.sp"},

    {83, "ld.b128"}, {83, "ldu.b128"}, {83, "st.b128"}, {83, "mov.b128"}, {83, "atom.b128"},
    {83, "*.param::*"}, {83, "tensormap"}, {83, "fence.tensormap::generic"},

    {84, "*.sys.b128"}, {84, "mma.e4m3"}, {84, "mma.e5m2"}, {84, "wgmma.s8.u8"},
    {84, "wgmma.u8.s8"},

    {85, "mma.sp::ordered_metadata"},

    {86, "cp.async.bulk.shared::cta.global"}, {86, "fence.acquire"}, {86, "fence.release"},
    {86, "fence.sync_restrict::*"}, {86, "mbarrier.relaxed"},
    {86, "cvt.rn.satfinite.tf32"}, {86, "cvt.rz.satfinite.tf32"},

    {87, "st.async.global"}, {87, "st.async.release"}, {87, "red.async.global"},
    {87, "red.async.release"}, {87, "cvt.rs"}, {87, "mma.f16.e4m3"}, {87, "mma.f16.e5m2"},
    {87, "mma.m16n8k16.e4m3"}, {87, "mma.m16n8k16.e5m2"}, {87, "tcgen05.kind::mxf4nvf4"},

    {88, "ld.v8"}, {88, "st.v8"}, {88, "ld.v4.b64"}, {88, "ld.v4.u64"}, {88, "ld.v4.s64"},
    {88, "ld.v4.f64"}, {88, "st.v4.b64"}, {88, "st.v4.u64"}, {88, "st.v4.s64"}, {88, "st.v4.f64"},
    {88, "tcgen05.ld.red"}, {88, "tcgen05.block16"}, {88, "tcgen05.block32"},
});
// clang-format on

constexpr unsigned kLargeParametersVersion = 81;
constexpr std::size_t kLargeParameterBytes = 4352;
constexpr unsigned kWideRegisterVersion = 83;
constexpr unsigned kThreeWayExtremeVersion = 88;

constexpr auto kPragmas = std::to_array<Introduced>(
    {{83, "\"used_bytes_mask"}, {90, "\"enable_smem_spilling"}, {90, "\"frequency"}});

class RequirementScan {
 public:
  explicit RequirementScan(const Module& module, Requirements& found)
      : lexer_(module), found_(found) {}

  void run() {
    while (!lexer_.at(Token::Kind::kEnd)) {
      const Token token = lexer_.next();
      if (token.kind == Token::Kind::kWord) {
        note_word(token.text);
        const bool is_extreme = token.text.starts_with("min.") || token.text.starts_with("max.");
        if (is_extreme && operand_count() > 3) need(kThreeWayExtremeVersion);
      } else if (token.kind == Token::Kind::kString) {
        for (const auto& [version, start] : kPragmas) {
          if (token.text.starts_with(start)) need(version);
        }
      } else if (token.text == ".b128") {
        need(kWideRegisterVersion);
      } else if (token.text == ".entry" && parameter_bytes() > kLargeParameterBytes) {
        need(kLargeParametersVersion);
      }
    }
  }

 private:
  void need(unsigned version) { found_.version = std::max(found_.version, version); }

  void note_word(std::string_view word) {
    // A word with neither is a name of the program's own, which may well be `discard`.
    if (word.find('.') == std::string_view::npos && !word.starts_with('%')) return;
    if (!seen_.insert(word).second) return;
    const auto has = [&](std::string_view form) { return has_form(word, form); };
    found_.needs_sm80 |= unmet_target(word, {.number = 75}).has_value();
    found_.has_bfloat16_fma |= has("fma.bf16*");
    for (const auto& [version, form] : kIntroduced) {
      if (has(form)) need(version);
    }
  }

  /// Of the instruction whose opcode was just read.
  [[nodiscard]] std::size_t operand_count() const {
    std::size_t count = 1;
    for (Lexer ahead = lexer_; !ahead.at(";") && !ahead.at(Token::Kind::kEnd);) {
      if (ahead.next().text == ",") ++count;
    }
    return count;
  }

  std::size_t next_number() {
    const std::string_view text = lexer_.next().text;
    std::size_t number = 0;
    std::from_chars(text.begin(), text.end(), number);
    return number;
  }

  /// Of the kernel whose name comes next.
  std::size_t parameter_bytes() {
    lexer_.next();
    std::size_t total = 0;
    if (!lexer_.accept("(")) return total;
    while (lexer_.accept(".param")) {
      std::size_t alignment = lexer_.accept(".align") ? next_number() : 0;
      std::size_t size = bytes_of(type_named(lexer_.next().text.substr(1)).value_or(Type::kB64));
      alignment = std::max(alignment, size);
      while (!lexer_.at(",") && !lexer_.at(")") && !lexer_.at(Token::Kind::kEnd)) {
        if (lexer_.next().text == "[") size *= next_number();
      }
      total = (total + alignment - 1) / alignment * alignment + size;
      lexer_.next();
    }
    return total;
  }

  Lexer lexer_;
  Requirements& found_;
  std::unordered_set<std::string_view> seen_;
};

}  // namespace

Requirements requirements_of(std::string_view text) {
  const Module module{.text = std::make_shared<const std::string>(text)};
  Requirements found;
  try {
    RequirementScan(module, found).run();
  } catch (const Error&) {
    // Whoever assembles the PTX reports the mistake, with its place.
    return found;
  }
  return found;
}

}  // namespace anywarp::ptx
