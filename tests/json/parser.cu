// The parser against simdjson, and its errors, lines and columns against known answers.
#include <anywarp/json.cuh>
#include <cmath>

#include "../library/expect.cuh"
#include "random_text.h"
#include "reference.h"

namespace json = anywarp::json;
using json::cause;
using json::detail::kTileBytes;
using std::string;

/// ANYWARP_TEST_ROUNDS multiplies the random tests, or if it is negative, divides them.
unsigned rounds(unsigned usual) {
  const char* setting = std::getenv("ANYWARP_TEST_ROUNDS");
  const int factor = setting == nullptr ? 1 : std::atoi(setting);
  return factor > 0 ? usual * factor : usual / -factor + 1;
}

json::parser chunked(int64_t bytes) { return json::parser({nullptr, bytes}); }

void append_dump(string& out, const json::value& value) {
  using json::kind;
  const bool is_array = value.kind() == kind::array;
  if (is_array || value.kind() == kind::object) {
    out += is_array ? '[' : '{';
    for (const json::value child : value) {
      if (child.parent().id() != value.id()) out += "(wrong parent)";
      if (child.key()) out += dump_of(child.key()->view());
      append_dump(out, child);
    }
    out += is_array ? ']' : '}';
  }
  if (value.kind() == kind::int64) out += dump_of(*value.as_int64());
  if (value.kind() == kind::uint64) out += dump_of(*value.as_uint64());
  if (value.kind() == kind::real) out += dump_of(*value.as_double());
  if (value.kind() == kind::string) out += dump_of(value.as_string()->view());
  if (value.kind() == kind::boolean) out += *value.as_bool() ? 't' : 'f';
  if (value.kind() == kind::null) out += 'n';
}

string dump(const json::value& value) {
  string out;
  append_dump(out, value);
  return out;
}

testing::AssertionResult agrees(json::parser& parser, json::document& parsed, const string& text) {
  const std::optional<string> wanted = reference_dump(text);
  const auto verdict = parser.validate(text);
  const auto failure = [&] {
    return testing::AssertionFailure()
           << testing::PrintToString(text.substr(text.size() - std::min<size_t>(text.size(), 400)))
           << ": ";
  };
  if (verdict.has_value() == wanted.has_value()) {
    return failure() << (verdict ? verdict->what() : "accepted");
  }
  try {
    parser.parse(text, parsed);
  } catch (const json::parse_error& error) {
    if (verdict && string(error.what()) == verdict->what()) return testing::AssertionSuccess();
    return failure() << "only parsing says " << error.what();
  }
  const json::host_document copy = parsed.to_host();
  if (dump(copy.root()) != wanted) return failure() << "the values differ";
  if (reference_dump(json::to_text(copy.root())) != wanted) return failure() << "written wrongly";
  return testing::AssertionSuccess();
}

TEST(Documents, RandomOnesAgreeWithSimdjson) {
  json::parser parser = chunked(5000);
  json::document parsed;
  for (unsigned seed = 0; seed < rounds(300); ++seed) {
    RandomText random(seed);
    const int size = seed % 20 == 19 ? 4000 : 1 + static_cast<int>(random.below(40));
    const string text = random.document(size);
    ASSERT_TRUE(reference_dump(text)) << "seed " << seed;
    ASSERT_TRUE(agrees(parser, parsed, text)) << "seed " << seed;
    for (int i = 0; i < 4; ++i)
      ASSERT_TRUE(agrees(parser, parsed, random.damage(text))) << "seed " << seed;
  }
}

/// A word, a warp's words, a tile, a chunk, and a group of tiles in a look-back.
constexpr int kChunk = 2 * kTileBytes + 100;
constexpr int kBoundaries[] = {32, 1024, kTileBytes, kChunk, 32 * kTileBytes};

