// nvcc's command line in its several spellings, and the commands that it becomes.
#include "cc/options.h"

#include <gmock/gmock.h>

#include "abi/ptx_choice.h"
#include "cc/commands.h"
#include "cc/diagnostics.h"
#include "cc/error.h"
#include "cc/flags.h"
#include "cc/make_rule.h"

namespace anywarp::cc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Options parse(const std::string& line) { return parse_options(split_words(line + " a.cu", " ")); }

std::string device_line(const std::string& line) {
  const Options options = parse(line);
  return shell_line(device_command(options, options.inputs[0], options.images.back().architecture));
}

std::string all_lines(const std::string& line) {
  const Options options = parse(line);
  return device_line(line) + "\n" + shell_line(host_command(options, options.inputs[0])) + "\n" +
         shell_line(link_command(options, {"a.o"}));
}

Words embedded(const std::string& line) {
  Words names;
  for (const Image& image : parse(line).images) names.push_back(image.architecture.name());
  return names;
}

/// The architecture of the PTX that a GPU gets, or "none".
std::string chosen(const std::string& line, unsigned gpu) {
  std::vector<abi::Section> sections;
  for (const Image& image : parse(line).images) {
    std::ranges::copy(sections_of(image, "text"), std::back_inserter(sections));
  }
  const std::string bundle = abi::write_bundle(sections);
  sections = abi::read_bundle(bundle);
  const abi::Section* section = abi::choose_ptx(sections, {gpu});
  return section != nullptr ? Architecture{section->architecture, section->reach}.name() : "none";
}

std::string gencode(const std::string& architecture, const std::string& codes) {
  return " -gencode arch=compute_" + architecture + ",code=[" + codes + "]";
}

TEST(Options, SpellingsAgree) {
  const std::vector<Words> groups = {
      {"-Ia -Ib", "-I a,b", "-I=a,b", "--include-path a --include-path=b"},
      {"-DA=1 -DB", "-D A=1,B", "-D=A=1,B", "--define-macro=A=1 --define-macro B"},
      {"-O2", "-O 2", "-O=2", "--optimize 2", "--optimize=2", "-Xcompiler -O2"},
      {"-std=c++20", "-std c++20", "--std c++20", "--std=c++20"},
      {"-lm -lz", "-l m,z", "--library=m,z", "-lcudart -lm -lz"},
      {"-Xcompiler -Wall,-fPIC", "-Xcompiler='-Wall -fPIC'", "--compiler-options -Wall,-fPIC",
       "-forward-unknown-to-host-compiler -Wall -fPIC"},
      {"-arch=sm_70", "-arch compute_70 -code sm_70,sm_75", "--gpu-architecture=sm_70",
       "-arch=sm_60 -arch=sm_70", "-gencode=arch=compute_70,code=[sm_70,compute_70]",
       R"(--generate-code 'arch=compute_70,code="sm_70,compute_70"')"},
      {"-Werror all-warnings", "--Werror=all-warnings", "-Werror"},
      {"--use_fast_math", "-use_fast_math -ftz=true --prec-sqrt false --fmad=true"},
      {"-maxrregcount=64", "--maxrregcount 64", "-Xptxas -O3,--maxrregcount=64"},
      {"-rdc=true -c", "-dc", "--relocatable-device-code true --compile"},
  };
  for (const Words& group : groups) {
    EXPECT_NE(all_lines(group[0]), all_lines("")) << group[0];
    for (const std::string& line : group) EXPECT_EQ(all_lines(line), all_lines(group[0])) << line;
  }
}

TEST(Options, TuningOfOtherToolsChangesNothing) {
  EXPECT_EQ(all_lines("-lineinfo -m64 -Xptxas -v,-O3 -t 0"), all_lines(""));
}

TEST(Options, EveryFlagHasItsOwnNames) {
  const auto flags = known_flags();
  for (const Flag& flag : flags) {
    EXPECT_EQ(std::ranges::count(flags, flag.short_name, &Flag::short_name), 1) << flag.short_name;
    EXPECT_EQ(std::ranges::count(flags, flag.long_name, &Flag::long_name), 1) << flag.long_name;
  }
}

TEST(Options, ProtectedCommasStayInTheirMacro) {
  EXPECT_THAT(split_list(R"(A=1\,2,F(x,y)=x,S="a,b\n")"),
              ElementsAre("A=1,2", "F(x,y)=x", R"(S="a,b\n")"));
}

