// The parser, the layouts and the linker.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "ptx/error.h"
#include "ptx/layout.h"
#include "ptx/link.h"
#include "ptx/parser.h"

namespace anywarp::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Kind = Operand::Kind;

const std::string kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

Module parsed(const std::string& text) { return parse(kHeader + text, "test.ptx"); }

const Operand& operand(const Function& function, std::size_t instruction, std::size_t index) {
  return function.operands_of(function.instructions.at(instruction))[index];
}

/// A module's variables, with their initial values.
struct Loaded {
  explicit Loaded(Module source)
      : module(std::move(source)),
        layout(module_layout(module)),
        globals(layout.global_bytes),
        constants(layout.constant_bytes) {
    write_initial_values(module, layout, globals.data(), constants.data());
  }

  std::byte* address(std::string_view name) {
    const Variable& variable = *module.find_variable(name);
    return (variable.space == Space::kConst ? constants : globals).data() +
           layout.offsets[module.index_of(variable)];
  }
  template <typename T>
  T read(std::string_view name, std::size_t offset = 0) {
    T value;
    std::memcpy(&value, address(name) + offset, sizeof value);
    return value;
  }

  Module module;
  ModuleLayout layout;
  std::vector<std::byte> globals;
  std::vector<std::byte> constants;
};

TEST(Parser, TakesByteOrderMarkCarriageReturnsAndComments) {
  const Module module = parse(
      "\xEF\xBB\xBF// é\r\n.version 7.8\r\n.target sm_90a, debug\r\n/* one\r\ntwo */\r\n"
      ".entry k() {\r\n ret; }\r\n.file 1 \"/a b\" \"caf\\303\\251.cu\", 0, 0\r\n",
      "m");
  EXPECT_EQ(module.version, 78);
  EXPECT_EQ(module.architecture, 90);
  EXPECT_EQ(module.find_kernel("k")->instructions.at(0).line, 7);
  EXPECT_EQ(module.files.at(1), "/a b/café.cu");
}

TEST(Parser, InnerScopesShadowRegistersAndLabels) {
  const Module module = parsed(R"(.entry k() {
    .reg .b32 %r<20>;
    L: mov.b32 %r1, %r12;
    { .reg .b32 %r1; bra L; L: mov.b32 %r1, %r2; }
    { .reg .b32 %r1<3>; mov.b32 %r12, %r13; }
    bra L;
  })");
  const Function& kernel = *module.find_kernel("k");
  const auto reg = [&](std::size_t instruction, std::size_t index) {
    return std::pair(operand(kernel, instruction, index).index,
                     operand(kernel, instruction, index).count);
  };
  EXPECT_EQ(reg(0, 1), std::pair(0U, 12U));
  EXPECT_EQ(reg(2, 0), std::pair(1U, 0U));
  EXPECT_EQ(reg(2, 1), std::pair(0U, 2U));
  EXPECT_EQ(reg(3, 0), std::pair(2U, 2U));
  EXPECT_EQ(reg(3, 1), std::pair(0U, 13U));
  EXPECT_EQ(kernel.labels[operand(kernel, 1, 0).index], 2);
  EXPECT_EQ(kernel.labels[operand(kernel, 4, 0).index], 0);
}

TEST(Parser, TakesTheStyleOfGcc) {
  const Module module = parsed(R"(
    .extern .shared .u64 __stacks[];
    .visible .func (.param.u32 %value_out) f (.param.u64 %in_ar0);
    .visible .func done .noreturn;
    .visible .func (.param.u32 %value_out) f (.param.u64 %in_ar0) {
      .reg.u32 %value; .reg.pred %r23;
      @ ! %r23 bra $L2;
      set.u32.eq.u32 %value,%value,-1;
      { call done; trap; }
    $L2:
      st.param.u32 [%value_out],%value;
    })");
  const Function& function = module.functions.at(0);
  EXPECT_TRUE(function.is_defined);
  EXPECT_TRUE(function.operands[function.instructions[0].guard].negated);
  EXPECT_EQ(operand(function, 1, 2).value, -1);
  EXPECT_EQ(operand(function, 2, 0).kind, Kind::kFunction);
  EXPECT_FALSE(module.functions.at(1).address_taken);
}