TEST(Boundaries, EveryByteOfEveryTokenCrossesEach) {
  const string tokens =
      R"({"\\\"\\\\":-12.5e+10,"\ud83d\ude00\u20ac\u00e9\u0041\n":[true,false,null],)"
      "\"\xf0\x9f\x98\x80\xe2\x82\xac\xc3\xa9\" : 18446744073709551615}";
  json::parser parser = chunked(kChunk);
  json::document parsed;
  const int stride = rounds(1000) < 1000 ? 37 : 1;
  for (const int boundary : kBoundaries) {
    for (int before = 0; before <= static_cast<int>(tokens.size()); before += stride) {
      const int padding = std::max(boundary - before, 4);
      const string start = before % 2 == 0 ? "[" + string(padding - 1, ' ')
                                           : "[\"" + string(padding - 4, 'x') + "\",";
      ASSERT_TRUE(agrees(parser, parsed, start + tokens + "]")) << before << " before " << boundary;
    }
  }
}

TEST(Boundaries, RunsOfBackslashesAndEndsOfText) {
  json::parser parser = chunked(kChunk);
  json::document parsed;
  for (const int boundary : {32, 1024, kTileBytes, kChunk}) {
    for (int length = boundary - 3; length <= boundary + 1; ++length) {
      ASSERT_TRUE(agrees(parser, parsed, "\"" + string(length, '\\') + "\""));
      ASSERT_TRUE(agrees(parser, parsed, "\"x" + string(length, '\\') + "\\\""));
      ASSERT_TRUE(agrees(parser, parsed, string(length, ' ') + "12"));
      ASSERT_TRUE(agrees(parser, parsed, "[1," + string(length, ' ') + ",2]"));
    }
  }
}

struct BadText {
  string text;
  int64_t offset;
  cause why;
};

const BadText kBadTexts[] = {
    {"[1,2,]", 5, cause::trailing_comma},
    {R"({"a":1,})", 7, cause::trailing_comma},
    {"[1}", 2, cause::wrong_closer},
    {"[1 2]", 3, cause::expected_comma},
    {"[1:2]", 2, cause::expected_comma},
    {"[,1]", 1, cause::expected_value},
    {"[1,,2]", 3, cause::repeated_separator},
    {R"({"a" 1})", 5, cause::expected_colon},
    {R"({"a":})", 5, cause::expected_value},
    {"{1:2}", 1, cause::expected_key},
    {"[[1]", 4, cause::unexpected_end},
    {"[] []", 3, cause::trailing_content},
    {"[]]", 2, cause::trailing_content},
    {"1,", 1, cause::trailing_content},
    {R"(["ab)", 4, cause::unclosed_string},
    {"\"a\tb\"", 2, cause::control_character},
    {R"("a\x")", 2, cause::invalid_escape},
    {R"("\u12g4")", 1, cause::invalid_escape},
    {R"("\ud800x")", 1, cause::lone_surrogate},
    {R"("\\ud800\udc00")", 8, cause::lone_surrogate},
    {"\"a\xe2\x82\"", 2, cause::invalid_utf8},
    {"\"\xf0\x9f\x98\x80\x80\"", 5, cause::invalid_utf8},
    {"[tru]", 1, cause::invalid_token},
    {"[01]", 1, cause::invalid_number},
    {"[1.]", 1, cause::invalid_number},
    {"[1e309]", 1, cause::number_out_of_range},
    {"18446744073709551616", 0, cause::number_out_of_range},
    {"-9223372036854775809", 0, cause::number_out_of_range},
    {"0." + string(json::kLongestNumber, '1'), 0, cause::number_too_long},
};

TEST(Errors, NameTheirByteLineAndCauseAnywhere) {
  json::parser parser;
  const int stride = rounds(1000) < 1000 ? 5 : 1;
  for (const BadText& bad : kBadTexts) {
    for (int before = 0; before <= 12; before += stride) {
      const int padding = kTileBytes - before;
      const auto error = parser.validate("\n\r\n" + string(padding - 3, ' ') + bad.text);
      ASSERT_TRUE(error) << bad.text;
      EXPECT_EQ(error->offset, padding + bad.offset) << bad.text;
      EXPECT_EQ(error->line, 3) << bad.text;
      ASSERT_EQ(error->cause, bad.why) << bad.text << ": " << error->what();
    }
  }
}