TEST(Options, PtxIsForEachArchitectureAndForTheCpu) {
  EXPECT_THAT(embedded(""), ElementsAre("sm_75", "sm_80"));
  EXPECT_THAT(embedded("-arch=all-major"),
              ElementsAre("sm_75", "sm_80", "sm_90", "sm_100", "sm_110", "sm_120"));
  EXPECT_THAT(embedded("-arch=sm_60"), ElementsAre("sm_60"));
  EXPECT_THAT(embedded("-arch=sm_35"), ElementsAre("sm_50"));
  EXPECT_THAT(embedded("-arch=sm_90a"), ElementsAre("sm_80", "sm_90", "sm_90a"));
  EXPECT_THAT(embedded(gencode("120f", "sm_120") + gencode("75", "sm_75") + gencode("89", "sm_89")),
              ElementsAre("sm_75", "sm_89", "sm_120f"));
}

TEST(Options, GpuChoosesAsNvidiasDriverWould) {
  const std::string several =
      gencode("80", "sm_80") + gencode("90", "sm_90") + gencode("120", "sm_120,compute_120");
  EXPECT_EQ(chosen(several, 75), "none");
  EXPECT_EQ(chosen(several, 89), "sm_80");
  EXPECT_EQ(chosen(several, 90), "sm_90");
  EXPECT_EQ(chosen(several, 130), "sm_120");
  // NVIDIA's would find nothing here.
  EXPECT_EQ(chosen(several, 100), "sm_90");

  EXPECT_EQ(chosen("-arch=sm_90a", 86), "none");
  EXPECT_EQ(chosen("-arch=sm_90a", 90), "sm_90a");
  EXPECT_EQ(chosen("-arch=sm_90a", 100), "sm_90");
  const std::string family = gencode("100f", "sm_100") + gencode("100a", "sm_100a");
  EXPECT_EQ(chosen(family, 100), "sm_100a");
  EXPECT_EQ(chosen(family, 103), "sm_100f");
  EXPECT_EQ(chosen(family, 120), "none");

  // Machine code goes before PTX, and PTX before machine code of another major version.
  EXPECT_EQ(chosen(gencode("80", "sm_80") + gencode("86", "compute_86"), 86), "sm_80");
  EXPECT_EQ(chosen(gencode("75", "sm_90") + gencode("80", "compute_80"), 90), "sm_75");
  EXPECT_EQ(chosen(gencode("80", "compute_80") + gencode("90", "sm_90"), 120), "sm_80");
}

TEST(Options, HostCodeGenerationStaysOffTheDevice) {
  const std::string line = device_line("-O0 -Xcompiler -ffast-math,-O1,-isystem,folder,-DHOST");
  EXPECT_THAT(line, HasSubstr("-isystem folder -DHOST"));
  EXPECT_THAT(line, HasSubstr(" -O3 "));
  EXPECT_THAT(line, Not(testing::AnyOf(HasSubstr("-ffast-math"), HasSubstr("-O1"))));
}

TEST(Options, MistakesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"-fPIC", "-Xcompiler -fPIC"},
      {"--no-such-flag", "unknown flag '--no-such-flag'"},
      {"-", "unknown flag '-'"},
      {"-arch=sm_99", "architecture 'sm_99'"},
      {"-arch=sm_80a", "architecture 'sm_80a'"},
      {"-gencode code=sm_80", "needs arch="},
      {"-std=c++98", "not 'c++98'"},
      {"-Ox", "not 'x'"},
      {"-rdc=yes", "one of false, true"},
      {"-c=1", "-c takes no value"},
      {"-c -ptx", "-ptx conflicts"},
      {"-maxrregcount=many", "takes a number"},
      {"-ltoir", "no GPU machine code"},
      {"k.cubin", "build it from source"},
      {"notes.txt", "add -x cu"},
      {"@/no/such/file", "cannot read /no/such/file"},
  };
  for (const auto& [line, message] : mistakes) {
    EXPECT_THAT([&] { parse(line); }, ThrowsMessage<Error>(HasSubstr(message))) << line;
  }
  EXPECT_THAT([] { parse_options({"a.cu", "-o"}); }, ThrowsMessage<Error>(HasSubstr("-o needs")));
  EXPECT_THAT([] { parse_options({"-O2"}); }, ThrowsMessage<Error>(HasSubstr("no input files")));
}

TEST(Diagnostics, EachAppearsOnceWithItsNotes) {
  const std::string both =
      "In file included from a.cu:1:\na.h:2:3: error: both\n"
      "    2 | puts(\"error: text\");\n      |   ^\na.h:1:1: note: see error: this\n";
  const std::string host = "a.cu:9:1: warning: host\n    2 | puts(\"error: text\");\n";
  EXPECT_EQ(
      merge_diagnostics({both + "1 error generated when compiling for sm_80.\n", host + both}),
      both + host);
}

TEST(MakeRule, SurvivesOddNames) {
  const Words files = {"a b.cu", "$x#.h", "é:.h"};
  Words read;
  add_prerequisites(read, make_rule("a.o", files, true));
  EXPECT_EQ(read, files);
}

}  // namespace
}  // namespace anywarp::cc