TEST(Parser, FollowsChainsOfInlining) {
  const Module module = parsed(R"(.entry k() {
    .loc 1 30 5
    .loc 1 20 3, function_name $L__s0, inlined_at 1 30 5
    .loc 2 10 1, function_name $L__s1, inlined_at 1 20 3
    ret; }
    .file 1 "main.cu" .file 2 "lib.h"
    .section .debug_str { $L__s0: .b8 102,0 $L__s1: .b8 103
    .b8 104,0 }
    .section .debug_info { .b32 .debug_abbrev .b64 $L__end-$L__begin })");
  EXPECT_EQ(module.debug_strings.at("$L__s1"), "gh");
  const Function& kernel = *module.find_kernel("k");
  EXPECT_THAT([&] { module.fail(kernel, kernel.instructions[0], "no"); },
              ThrowsMessage<Error>(
                  testing::StrEq("test.ptx, PTX line 8: 'ret': no (at lib.h:10, inlined at "
                                 "main.cu:20, inlined at main.cu:30)")));
}

TEST(Parser, AnAliasIsItsTarget) {
  const Module module = parsed(R"(.func real() { ret; } .func other(); .alias other, real;
    .global .u64 table = other;
    .entry k() { call other; })");
  EXPECT_EQ(operand(*module.find_kernel("k"), 0, 0).index, 0);
  EXPECT_EQ(module.variables[0].relocations.at(0).target.index, 0);
  EXPECT_TRUE(module.functions[0].address_taken);
}

TEST(Parser, NamesWhatIsWrongAndItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {".entry k() {\n add.s32 a b; }", "line 5: expected ';', found 'b'"},
      {".entry k() {", "the text ends"},
      {"/* open", "line 4: a comment is never closed"},
      {".file 1 \"open\\", "a string is never closed"},
      {"\x7f"
       "ELF",
       "unexpected byte 0x7f"},
      {".address_size 32", "only '.address_size 64'"},
      {".global .u32 a; .global .u32 a;", "'a' is defined twice"},
      {".func f() {} .func f() {}", "'f' is defined twice"},
      {".func f(); .func f(.param .b32 a) {}", "does not match its declaration"},
      {".func f(); .global .u32 f;", "both a function and a variable"},
      {".entry k() { .reg .b32 a, a; }", "'a' is declared twice"},
      {".entry k() { L: L: }", "the label 'L' is defined twice"},
      {".entry k() .maxntid 0 {}", "0 threads"},
      {".entry k() .reqnctapercluster 2 {}", "needs sm_90"},
      {".global .u32 a[2] = {1, 2, 3};", "too many values for 'a'"},
      {".global .u32 a = 1 / 0;", "divided by zero"},
      {".global .u32 a = 1.5;", "cannot initialise a .u32"},
      {".global .u64 a = 99999999999999999999;", "a number of 64 bits"},
      {".global .u64 a = b;", "'b' is not declared"},
      {".shared .u32 a = 1;", "cannot have an initial value"},
      {".global .align 3 .b8 a;", "power of two"},
      {".global .u64 a[1 << 40][1 << 40];", "is over"},
      {".global .u8 a[2][1 << 30] = {{1}, {1}};", "initial values are over"},
      {".entry k() " + std::string(100000, '{'), "nested more than 128 deep"},
      {".entry k() { mov.b32 " + std::string(100000, '['), "nested more than 128 deep"},
      {".global .u32 a = " + std::string(100000, '('), "nested more than 128 deep"},
      {".global .u32 a = " + std::string(100000, '-'), "nested more than 128 deep"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&] { parsed(text); }, ThrowsMessage<Error>(HasSubstr(message)));
  }
  EXPECT_THAT([] { parse("", "m"); }, ThrowsMessage<Error>(HasSubstr("'.version'")));
}

