// The checks run from coarse to fine: names, the number of operands, the kind and size of each, and
// then the values of constants. The usual mistake is a wrong constraint in inline PTX, such as "r"
// for an operand of 64 bits.
#include "ptx/operand_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "ptx/opcodes.h"
#include "ptx/targets.h"

namespace anywarp::ptx {
namespace {

/// The values that an operand may have if it is a constant.
struct ConstantRule {
  std::string_view forms;
  std::size_t operand;
  std::int64_t least;
  std::int64_t most;
  std::int64_t step;
  std::string_view message;
};

constexpr std::string_view kBarrierNumber = "a barrier's number is from 0 to 15";
constexpr std::string_view kBarrierThreads = "a barrier's number of threads is a multiple of 32";
constexpr std::int64_t kAnyCount = 0xffffffff;

constexpr auto kConstantRules = std::to_array<ConstantRule>({
    {"bar.sync bar.arrive barrier.sync barrier.arrive", 0, 0, 15, 1, kBarrierNumber},
    {"bar.sync barrier.sync", 1, 0, kAnyCount, 32, kBarrierThreads},
    {"bar.arrive barrier.arrive", 1, 32, kAnyCount, 32, kBarrierThreads},
    {"bar.red barrier.red", 1, 0, 15, 1, kBarrierNumber},
    {"cp.async.cg", 2, 16, 16, 1, "the size of this copy is 16"},
    {"cp.async.ca", 2, 4, 16, 4, "the size of this copy is 4, 8 or 16"},
    {"bfe", 2, 0, 255, 1, "a bit's position is from 0 to 255"},
    {"bfe", 3, 0, 255, 1, "a field's length is from 0 to 255"},
    {"bfi", 3, 0, 255, 1, "a bit's position is from 0 to 255"},
    {"bfi", 4, 0, 255, 1, "a field's length is from 0 to 255"},
    {"mbarrier.parity", 2, 0, 1, 1, "a parity is 0 or 1"},
    {"applypriority discard", 1, 128, 128, 1, "the size is 128"},
    {"setmaxnreg", 0, 24, 256, 8, "a number of registers is a multiple of 8 from 24 to 256"},
});

class OperandCheck {
  using Kind = Operand::Kind;

 public:
  OperandCheck(const Function& function, const Instruction& instruction, const Spelling& spelling)
      : function_(function),
        instruction_(instruction),
        spelling_(spelling),
        operands_(function.operands_of(instruction)) {}

  std::string run() && {
    if (instruction_.guard != Instruction::kUnguarded) {
      const Operand& guard = function_.operands[instruction_.guard];
      check_names(guard);
      if (guard.kind != Kind::kName) check_scalar(guard, Type::kPred, true);
    }
    for (const Operand& operand : operands_) check_names(operand);
    if (spelling_.syntax != nullptr) check_against(spelling_.syntax->operands);
    if (mistake_.empty()) check_constants();
    if (is("mma")) check_fragments();
    return std::move(mistake_);
  }

 private:
  [[nodiscard]] bool is(std::string_view forms) const {
    return has_any_form(instruction_.opcode, forms);
  }

  /// Only the first mistake is kept.
  void refuse(std::string message) {
    if (mistake_.empty()) mistake_ = std::move(message);
  }
  void refuse_operand(std::string_view message) {
    refuse(position_ == 0 ? fmt::format("the guard {}", message)
                          : fmt::format("operand {} {}", position_, message));
  }

  void check_names(const Operand& operand) {
    if (operand.kind >= Kind::kAddress) {
      for (const Operand& part : function_.parts_of(operand)) check_names(part);
    } else if (operand.kind == Kind::kName) {
      const std::string_view name = function_.names[operand.index];
      if (!is_special_register(name)) refuse(fmt::format("'{}' is not declared", name));
    }
  }

  void check_against(const std::vector<std::string>& entries) {
    const auto is_optional = [](const std::string& entry) { return entry.ends_with('?'); };
    std::size_t least = entries.size() - std::ranges::count_if(entries, is_optional);
    std::size_t most = entries.size();
    // Some modifiers decide whether the last operand is there.
    if (is("ld st atom red set setp") && least < most) {
      least = most = is("*.L2::cache_hint set*.and set*.or set*.xor") ? most : least;
    }
    if (operands_.size() < least || operands_.size() > most) {
      refuse(fmt::format("expected {} operands, found {}",
                         std::clamp(operands_.size(), least, most), operands_.size()));
      return;
    }
    std::size_t optional_ones =
        operands_.size() + std::ranges::count_if(entries, is_optional) - entries.size();
    for (const std::string& entry : entries) {
      if (is_optional(entry) && optional_ones == 0) continue;
      if (is_optional(entry)) --optional_ones;
      check_entry(operands_[position_++], entry);
    }
  }

