// Parses variable declarations and their initialisers.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "abi/block.h"
#include "ptx/constant.h"
#include "ptx/parser.h"
#include "ptx/reader.h"

namespace anywarp::ptx {
namespace {

constexpr std::uint32_t kMaxRegisterRange = 1U << 28;
constexpr std::size_t kMaxAlignment = std::size_t{1} << 20;

std::size_t parse_alignment(Lexer& lexer) {
  const std::size_t alignment = parse_count(lexer, kMaxAlignment);
  if (!std::has_single_bit(alignment)) lexer.fail("an alignment must be a power of two");
  return alignment;
}

/// `.ptr` describes what a parameter points to, which is only a hint.
void skip_pointer_attribute(Lexer& lexer) {
  if (lexer.at(Token::Kind::kDirective) && space_named(lexer.peek().text.substr(1))) lexer.next();
  if (lexer.accept(".align")) parse_alignment(lexer);
}

std::uint64_t element_bits(const Lexer& lexer, Type type, Constant value) {
  const bool from_float = !value.is_integer();
  if (type == Type::kF32 || (from_float && type == Type::kB32)) {
    if (value.kind == Constant::Kind::kFloat32) return value.bits;
    return std::bit_cast<std::uint32_t>(static_cast<float>(value.as_double()));
  }
  if (type == Type::kF64 || (from_float && type == Type::kB64)) {
    return std::bit_cast<std::uint64_t>(value.as_double());
  }
  if (from_float || is_float(type) || type == Type::kB128) {
    lexer.fail_unsupported(fmt::format("this value cannot initialise a .{}", name_of(type)));
  }
  return value.bits;
}

}  // namespace

Variable parse_variable_type(Reader& reader) {
  Lexer& lexer = reader.lexer;
  Variable variable;
  const auto space =
      lexer.at(Token::Kind::kDirective) ? space_named(lexer.peek().text.substr(1)) : std::nullopt;
  if (!space) lexer.fail_expected("a declaration");
  variable.space = *space;
  lexer.next();

  std::optional<Type> type;
  while (lexer.at(Token::Kind::kDirective)) {
    if (lexer.accept(".align")) {
      variable.alignment = parse_alignment(lexer);
    } else if (lexer.at(".v2") || lexer.at(".v4")) {
      variable.vector_size = lexer.next().text == ".v2" ? 2 : 4;
    } else if (lexer.accept(".ptr")) {
      skip_pointer_attribute(lexer);
    } else if (lexer.accept(".attribute")) {
      lexer.expect("(");
      if (!lexer.accept(".managed"))
        lexer.fail_unsupported("only the attribute .managed is supported");
      lexer.expect(")");
      variable.is_managed = true;
    } else if (!type && type_named(lexer.peek().text.substr(1))) {
      type = type_named(lexer.next().text.substr(1));
    } else {
      lexer.fail_expected(type ? "a name" : "a type");
    }
  }
  if (!type) lexer.fail_expected("a type");
  if (*type == Type::kPred && *space != Space::kRegister) lexer.fail("a .pred must be a .reg");
  variable.type = *type;
  variable.size = std::size_t{bytes_of(*type)} * variable.vector_size;
  variable.alignment = std::max(variable.alignment, variable.size);
  if (variable.alignment > abi::kArenaAlignment) {
    lexer.fail_unsupported(
        fmt::format("an alignment above {} is not supported", abi::kArenaAlignment));
  }
  return variable;
}

std::uint32_t parse_parameters(Reader& reader, std::vector<Variable>& variables) {
  Lexer& lexer = reader.lexer;
  if (!lexer.accept("(") || lexer.accept(")")) return 0;
  std::uint32_t count = 0;
  do {
    if (!lexer.at(".param") && !lexer.at(".reg")) lexer.fail_expected("a parameter");
    variables.push_back(Declarator(reader, parse_variable_type(reader)).variable());
    if (variables.back().range != 0) lexer.fail("a parameter cannot be a range of registers");
    ++count;
  } while (lexer.accept(","));
  lexer.expect(")");
  return count;
}

Declarator::Declarator(Reader& reader, Variable type)
    : reader_(reader), lexer_(reader.lexer), variable_(std::move(type)) {
  variable_.line = lexer_.peek().line;
  variable_.name = lexer_.expect_name();
  if (variable_.space == Space::kRegister) {
    if (lexer_.accept("<")) {
      // `%r<0>` declares nothing; one register too many is harmless.
      variable_.range = std::max<std::uint32_t>(parse_count(lexer_, kMaxRegisterRange), 1);
      lexer_.expect(">");
    }
    return;
  }
  std::size_t known_bytes = variable_.size;
  while (lexer_.accept("[")) {
    const auto extent =
        extents_.empty() && lexer_.at("]") ? 0 : static_cast<std::size_t>(parse_integer(lexer_));
    if (extent == 0 && !extents_.empty()) lexer_.fail("only the first dimension may be empty");
    if (extent > kMaxVariableBytes / known_bytes) {
      lexer_.fail_unsupported(
          fmt::format("'{}' is over {} bytes", variable_.name, kMaxVariableBytes));
    }
    if (extents_.size() == kMaxNesting) lexer_.fail_unsupported("an array has too many dimensions");
    lexer_.expect("]");
    extents_.push_back(extent);
    known_bytes *= std::max<std::size_t>(extent, 1);
    variable_.size *= extent;
    variable_.is_array = true;
  }
  if (variable_.vector_size > 1) extents_.push_back(variable_.vector_size);
}

Variable Declarator::finish() {
  if (lexer_.accept("=")) {
    const bool in_memory = variable_.space == Space::kGlobal || variable_.space == Space::kConst;
    if (!in_memory || variable_.linkage == Linkage::kExtern || is_opaque(variable_.type)) {
      lexer_.fail_unsupported(fmt::format("'{}' cannot have an initial value", variable_.name));
    }
    parse_initializer(0, 0);
  }
  return std::move(variable_);
}

void Declarator::parse_initializer(std::size_t level, std::size_t offset) {
  if (level == extents_.size()) {
    parse_element(offset);
    return;
  }
  std::size_t stride = bytes_of(variable_.type);
  for (std::size_t inner = level + 1; inner < extents_.size(); ++inner) stride *= extents_[inner];
  std::size_t count = 0;
  lexer_.expect("{");
  while (!lexer_.accept("}")) {
    if (count > 0) lexer_.expect(",");
    const std::size_t extent = extents_[level] != 0 ? extents_[level] : kMaxVariableBytes / stride;
    if (count == extent) lexer_.fail(fmt::format("too many values for '{}'", variable_.name));
    parse_initializer(level + 1, offset + count++ * stride);
  }
  if (extents_[level] == 0) variable_.size = count * stride;
}

void Declarator::parse_element(std::size_t offset) {
  const auto at_address = [&] { return lexer_.at(Token::Kind::kWord) && !lexer_.at("WARP_SZ"); };
  const auto relocate = [&](unsigned size, unsigned first_byte) {
    Relocation relocation = parse_address();
    relocation.offset = offset;
    relocation.size = size;
    relocation.first_byte = first_byte;
    variable_.relocations.push_back(relocation);
    write(offset, 0);
  };
  if (at_address()) {
    if (bits_of(variable_.type) != 64) lexer_.fail_unsupported("an address needs a 64-bit element");
    relocate(8, 0);
    return;
  }
  Constant value = parse_constant(lexer_);
  if (lexer_.accept("(")) {
    // 0xFF00(x) is one byte of x.
    const unsigned shift = std::countr_zero(value.bits);
    if (shift % 8 != 0 || shift == 64 || value.bits >> shift != 0xff) {
      lexer_.fail_unsupported("a mask must select one whole byte");
    }
    if (at_address()) {
      relocate(1, shift / 8);
      lexer_.expect(")");
      return;
    }
    value.bits = (parse_integer(lexer_) & value.bits) >> shift;
    lexer_.expect(")");
  }
  write(offset, element_bits(lexer_, variable_.type, value));
}

Relocation Declarator::parse_address() {
  std::string_view name = lexer_.expect_name();
  // Generic, .global and .const addresses are all the same.
  if (name == "generic" && lexer_.accept("(")) {
    name = lexer_.expect_name();
    lexer_.expect(")");
  }
  const auto found = reader_.module.symbols.find(name);
  if (found == reader_.module.symbols.end())
    lexer_.fail_unsupported(fmt::format("'{}' is not declared", name));
  reader_.mention(Outline::Mention::Kind::kSymbol, name);
  if (found->second.is_function) reader_.module.functions[found->second.index].address_taken = true;
  return {.target = found->second, .addend = parse_offset(lexer_)};
}

void Declarator::write(std::size_t offset, std::uint64_t bits) {
  const std::size_t size = bytes_of(variable_.type);
  reader_.initializer_bytes += offset + size - variable_.initial_bytes.size();
  if (reader_.initializer_bytes > kMaxInitializerBytes) {
    lexer_.fail_unsupported(fmt::format("initial values are over {} bytes", kMaxInitializerBytes));
  }
  variable_.initial_bytes.resize(offset + size);
  std::memcpy(&variable_.initial_bytes[offset], &bits, std::min(size, sizeof bits));
}

}  // namespace anywarp::ptx
