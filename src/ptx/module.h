// The syntax tree of a PTX module, with every name resolved.
//
// A few fields hold facts that PTX has no syntax for. The parser leaves them at their defaults, and
// producers/load.h fills them in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/types.h"

namespace anywarp::ptx {

enum class Linkage : std::uint8_t { kInternal, kExtern, kVisible, kWeak, kCommon };

/// An entry of Module::variables or Module::functions.
struct Symbol {
  bool is_function = false;
  std::uint32_t index = 0;
};

/// Part of an initial value that holds bytes of an address.
struct Relocation {
  std::size_t offset = 0;
  std::uint8_t size = 8;
  std::uint8_t first_byte = 0;  ///< of the address
  Symbol target;
  std::int64_t addend = 0;
};

struct Variable {
  /// Some code treats a warp as one thread, whose lanes all do the same outside SIMD loops. It
  /// keeps these arrays in shared memory, with an element for each warp.
  enum class Role : std::uint8_t {
    kData,
    kWarpModes,   ///< a word that is 0 outside SIMD loops
    kWarpStacks,  ///< a stack pointer; all lead into one device allocation
  };

  std::string_view name;
  Space space = Space::kGlobal;
  Type type = Type::kB8;
  Linkage linkage = Linkage::kInternal;
  std::uint8_t vector_size = 1;
  bool is_array = false;
  bool is_managed = false;
  Role role = Role::kData;
  std::uint32_t range = 0;  ///< N of `%r<N>`, or 0
  std::uint32_t line = 0;
  std::size_t alignment = 1;
  std::size_t size = 0;                  ///< in bytes; 0 for an array of unknown size
  std::vector<std::byte> initial_bytes;  ///< the bytes after these are zero
  std::vector<Relocation> relocations;

  [[nodiscard]] bool is_dynamic_shared() const {
    return space == Space::kShared && linkage == Linkage::kExtern && size == 0;
  }
};

struct Operand {
  enum class Kind : std::uint8_t {
    kRegister,   ///< Function::variables[index], number `count` of its range
    kLocal,      ///< the .param or .local Function::variables[index], plus `value`
    kVariable,   ///< Module::variables[index], plus `value`
    kFunction,   ///< Module::functions[index]
    kLabel,      ///< Function::labels[index]
    kPrototype,  ///< the label of a .callprototype or .calltargets
    kTargets,    ///< Function::branch_targets[index]
    kName,       ///< Function::names[index]: a special register, or undeclared
    kInteger,    ///< `value`
    kFloat32,    ///< `value` holds the bits
    kFloat64,
    kSink,  ///< _
    // These have `count` parts, which start at Function::operands[index].
    kAddress,    ///< [a + value], or a texture's [a, b]
    kVector,     ///< {a, b}
    kList,       ///< (a, b)
    kPair,       ///< a|b
    kSelection,  ///< a.b10, whose suffix is Function::names[value]
  };
  static constexpr std::uint8_t kWhole = 0xff;

  Kind kind = Kind::kSink;
  bool negated = false;             ///< !p
  std::uint8_t component = kWhole;  ///< .x to .w of a vector register
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  std::int64_t value = 0;
};

/// A `.loc`.
struct Location {
  static constexpr std::uint32_t kNone = 0xffffffff;

  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t inlined_at = kNone;  ///< an earlier entry of Function::locations
  std::string_view function_label;   ///< a key of Module::debug_strings, if inlined
};

struct Instruction {
  static constexpr std::uint32_t kUnguarded = 0xffffffff;

  std::string_view opcode;           ///< with its modifiers
  std::uint32_t guard = kUnguarded;  ///< in Function::operands
  std::uint32_t first_operand = 0;
  std::uint32_t operand_count = 0;
  std::uint32_t line = 0;
  std::uint32_t location = Location::kNone;
  /// It may read shared memory that has no value yet, and the code then drops what it finds.
  bool reads_ahead = false;
};

struct Function {
  using Shape = std::array<std::uint32_t, 3>;

  std::string_view name;
  Linkage linkage = Linkage::kInternal;
  bool is_kernel = false;
  bool is_defined = false;
  bool address_taken = false;  ///< anywhere in the module
  bool calls_indirectly = false;
  /// Its address is used only within a launch that can reach the code which takes it.
  bool has_private_address = false;
  /// It is part of a language's runtime, which builds its own locks and barriers from plain
  /// accesses.
  bool is_trusted = false;
  std::uint32_t line = 0;
  std::optional<Shape> max_shape;       ///< .maxntid
  std::optional<Shape> required_shape;  ///< .reqntid
  bool limits_registers = false;        ///< .maxnreg
  bool has_rolled_loop = false;         ///< .pragma "nounroll" in its body

  std::uint32_t result_count = 0;
  std::uint32_t parameter_count = 0;
  /// Results, parameters, then the .reg, .param and .local variables of all its scopes.
  std::vector<Variable> variables;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<std::uint32_t> labels;    ///< the instruction that each stands before, ascending
  std::vector<Operand> branch_targets;  ///< each a kList of labels
  std::vector<std::string_view> names;
  std::vector<Location> locations;
  std::vector<Symbol> references;  ///< what its instructions name; may repeat

  [[nodiscard]] std::span<const Variable> results() const {
    return std::span(variables).first(result_count);
  }
  [[nodiscard]] std::span<const Variable> parameters() const {
    return std::span(variables).subspan(result_count, parameter_count);
  }
  [[nodiscard]] std::span<const Operand> operands_of(const Instruction& instruction) const {
    return std::span(operands).subspan(instruction.first_operand, instruction.operand_count);
  }
  [[nodiscard]] std::span<const Operand> parts_of(const Operand& operand) const {
    return std::span(operands).subspan(operand.index, operand.count);
  }
};

struct Module {
  std::string name;
  std::shared_ptr<const std::string> text;  ///< every string_view here points into it
  std::vector<std::shared_ptr<const std::string>> made_names;  ///< or into one of these
  unsigned version = 0;                                        ///< 85 for `.version 8.5`
  unsigned architecture = 0;                                   ///< 80 for `.target sm_80`
  std::string_view architecture_suffix;                        ///< "a" for `.target sm_90a`

  /// All .global, .const and .shared variables, also those declared inside functions.
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::unordered_map<std::string_view, Symbol> symbols;  ///< the names at module scope
  std::map<std::uint32_t, std::string> files;            ///< by `.file` number
  std::map<std::string_view, std::string> debug_strings;

  /// Unused bytes before each .shared, .const and .global variable, so that a checker can tell
  /// which one an access is meant for.
  std::size_t variable_gap = 0;

  /// These give null if the module does not define the name.
  [[nodiscard]] const Function* find_kernel(std::string_view kernel) const;
  [[nodiscard]] const Variable* find_variable(std::string_view variable) const;

  [[nodiscard]] std::uint32_t index_of(const Function& function) const {
    return static_cast<std::uint32_t>(&function - functions.data());
  }
  [[nodiscard]] std::uint32_t index_of(const Variable& variable) const {
    return static_cast<std::uint32_t>(&variable - variables.data());
  }

  /// These throw an Error.
  [[noreturn]] void fail(std::uint32_t line, std::string_view message) const;
  [[noreturn]] void fail(const Function& function, const Instruction& instruction,
                         std::string_view message) const;
};

}  // namespace anywarp::ptx