  void check_entry(const Operand& operand, std::string_view entry) {
    // Only an instruction that gives a result starts with one of these.
    const bool is_result =
        position_ == 1 && !is("bar.sync bar.arrive barrier.sync barrier.arrive brx nanosleep");
    if (entry == "[a]") {
      check_address(operand);
    } else if (entry.starts_with("constant")) {
      if (operand.kind != Kind::kInteger) refuse_operand("must be an integer constant");
    } else if (entry == "label") {
      if (operand.kind != Kind::kLabel) refuse_operand("must be a label");
    } else if (entry == "{r}") {
      check_vector(operand, Type::kB32, is("*.x4") ? 4 : 1 + is("*.x2"), is_result);
    } else if (entry == "{T}") {
      check_elements(operand, is_result);
    } else if (const std::optional<Type> type = operand_type(entry, spelling_.types)) {
      if (operand.kind == Kind::kPair && entry.find('|') != std::string_view::npos) {
        check_scalar(function_.parts_of(operand)[0], *type, true);
        check_scalar(function_.parts_of(operand)[1], Type::kPred, true);
      } else {
        check_scalar(operand, *type, is_result);
      }
    }
  }

  void check_address(const Operand& operand) {
    if (operand.kind != Kind::kAddress) {
      // An element of an array may be written without brackets around it.
      if (operand.kind != Kind::kVariable && operand.kind != Kind::kLocal) {
        refuse_operand("must be an address in brackets");
      }
      return;
    }
    const Operand& base = function_.parts_of(operand).front();
    if (base.kind == Kind::kInteger && !is("*.local")) {
      refuse_operand("is a constant address, which only local memory can have");
    }
    if (base.kind != Kind::kRegister) return;
    const Type type = function_.variables[base.index].type;
    const bool may_be_short = is("*.shared* *.local *.const *.param*") || !is("ld ldu st atom red");
    if (is_float(type) || type == Type::kPred || (!may_be_short && bits_of(type) == 32)) {
      refuse_operand(
          fmt::format("has its address in a .{} register, where one of {} bits is needed",
                      name_of(type), may_be_short ? "32 or 64" : "64"));
    }
  }

  void check_elements(const Operand& operand, bool is_result) {
    const Type type = spelling_.types.front();
    std::size_t count = 1;
    for (const std::size_t size : {2, 4, 8}) {
      if (is(std::array{'*', '.', 'v', static_cast<char>('0' + size), '\0'}.data())) count = size;
    }
    if (count > 1 || !is("mov") || operand.kind != Kind::kVector || operand.count == 1) {
      check_vector(operand, type, count, is_result);
      return;
    }
    // This move packs or unpacks.
    if (!is_untyped(type))
      refuse_operand(fmt::format("has parts, which needs .b{}", bits_of(type)));
    for (const Operand& part : function_.parts_of(operand)) {
      if (part.kind != Kind::kRegister) continue;
      if (bits_of(function_.variables[part.index].type) * operand.count != bits_of(type)) {
        refuse_operand(fmt::format("has parts that do not add up to a .{}", name_of(type)));
      }
    }
  }

  void check_vector(const Operand& operand, Type type, std::size_t count, bool is_result) {
    std::size_t found = 1;
    if (operand.kind == Kind::kVector) {
      found = operand.count;
      for (const Operand& part : function_.parts_of(operand)) {
        if (part.kind == Kind::kRegister) check_register(part, type, true);
      }
    } else if (operand.kind == Kind::kRegister && operand.component == Operand::kWhole &&
               function_.variables[operand.index].vector_size > 1) {
      found = is("mov") ? count : function_.variables[operand.index].vector_size;
    } else if (operand.kind == Kind::kName && is("mov")) {
      check_special_register(function_.names[operand.index], type);
      found = count;
    } else if (operand.kind == Kind::kSink) {
      found = count;
    } else {
      check_scalar(operand, type, is_result);
    }
    if (found != count) refuse_operand(fmt::format("needs {} elements, and has {}", count, found));
  }

  void check_special_register(std::string_view name, Type type) {
    if (has_any_form(name, "%gridid %is_explicit_cluster")) return;
    const bool is_long = name.ends_with("64") || has_any_form(name, "%globaltimer %current*");
    const unsigned bits = is_long ? 64 : 32;
    // The first GPUs had indices of 16 bits.
    const bool is_old = bits_of(type) == 16 && has_any_form(name, "%tid %ntid %ctaid %nctaid");
    if (bits_of(type) != bits && !is_old)
      refuse_operand(fmt::format("is {}, which has {} bits", name, bits));
  }