TEST(Layout, PlacesParametersAndReachableSharedMemory) {
  const Module module = parsed(R"(
    .shared .b8 unused[100];
    .shared .b8 called[3];
    .shared .align 8 .b8 pointed[8];
    .extern .shared .align 64 .b8 dynamic[];
    .func direct() { .local .u32 x[5]; .reg .b32 a; mov.u32 a, called; mov.u32 a, dynamic; }
    .func indirect() { .reg .b32 a; mov.u32 a, pointed; }
    .global .u64 table = indirect;
    .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 .ptr .global .align 256 c)
        .maxntid 16, 4 {
      .reg .b64 p; call direct; P: .callprototype _ (); call p, (), P;
    }
    .entry fixed() .reqntid 8, 2, 2 {})");
  const KernelLayout layout = kernel_layout(module, *module.find_kernel("k"));
  EXPECT_EQ(layout.parameters.at(1).offset, 16);
  EXPECT_EQ(layout.parameters.at(2).offset, 40);
  EXPECT_EQ(layout.parameter_bytes, 48);
  EXPECT_THAT(layout.shared_offsets,
              ElementsAre(std::pair(1, 0), std::pair(2, 8), std::pair(3, 64)));
  EXPECT_EQ(layout.static_shared_bytes, 16);
  EXPECT_EQ(layout.dynamic_shared_offset, 64);
  EXPECT_EQ(layout.local_bytes, 20);
  EXPECT_EQ(layout.max_threads, 64);

  const Module ordered = parse(R"(.version 8.0
    .target sm_80
    .address_size 64
    .global .b8 flag;
    .global .align 4 .b8 table[64];
    .func callee() { .shared .align 4 .b8 count[4]; .reg .b32 a; mov.u32 a, count; }
    .entry k() {
      .shared .align 4 .b8 tile[64];
      .reg .b32 a; mov.u32 a, tile; call callee;
    })",
                               "test");
  EXPECT_EQ(module_layout(ordered).offsets.at(1), 256);
  EXPECT_THAT(kernel_layout(ordered, *ordered.find_kernel("k")).shared_offsets,
              ElementsAre(std::pair(2, 64), std::pair(3, 0)));
  const KernelLayout fixed = kernel_layout(module, *module.find_kernel("fixed"));
  EXPECT_EQ(fixed.required_shape, (abi::BlockShape{8, 2, 2}));
  EXPECT_EQ(fixed.static_shared_bytes, 0);
}

TEST(Layout, WritesNumbersAndAddresses) {
  Loaded loaded(parsed(R"(
    .entry k() {}
    .const .f32 reals[] = {0f3F800000, -2.5, 1e2};
    .global .s16 rows[2][2] = {{-1}, {2 + 3 * 4, 010}};
    .global .u64 pointers[3] = {generic(reals) + 4, pointers, k};
    .global .u8 packed[3] = {0xFF(generic(rows)), 0xFF00(rows + 256), 0xFF00(0x1234)};)"));
  EXPECT_EQ(loaded.module.find_variable("reals")->size, 12);
  EXPECT_THAT((loaded.read<std::array<float, 3>>("reals")), ElementsAre(1, -2.5, 100));
  EXPECT_THAT((loaded.read<std::array<short, 4>>("rows")), ElementsAre(-1, 0, 14, 8));
  EXPECT_EQ(loaded.read<std::byte*>("pointers"), loaded.address("reals") + 4);
  EXPECT_EQ(loaded.read<std::byte*>("pointers", 8), loaded.address("pointers"));
  const auto token = loaded.read<std::uint64_t>("pointers", 16);
  EXPECT_EQ(function_at(loaded.module, token), loaded.module.find_kernel("k"));
  for (const std::uint64_t wrong : {token - 16, token + 1, token + 16, token + (1UL << 36)}) {
    EXPECT_EQ(function_at(loaded.module, wrong), nullptr);
  }
  const auto rows = reinterpret_cast<std::uintptr_t>(loaded.address("rows"));
  EXPECT_THAT((loaded.read<std::array<std::uint8_t, 3>>("packed")),
              ElementsAre(rows & 0xff, ((rows >> 8) + 1) & 0xff, 0x12));
  EXPECT_THAT([] { Loaded(parsed(".extern .global .u32 a; .global .u64 b = a;")); },
              ThrowsMessage<Error>(HasSubstr("'b' holds the address of 'a'")));
}

Linked linked(const std::string& first, const std::string& second) {
  const std::string a = kHeader + first;
  const std::string b = kHeader + second;
  return link(std::vector<LinkInput>{{a, "a.ptx"}, {b, "b.ptx"}});
}

TEST(Link, ResolvesNamesByTheirLinkage) {
  const Linked result = linked(
      R"(.extern .global .u32 theirs; .weak .global .u32 strong = 1; .weak .global .u32 weak = 1;
         .common .global .u32 pool[2]; .global .u32 own = 1, hidden = 1;
         .visible .global .u64 first[3] = {theirs, own, hidden};)",
      R"(.visible .global .u32 theirs = 2, strong = 2, hidden = 2; .weak .global .u32 weak = 2;
         .common .global .u32 pool[4]; .global .u32 own = 2; .visible .global .u64 second = own;)");
  Loaded loaded(parse(result.text, "linked"));
  EXPECT_EQ(loaded.read<int>("strong"), 2);
  EXPECT_EQ(loaded.read<int>("weak"), 1);
  EXPECT_EQ(loaded.read<int>("hidden"), 2);
  EXPECT_EQ(loaded.module.find_variable("pool")->size, 16);
  EXPECT_EQ(*loaded.read<int*>("first"), 2);
  EXPECT_EQ(*loaded.read<int*>("first", 8), 1);
  EXPECT_EQ(*loaded.read<int*>("first", 16), 1);
  EXPECT_EQ(*loaded.read<int*>("second"), 2);
  EXPECT_EQ(loaded.read<int>(result.renamed[1].at("own")), 2);
}

