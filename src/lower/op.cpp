// Reads and writes an instruction's operands, and refuses those of the wrong kind or size.
#include "lower/op.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>

#include <algorithm>
#include <utility>

#include "abi/thread_ir.h"
#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "ptx/layout.h"
#include "support/internal_error.h"

namespace anywarp::lower {
namespace {

using ptx::Operand;
using ptx::Type;
using Kind = Operand::Kind;

bool is_native_float(Type type) { return type == Type::kF32 || type == Type::kF64; }
bool is_integer(Type type) { return type >= Type::kU8 && type <= Type::kS64; }

Value as_type(Value value, Type type) {
  return is_native_float(type) ? value.as_float() : value.as_integer(ptx::is_signed(type));
}

/// For each lane.
unsigned float_operations(const Op& op, const Opcode& opcode) {
  constexpr std::array kArithmetic{"add",   "sub", "mul", "div", "rcp", "sqrt",
                                   "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"};
  if (opcode.types.empty() || !ptx::is_float(opcode.types.front())) return 0;
  const unsigned values =
      opcode.types.front() == Type::kF16x2 || opcode.types.front() == Type::kBf16x2 ? 2 : 1;
  if (op.name() == "fma" || op.name() == "mad") return 2 * values;
  return std::ranges::count(kArithmetic, op.name()) * values;
}

}  // namespace

Op::Op(Frame& frame, const ptx::Instruction& instruction, const Opcode& opcode)
    : frame_(frame),
      instruction_(instruction),
      opcode_(opcode),
      operands_(frame.source().operands_of(instruction)) {
  expect_operands(
      std::clamp(operands_.size(), opcode.required_operands, opcode.operand_types.size()));
}

void Op::lower() {
  if (kernel().tool() == abi::Tool::kProfile) {
    kernel().mark(abi::Tool::kProfile, abi::kInstruction,
                  {frame_.builder().getInt32(float_operations(*this, opcode_)),
                   frame_.builder().getInt1(name() == "bra")});
  }
  if (instruction_.guard != ptx::Instruction::kUnguarded) {
    guard_ = read(frame_.source().operands[instruction_.guard], Type::kPred);
  }
  // A guarded bra is itself the branch.
  if (!guard_ || opcode_.form->syntax.is_pure || name() == "bra") {
    lower_unguarded();
    return;
  }
  llvm::BasicBlock* guarded = frame_.new_block();
  llvm::BasicBlock* after = frame_.new_block();
  frame_.builder().CreateCondBr(guard_->ir(), guarded, after);
  guard_.reset();
  frame_.builder().SetInsertPoint(guarded);
  lower_unguarded();
  frame_.continue_in(after);
}

void Op::lower_unguarded() {
  llvm::BasicBlock& block = *frame_.builder().GetInsertBlock();
  const llvm::Instruction* before = block.empty() ? nullptr : &block.back();
  opcode_.form->lower(*this);
  if (!instruction_.reads_ahead || kernel().tool() != abi::Tool::kCheck) return;
  // A load or an atomic is lowered without a branch, so its accesses are all in this block.
  for (llvm::Instruction& made : llvm::reverse(block)) {
    if (&made == before) break;
    if (made.mayReadFromMemory())
      made.setMetadata(abi::kReadsAhead, llvm::MDNode::get(block.getContext(), {}));
  }
}

std::optional<Value> Op::take_guard() { return std::exchange(guard_, std::nullopt); }

KernelModule& Op::kernel() const { return frame_.kernel(); }

void Op::fail(std::string_view message) const {
  kernel().source().fail(frame_.source(), instruction_, message);
}

void Op::expect_operands(std::size_t count) const {
  if (operands_.size() != count) {
    fail(fmt::format("expected {} operands, found {}", count, operands_.size()));
  }
}

bool Op::has(std::string_view modifier) const {
  return std::ranges::find(opcode_.modifiers, modifier) != opcode_.modifiers.end();
}

std::size_t Op::which(std::initializer_list<std::string_view> modifiers) const {
  return std::ranges::find_first_of(modifiers, opcode_.modifiers) - modifiers.begin();
}

ptx::Space Op::space() const {
  for (const std::string_view modifier : opcode_.modifiers) {
    if (const auto space = ptx::space_named(modifier.substr(0, modifier.find(':')))) return *space;
  }
  return ptx::Space::kGeneric;
}

Rounding Op::rounding() const {
  if (has("rz") || has("rzi")) return Rounding::kZero;
  if (has("rm") || has("rmi")) return Rounding::kDown;
  return has("rp") || has("rpi") ? Rounding::kUp : Rounding::kNearest;
}

unsigned Op::vector_size() const {
  if (has("v4")) return 4;
  return has("v2") ? 2 : 1;
}

Value Op::constant(unsigned bits, std::int64_t number) const {
  return Value(frame_.builder(), frame_.builder().getIntN(bits, 0)).like(number);
}

Type Op::type_of_operand(std::size_t index) const {
  const std::optional<Type> type = opcode_.operand_types[index];
  support::ensure(type && index < operands_.size(), "the form gives this operand a type");
  return *type;
}

Value Op::in(std::size_t index, Fit fit) {
  return read(operands_[index], type_of_operand(index), fit);
}

void Op::out(Value value, Fit fit) { write(operands_[0], type_of_operand(0), value, fit); }

void Op::out(Value first, Value second) {
  if (operands_[0].kind != Kind::kPair) {
    out(first);
    return;
  }
  const auto pair = frame_.source().parts_of(operands_[0]);
  write(pair[0], type_of_operand(0), first);
  write(pair[1], Type::kPred, second);
}

std::vector<Operand> Op::elements(const Operand& operand) const {
  if (operand.kind == Kind::kVector) {
    const auto parts = frame_.source().parts_of(operand);
    return {parts.begin(), parts.end()};
  }
  if (operand.kind != Kind::kRegister || operand.component != Operand::kWhole) return {operand};
  std::vector<Operand> result(frame_.source().variables[operand.index].vector_size, operand);
  if (result.size() > 1) {
    for (std::size_t i = 0; i < result.size(); ++i) result[i].component = i;
  }
  return result;
}

std::vector<Operand> Op::vector(std::size_t index) const {
  std::vector<Operand> result = elements(operands_[index]);
  if (result.size() != vector_size()) {
    fail(fmt::format("expected {} elements, found {}", vector_size(), result.size()));
  }
  return result;
}

Value Op::read(const Operand& operand, Type type, Fit fit) {
  if (operand.negated && (type != Type::kPred || operand.kind != Kind::kRegister)) {
    fail("only a predicate register can be negated");
  }
  switch (operand.kind) {
    case Kind::kRegister:
      return read_register(operand, type, fit);
    case Kind::kInteger:
    case Kind::kFloat32:
    case Kind::kFloat64:
      return read_number(operand, type);
    case Kind::kLocal:
    case Kind::kVariable:
    case Kind::kFunction:
      return read_address(operand, type);
    case Kind::kName: {
      const Value special = special_register(*this, frame_.source().names[operand.index]);
      if (type == Type::kPred || ptx::is_float(type)) fail("a special register is an integer");
      return as_type(special.resize(ptx::bits_of(type)) + operand.value, type);
    }
    default:
      fail("an operand must be a register or a constant");
  }
}

const ptx::Variable& Op::checked_register(const Operand& operand, Type type, Fit fit) const {
  const ptx::Variable& variable = frame_.source().variables[operand.index];
  const unsigned has_bits = ptx::bits_of(variable.type);
  const unsigned needs_bits = ptx::bits_of(type);
  const bool may_be_wider = fit == Fit::kWider && !ptx::is_float(variable.type);
  const bool mixes_kinds = (is_native_float(type) && is_integer(variable.type)) ||
                           (is_integer(type) && is_native_float(variable.type));
  if (mixes_kinds || has_bits < needs_bits || (has_bits > needs_bits && !may_be_wider)) {
    fail(fmt::format("{}{} is a .{} register, where a .{} is needed", variable.name,
                     variable.range != 0 ? std::to_string(operand.count) : "",
                     ptx::name_of(variable.type), ptx::name_of(type)));
  }
  if (variable.vector_size > 1 && operand.component == Operand::kWhole) {
    fail(fmt::format("{} is a vector, where one value is needed", variable.name));
  }
  return variable;
}

Value Op::read_register(const Operand& operand, Type type, Fit fit) {
  checked_register(operand, type, fit);
  Value value = frame_.read(operand);
  if (operand.value != 0) {
    if (value.is_float() || type == Type::kPred) fail("only an integer takes an offset");
    value = value + operand.value;
  }
  if (operand.negated) value = ~value;
  return as_type(value.resize(ptx::bits_of(type)), type);
}

Value Op::read_number(const Operand& operand, Type type) const {
  const unsigned bits = ptx::bits_of(type);
  if (operand.kind == Kind::kInteger) {
    if (type == Type::kPred) return constant(1, operand.value != 0 ? 1 : 0);
    if (is_native_float(type)) return constant(64, operand.value).as_signed().to_float(bits);
    if (!ptx::is_float(type)) return as_type(constant(bits, operand.value), type);
  } else if (is_native_float(type) || type == Type::kB32 || type == Type::kB64) {
    const Value real = constant(operand.kind == Kind::kFloat32 ? 32 : 64, operand.value).as_float();
    return as_type(real.resize(bits), type);
  }
  fail(fmt::format("this constant cannot be a .{}", ptx::name_of(type)));
}

Value Op::read_address(const Operand& operand, Type type) {
  const bool is_function = operand.kind == Kind::kFunction;
  const bool is_small = is_function || frame_.variable(operand).space == ptx::Space::kShared;
  const unsigned bits = ptx::bits_of(type);
  if (ptx::is_float(type) || (bits != 64 && !(is_small && bits == 32))) {
    fail(fmt::format("this address does not fit a .{}", ptx::name_of(type)));
  }
  const Value address =
      is_function ? constant(64, static_cast<std::int64_t>(ptx::function_address(operand.index)))
                  : frame_.address_of(*this, operand);
  return as_type((address + operand.value).resize(bits), type);
}

void Op::write(const Operand& operand, Type type, Value value, Fit fit) {
  support::ensure(value.bits() == ptx::bits_of(type), "a result has its operand's width");
  if (operand.kind == Kind::kSink) return;
  if (operand.kind == Kind::kName) {
    fail(fmt::format("'{}' is not a declared register", frame_.source().names[operand.index]));
  }
  if (operand.kind != Kind::kRegister || operand.negated || operand.value != 0) {
    fail("a result must go to a register");
  }
  const Type stored = checked_register(operand, type, fit).type;
  if (ptx::bits_of(stored) != value.bits()) {
    value = value.as_integer(ptx::is_signed(type)).resize(ptx::bits_of(stored));
  }
  value = as_type(value, stored);
  frame_.write(operand, guard_ ? select(*guard_, value, frame_.read(operand)) : value);
}

Value Op::carry() { return frame_.read_carry(); }

void Op::set_carry(Value carry) {
  frame_.write_carry(guard_ ? select(*guard_, carry, frame_.read_carry()) : carry);
}

}  // namespace anywarp::lower