TEST(Errors, EncodingsAndLimits) {
  json::parser parser;
  EXPECT_EQ(parser.validate("")->cause, cause::empty);
  EXPECT_FALSE(parser.validate("\xef\xbb\xbf[1]\r\n"));
  EXPECT_EQ(parser.validate("\xef\xbb\xbf[1,]")->offset, 6);
  EXPECT_EQ(parser.validate(string("\xff\xfe[\0]\0", 6))->cause, cause::utf16);
  EXPECT_EQ(parser.validate(string("\0[\0]", 4))->cause, cause::utf16);
  const json::reader never = [](char*, std::size_t) -> std::size_t { throw std::logic_error(""); };
  EXPECT_EQ(parser.validate(json::input(never, json::kMostBytes + 1))->cause, cause::too_large);
}

TEST(Numbers, RoundLikeStrtod) {
  std::vector<string> numbers = {"4.9406564584124654e-324",
                                 "2.4703282292062327e-324",
                                 "2.4703282292062328e-324",
                                 "2.2250738585072011e-308",
                                 "1.7976931348623158e308",
                                 "9007199254740993.0",
                                 "1e-400",
                                 "-0.0",
                                 "0e999999999999",
                                 "1e23",
                                 "0." + string(400, '0') + "1e400"};
  std::mt19937_64 bits(1);
  RandomText random(1);
  for (unsigned i = 0; i < rounds(3000); ++i) {
    // A long double holds the point between two doubles exactly.
    const double low = std::ldexp(bits() >> 11, static_cast<int>(bits() % 2070) - 1100);
    const long double half = (static_cast<long double>(low) + std::nextafter(low, INFINITY)) / 2;
    char text[900];
    for (const int digits : {16, 18, 19, 30, 800}) {
      std::snprintf(text, sizeof text, "%.*Le", digits, half);
      numbers.emplace_back(text);
    }
    numbers.push_back(numbers.back());
    numbers.back().insert(numbers.back().find('e'), "1");
    if (const string other = random.number(); other != "-0") numbers.push_back(other);
  }
  string text;
  for (const string& number : numbers) text += (text.empty() ? "[" : ",") + number;
  const json::host_document parsed = json::parser().parse(text + "]").to_host();
  std::size_t index = 0;
  for (const json::value number : parsed.root()) {
    const string& own = numbers[index++];
    ASSERT_EQ(dump_of(*number.as_double()), dump_of(std::strtod(own.c_str(), nullptr))) << own;
  }
  EXPECT_EQ(index, numbers.size());
}

TEST(Numbers, IntegersAreExactOrRefused) {
  json::parser parser;
  json::document parsed;
  for (const char* text : {"9223372036854775807", "9223372036854775808", "-9223372036854775808",
                           "18446744073709551615", "10000000000000000000", "19999999999999999999",
                           "27670116110564327424", "100000000000000000000", "-0"}) {
    EXPECT_TRUE(agrees(parser, parsed, text));
  }
  json::parser rounding({nullptr, 1 << 20, true});
  EXPECT_EQ(*rounding.parse("100000000000000000001").to_host().root().as_double(), 1e20);
}

TEST(Documents, NestAtAnyDepth) {
  constexpr int kDepth = 20000;
  string text;
  for (int i = 0; i < kDepth; ++i) text += R"([{"k":)";
  text += "7";
  for (int i = 0; i < kDepth; ++i) text += "}]";
  json::parser parser;
  const json::host_document parsed = parser.parse(text).to_host();
  EXPECT_EQ(json::to_text(parsed.root()), text);
  json::value inner = parsed.root();
  for (int i = 0; i < kDepth; ++i) inner = inner[0]["k"];
  EXPECT_EQ(*inner.as_int64(), 7);
  text[text.size() - 3] = '}';
  EXPECT_EQ(parser.validate(text)->offset, static_cast<int64_t>(text.size()) - 3);
}

