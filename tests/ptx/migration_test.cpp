// The PTX here is in the form that anywarp 0.1 wrote.
#include "ptx/migration.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "ptx/parser.h"

namespace anywarp::ptx {
namespace {

std::string table_of(std::string_view text) {
  return abi::write_side_table(recovered_side_table(text));
}

TEST(Migration, RecoversTheSymbols) {
  EXPECT_EQ(table_of(R"(.version 8.0
.target sm_90a
.address_size 64
.visible .func  (.param .b32 func_retval0) early
(
	.param .b32 early_param_0
)
;
.extern .func  (.param .b32 func_retval0) __cudaCDP2GetLastError
()
;
.extern .func child()
;
.extern .global .align 4 .u32 elsewhere;
.extern .shared .align 16 .b8 dynamic[];
.global .align 1 .b8 _$_str[3] = {104, 105};
.common .global .align 4 .u32 tentative;
.weak .global .align 8 .u64 __anywarp_managed_v1_count[4] = {0, 4, 4, generic(_$_str)};
// .visible .entry comment()
.visible .func  (.param .b32 func_retval0) early(
	.param .b32 early_param_0
)
{
	{ .extern .func inner(); }
	unknown.to.the.parser [a + b * c];
}
.visible .entry kernel(
	.param .u64 .ptr .align 1 kernel_param_0
)
{
}
	.file	1 "/__anywarp_managed_v1_folder/.weak .func a.cu"
)"),
            "managed weak __anywarp_managed_v1_count\n"
            "function undefined __cudaCDP2GetLastError\n"
            "function undefined child\n"
            "function strong early\n"
            "variable undefined elsewhere\n"
            "kernel strong kernel\n"
            "variable weak tentative\n");
}

TEST(Migration, KeepsTheSymbolsBeforeAMistake) {
  EXPECT_EQ(table_of(".visible .entry k() { \"never closed"), "kernel strong k\n");
  EXPECT_EQ(table_of(".visible .func (.param"), "");
}

TEST(Migration, MovesTheGridBarrierToTheLaunchAndKeepsLines) {
  const std::string old = R"(.version 8.0
.target sm_80
.address_size 64
.weak .global .align 4 .b8 __anywarp_grid_workspace[8];
.visible .entry k()
{
	.reg .b32 %r<3>;
	ld.volatile.global.b32 	%r1, [__anywarp_grid_workspace+4];
	atom.global.add.u32 	%r2, [__anywarp_grid_workspace], 1;
}
)";
  const std::string text = migrated_ptx(old).value();
  EXPECT_EQ(std::ranges::count(text, '\n'), std::ranges::count(old, '\n'));
  EXPECT_NE(text.find("%envreg1"), std::string::npos);
  const Module module = parse(text, "old");
  EXPECT_TRUE(module.find_kernel("k")->references.empty());
  EXPECT_EQ(migrated_ptx(".visible .entry k() {}"), std::nullopt);
}

}  // namespace
}  // namespace anywarp::ptx
