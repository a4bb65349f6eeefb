// The side table's text, and its place in the bundle.
#include "abi/side_table.h"

#include <gtest/gtest.h>

namespace anywarp::abi {
namespace {

TEST(SideTable, ReadsWhatItWrites) {
  const std::string text =
      "kernel strong walk\nparameter 24 0 16\nparameter 4\n"
      "function undefined step /my sources/main.cu:7:12\n"
      "managed weak __anywarp_managed_v1_n\naddress holder walk\n";
  const SideTable table = read_side_table(text + "later facts are skipped\n");
  ASSERT_EQ(table.symbols.size(), 3);
  EXPECT_EQ(table.symbols[0].parameters,
            (std::vector<SideTable::Parameter>{{24, {0, 16}}, {4, {}}}));
  EXPECT_EQ(table.symbols[1].first_use, "/my sources/main.cu:7:12");
  EXPECT_EQ(table.symbols[2].kind, SideTable::Kind::kManagedRecord);
  EXPECT_EQ(table.addresses.at("holder"), "walk");
  EXPECT_EQ(write_side_table(table), text);
}

TEST(SideTable, RefusesDamage) {
  for (const char* text :
       {"kernel", "kernel strong", "kernel mighty k", "parameter 4", "address holder",
        "variable strong v\nparameter 4", "kernel strong k\nparameter 4x",
        "kernel strong k\nparameter 12 8", "kernel strong k\nparameter 8 4294967295"}) {
    EXPECT_THROW(read_side_table(text), BundleError) << text;
  }
}

TEST(SideTable, FollowsEachPtxFromVersion2On) {
  const std::string bytes = write_bundle({{.bytes = "one", .side_table = "first"},
                                          {.kind = SectionKind::kMachineCode},
                                          {.bytes = "two", .side_table = "second"}});
  const std::vector<Section> sections = read_bundle(bytes);
  ASSERT_EQ(sections.size(), 3);
  EXPECT_EQ(sections[0].side_table, "first");
  EXPECT_EQ(sections[1].side_table, std::nullopt);
  EXPECT_EQ(sections[2].side_table, "second");

  using bundle_format::Header;
  std::string without_last_table = bytes;
  --without_last_table[offsetof(Header, section_count)];
  EXPECT_THROW(read_bundle(without_last_table), BundleError);
  without_last_table[offsetof(Header, version)] = 1;
  EXPECT_EQ(read_bundle(without_last_table).back().side_table, std::nullopt);
}

}  // namespace
}  // namespace anywarp::abi