TEST(Inputs, AnyMemoryAtAnyAlignment) {
  const string text = RandomText(5).document(1500);
  const auto size = static_cast<int64_t>(text.size());
  json::parser parser = chunked(kChunk);
  const buffer<char> device(size + 16);
  char* pinned = nullptr;
  cudaMallocHost(&pinned, size + 16);
  for (char* memory : {device.data(), device.data() + 1, device.data() + 15, pinned + 3}) {
    cudaMemcpy(memory, text.data(), size, cudaMemcpyDefault);
    EXPECT_EQ(dump(parser.parse({memory, size}).to_host().root()), reference_dump(text));
    EXPECT_EQ(parser.validate({memory, size / 2})->offset,
              parser.validate(text.substr(0, size / 2))->offset);
  }
  cudaFreeHost(pinned);
  const json::input unsized(json::detail::reader_of(text));
  EXPECT_EQ(dump(parser.parse(unsized).to_host().root()), reference_dump(text));
  EXPECT_TRUE(throws<anywarp::invalid_input>("shorter", [&] {
    (void)parser.parse(json::input(json::detail::reader_of(text), size + 1));
  }));
  const json::input failing([](char*, std::size_t) { return -1; });
  EXPECT_TRUE(
      throws<anywarp::invalid_input>("reader failed", [&] { (void)parser.parse(failing); }));
}

DEVICE_TEST(Documents, KernelsNavigate) {
  const json::document parsed =
      json::parser().parse(R"({"rows":[{"x":1.5,"x":9},{"y":2},{"x":4}],"n":"z"})");
  const buffer<double> found(3);
  anywarp::detail::for_each_index(3, nullptr,
                                  [view = parsed.view(), to = found.data()] __device__(int64_t i) {
                                    to[i] = view.root()["rows"].at(i)["x"].as_double().value_or(-1);
                                  });
  EXPECT_TRUE(same(found.to_host(), {1.5, -1, 4}));
}

TEST(Lines, BadRecordsLeaveTheOthersAlone) {
  for (unsigned seed = 0; seed < rounds(12); ++seed) {
    RandomText random(seed, false);
    string text = seed % 4 == 0 ? "\xef\xbb\xbf" : "";
    std::vector<string> wanted;
    std::vector<int64_t> wanted_bad;
    json::parser single;
    for (int line = 1; line <= (rounds(1000) < 1000 ? 40 : 200); ++line) {
      string record = random.document(line % 64 == 0 ? 900 : 1 + static_cast<int>(random.below(9)));
      if (line > 1 && random.below(3) == 0) record = random.damage(record);
      std::replace(record.begin(), record.end(), '\n', ' ');
      if (random.below(10) == 0) record = "";
      if (const auto values = reference_dump(record)) {
        wanted.push_back(std::to_string(line) + *values);
      } else if (record.find_first_not_of(" \t\r") != string::npos) {
        wanted_bad.push_back(line);
      }
      text += record + (seed % 2 == 0 ? "\r\n" : "\n");
    }
    if (seed % 3 == 0) text.pop_back();

    json::parser parser = chunked(seed % 3 == 0 ? 700 : seed % 3 == 1 ? kChunk : 1 << 20);
    std::vector<string> records;
    std::vector<int64_t> bad;
    const auto note = [&](const json::parse_error& error) {
      bad.push_back(error.line);
      EXPECT_EQ(std::count(text.begin(), text.begin() + error.offset, '\n') + 1, error.line);
    };
    parser.parse_lines(
        text,
        [&](const json::document& batch) {
          const json::host_document copy = batch.to_host();
          for (int64_t i = 0; i < copy.record_count(); ++i) {
            if (copy.record(i).parent().exists()) ADD_FAILURE() << "a record has a parent";
            records.push_back(std::to_string(copy.line_of(i)) + dump(copy.record(i)));
          }
        },
        note);
    ASSERT_TRUE(same(records, wanted)) << "seed " << seed;
    ASSERT_TRUE(same(std::exchange(bad, {}), wanted_bad)) << "seed " << seed;
    parser.validate_lines(buffer<char>(std::vector<char>(text.begin(), text.end())), note);
    ASSERT_TRUE(same(bad, wanted_bad)) << "seed " << seed;
  }
}