  void check_scalar(const Operand& operand, Type type, bool needs_register) {
    if (operand.kind == Kind::kRegister) {
      check_register(operand, type, false);
    } else if (operand.kind == Kind::kAddress) {
      refuse_operand("cannot be an address in brackets");
    } else if (operand.kind == Kind::kSink || operand.kind >= Kind::kVector) {
      return;
    } else if (needs_register && !is("bar.warp")) {
      refuse_operand("must be a register");
    } else if (operand.kind == Kind::kName) {
      if (!is("mov cvt")) refuse_operand("is a special register, which only mov and cvt can read");
    } else if (operand.kind == Kind::kInteger) {
      const bool is_mixed = spelling_.types.size() > 1 && is("add sub fma");
      if (is_float(type) && !is_mixed)
        refuse_operand("is an integer, where a floating-point value is needed");
    } else if (operand.kind == Kind::kFloat32 || operand.kind == Kind::kFloat64) {
      if (!is_float(type) && !is_untyped(type)) refuse_operand("must be an integer");
    } else if (operand.kind == Kind::kVariable && operand.value == 0 && !is("mov")) {
      refuse_operand("is a variable, whose address only mov and cvta can take");
    }
  }

  /// The elements of a vector need only have the right size.
  void check_register(const Operand& operand, Type type, bool is_element) {
    const Type held = function_.variables[operand.index].type;
    const bool may_be_wider = is("ld ldu st cvt") && type != Type::kPred;
    const bool fits =
        bits_of(held) == bits_of(type) || (may_be_wider && bits_of(held) > bits_of(type));
    const auto is_whole = [](Type each) { return each >= Type::kU8 && each <= Type::kS64; };
    const auto is_real = [](Type each) { return each == Type::kF32 || each == Type::kF64; };
    const bool mixes_kinds = (is_real(type) && is_whole(held)) || (is_whole(type) && is_real(held));
    if (fits && (is_element || !mixes_kinds)) return;
    refuse_operand(
        fmt::format("is a .{} register, where a .{} is needed", name_of(held), name_of(type)));
  }

  void check_constants() {
    for (const auto& [forms, index, least, most, step, message] : kConstantRules) {
      if (index >= operands_.size() || operands_[index].kind != Kind::kInteger) continue;
      const auto value = static_cast<std::uint32_t>(operands_[index].value);
      const bool is_odd_size = value == 12 && is("cp.async.ca");
      if (value >= least && value <= most && value % step == 0 && !is_odd_size) continue;
      if (is(forms) && !is("bar.warp"))
        refuse(fmt::format("{}, not {}", message, operands_[index].value));
    }
  }

  /// A warp's 32 threads hold each matrix between them, so its shape and type say how many
  /// registers each thread has.
  void check_fragments() {
    if (operands_.size() < 4)
      refuse(fmt::format("expected 4 operands, found {}", operands_.size()));
    std::vector<Type> types;
    std::size_t depth = 0;
    for (std::string_view rest = instruction_.opcode; !rest.empty();) {
      const std::string_view part = take_part(rest);
      constexpr std::string_view kShape = "m16n8k";
      if (part.starts_with(kShape)) std::from_chars(&part[0] + kShape.size(), part.end(), depth);
      if (const std::optional<Type> type = type_named(part)) types.push_back(*type);
    }
    if (!mistake_.empty() || depth == 0 || types.size() != 4 || is("mma.sp*")) return;
    const std::array<std::size_t, 4> elements = {16 * 8, 16 * depth, depth * 8, 16 * 8};
    for (position_ = 1; position_ <= elements.size(); ++position_) {
      const unsigned bits = bits_of(types[position_ - 1]);
      const unsigned register_bits = std::max(bits, 32U);
      check_vector(operands_[position_ - 1], register_bits == 32 ? Type::kB32 : Type::kB64,
                   elements[position_ - 1] / 32 * bits / register_bits, position_ == 1);
    }
  }

  const Function& function_;
  const Instruction& instruction_;
  const Spelling& spelling_;
  std::span<const Operand> operands_;
  std::size_t position_ = 0;  ///< of the operand in hand, from 1; 0 for the guard
  std::string mistake_;
};

}  // namespace

std::string mistake_in_operands(const Function& function, const Instruction& instruction,
                                const Spelling& spelling) {
  return OperandCheck(function, instruction, spelling).run();
}

}  // namespace anywarp::ptx