TEST(Link, VariablesMayPointToEachOther) {
  Loaded loaded(parse(linked(".extern .global .u64 b; .visible .global .u64 a = b;",
                             ".extern .global .u64 a; .visible .global .u64 b = a;")
                          .text,
                      "linked"));
  EXPECT_EQ(loaded.read<std::byte*>("a"), loaded.address("b"));
  EXPECT_EQ(loaded.read<std::byte*>("b"), loaded.address("a"));
}

TEST(Link, JoinsCallsAndKeepsSourceLines) {
  const Module module = parse(linked(R"(
    .extern .func shown(); .extern .func missing(); .func ret() { ret; }
    .visible .entry k() .maxntid 32 { .loc 1 7 1
      call shown; call missing; call ret; }
    .file 1 "a \"quoted\".cu")",
                                     R"(
    .func ret() { exit; }
    .func body() { .loc 1 9 1
      .loc 1 3 1, function_name $L__s, inlined_at 1 9 1
      call ret; ret; }
    .visible .func shown(); .alias shown, body;
    .file 1 "b.cu" .section .debug_str { $L__s: .b8 102,0 })")
                                  .text,
                              "linked");
  const auto callee = [&](const Function& caller, std::size_t instruction) -> const Function& {
    return module.functions.at(operand(caller, instruction, 0).index);
  };
  const Function& kernel = *module.find_kernel("k");
  const Function& body = callee(kernel, 0);
  EXPECT_TRUE(kernel.max_shape);
  EXPECT_FALSE(callee(kernel, 1).is_defined);
  EXPECT_EQ(callee(kernel, 2).instructions.at(0).opcode, "ret");
  EXPECT_EQ(callee(body, 0).instructions.at(0).opcode, "exit");
  EXPECT_EQ(body.instructions.at(1).opcode, "ret");
  EXPECT_EQ(module.files.at(kernel.locations.at(0).file), "a \"quoted\".cu");
  EXPECT_EQ(module.files.at(body.locations.at(0).file), "b.cu");
  EXPECT_EQ(module.debug_strings.at(body.locations.at(1).function_label), "f");
}

TEST(Link, KeepsWhatOnlyAGpuRuns) {
  const std::string kernel = ".entry k() .explicitcluster .reqnctapercluster 2, 1 { ret; }";
  const std::string special = ".version 8.0 .target sm_90a .address_size 64 " + kernel;
  const std::string plain = ".version 8.0 .target sm_90 .address_size 64";
  const std::string text =
      link(std::vector<LinkInput>{{kHeader, "a"}, {special, "b"}, {plain, "c"}}).text;
  EXPECT_THAT(text, HasSubstr(".target sm_90a\n"));
  EXPECT_THAT(text, HasSubstr(".explicitcluster .reqnctapercluster 2, 1"));
}

TEST(Link, RefusesClashes) {
  EXPECT_THAT([] { linked(".visible .func f() {}", ".visible .func f() {}"); },
              ThrowsMessage<Error>(HasSubstr("'f' is defined both in a.ptx and in b.ptx")));
  EXPECT_THAT([] { linked(".extern .const .u32 x;", ".visible .global .u32 x;"); },
              ThrowsMessage<Error>(HasSubstr("'x' is declared differently")));
  EXPECT_THAT([] { linked(".extern .func f(.param .b32 a);", ".visible .func f() {}"); },
              ThrowsMessage<Error>(HasSubstr("'f' is declared differently")));
}

}  // namespace
}  // namespace anywarp::ptx