TEST(Lines, StreamInBoundedMemory) {
  json::parser parser = chunked(4096);
  const auto bytes_after = [&](int lines) {
    string text;
    for (int i = 0; i < lines; ++i) text += "[1,\"two\"]\n";
    int64_t records = 0;
    parser.parse_lines(text, [&](const json::document& batch) { records += batch.record_count(); });
    EXPECT_EQ(records, lines);
    return parser.bytes();
  };
  const int64_t for_few = bytes_after(1000);
  EXPECT_EQ(bytes_after(8000), for_few);
  EXPECT_TRUE(
      throws<json::parse_error>("byte 5, line 2", [&] { parser.validate_lines("1\n[2,]"); }));
}

TEST(Columns, HaveArrowsLayout) {
  const json::document parsed = json::parser().parse(
      R"({"a/b":[{"n":[1,null,3],"s":"x\n"},{"n":null,"b":true},{"n":[],"s":"yz"},7]})");
  const auto numbers = json::extract<int64_t>(parsed, "/a~1b/*/n/*");
  EXPECT_EQ(numbers.row_count(), 4);
  EXPECT_TRUE(same(numbers.lists[0].offsets.to_host(), {0, 3, 3, 3, 3}));
  EXPECT_EQ(numbers.lists[0].validity.to_host()[0], 0b0101U);
  EXPECT_TRUE(same(numbers.values.to_host(), {1, 0, 3}));
  EXPECT_EQ(numbers.validity.to_host()[0], 0b101U);
  const auto strings = json::extract<string>(parsed, "/a~1b/*/s");
  EXPECT_TRUE(same(strings.values.to_host(), {{'x', '\n'}, {}, {'y', 'z'}, {}}));
  EXPECT_EQ(json::extract<bool>(parsed, "/a~1b/*/b").values.to_host()[0], 0b10U);
  EXPECT_TRUE(same(json::extract<double>(parsed, "/a~1b/0/n/2").values.to_host(), {3.0}));

  EXPECT_TRUE(throws<anywarp::invalid_input>("finds an object in match 0",
                                             [&] { json::extract<int64_t>(parsed, "/a~1b/*"); }));
  const auto lenient = json::extract<int64_t>(parsed, "/a~1b/*", json::on_mismatch::null);
  EXPECT_EQ(lenient.validity.to_host()[0], 0b1000U);
  EXPECT_TRUE(throws<anywarp::invalid_input>("no array", [&] { json::select(parsed, "/c/*"); }));
  EXPECT_TRUE(throws<anywarp::invalid_input>("slash", [] { json::pointer("a"); }));
}

/// Past 2^32 bytes and 2^31 items.
TEST(Large, OneDocumentOfFiveGigabytes) {
  if (on_cpu()) GTEST_SKIP() << "this takes 60 GB of device memory";
  constexpr int64_t kPairs = 2200000000;
  string text(2 * kPairs, ',');
  for (int64_t i = 0; i < kPairs; ++i) text[2 * i + 1] = '1';
  text.replace(0, 7, R"({"a":[1)");
  text[7] = ' ';
  text += R"(],"b":[")" + string(600000000, 'x') + R"(","end",42]})";
  json::parser parser;
  const json::document parsed = parser.parse(text);
  EXPECT_TRUE(same(json::extract<int64_t>(parsed, "/b/2").values.to_host(), {42}));
  EXPECT_TRUE(same(json::extract<string>(parsed, "/b/1").values.to_host(), {{'e', 'n', 'd'}}));
  text.back() = ']';
  EXPECT_EQ(parser.validate(text)->offset, static_cast<int64_t>(text.size()) - 1);
}
