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
    {R"({"a":NaN})", 5, cause::not_a_number},
    {"[1,Infinity]", 3, cause::infinity},
    {"-Infinity", 0, cause::negative_infinity},
    {"[NaN// c", 1, cause::not_a_number},
    {"[nan]", 1, cause::misspelled_non_finite},
    {"[-inf]", 1, cause::misspelled_non_finite},
    {"[-NaN]", 1, cause::misspelled_non_finite},
    {"[+Infinity]", 1, cause::misspelled_non_finite},
    {"[NaNs]", 1, cause::invalid_token},
    {"[Infinity1]", 1, cause::invalid_token},
    {"[-Infinit]", 1, cause::invalid_number},
    {"{NaN:1}", 1, cause::expected_key},
    {"// it's \"open\n[1]", 0, cause::comment},
    {R"(/* ]} "\ */ [1])", 0, cause::comment},
    {"[1, // ]]\n2]", 4, cause::comment},
    {"[1 /* , */ ]", 3, cause::comment},
    {"[1.5e3/* \xff */]", 6, cause::comment},
    {"[true//\n]", 5, cause::comment},
    {R"(["/*"/**/])", 5, cause::comment},
    {R"({/* "a": */})", 1, cause::comment},
    {R"({"a"/**/:1})", 4, cause::comment},
    {R"({"a":/**/1})", 5, cause::comment},
    {"{\"a\":1,// {\n}", 7, cause::comment},
    {"{} // end", 3, cause::comment},
    {"[1] /*", 4, cause::comment},
    {"[1/2]", 1, cause::invalid_number},
    {"[1.// c", 1, cause::invalid_number},
    {"[/]", 1, cause::invalid_token},
    {"[1,,// c", 3, cause::repeated_separator},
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

TEST(Numbers, NanAndInfinityOnRequest) {
  json::options settings;
  settings.allow_nan = true;
  json::parser parser(settings);
  const string text = R"([NaN,Infinity,-Infinity,"NaN",1.7976931348623157e+308])";
  for (int before = 0; before <= 24; before += rounds(1000) < 1000 ? 12 : 1) {
    const string padded = string(kTileBytes - before, ' ') + text;
    EXPECT_FALSE(parser.validate(padded));
    EXPECT_EQ(json::to_text(parser.parse(padded).to_host().root()), text);
  }
  const auto column = json::extract<double>(parser.parse(text), "/*", json::on_mismatch::null);
  const std::vector<double> numbers = column.values.to_host();
  EXPECT_TRUE(std::isnan(numbers[0]));
  EXPECT_EQ(numbers[1], INFINITY);
  EXPECT_EQ(numbers[2], -INFINITY);
  EXPECT_EQ(column.validity.to_host()[0], 0b10111U);
  EXPECT_FALSE(parser.parse("Infinity").to_host().root().as_int64());

  EXPECT_EQ(parser.validate("[nan]")->cause, cause::misspelled_non_finite);
  EXPECT_EQ(parser.validate("[1e999]")->cause, cause::number_out_of_range);
  EXPECT_STREQ(parser.validate("[-Infinity/**/]")->what(),
               "byte 10, line 1: a comment starts here, and JSON has no comments");
}

TEST(Errors, AdviseOnlyAnOptionThatHelps) {
  json::parser parser;
  EXPECT_STREQ(parser.validate("[NaN]")->what(),
               "byte 1, line 1: NaN is not a JSON number; to read it, set the option allow_nan");
  EXPECT_EQ(parser.validate(string(308, '9'))->remedy, json::remedy::big_integers_as_doubles);
  for (const string& text : {string(309, '9'), string("1e999"), string("nan"), string("//")}) {
    EXPECT_EQ(parser.validate(text)->remedy, json::remedy::none) << text;
  }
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

/// Each record's line and dump, and last the error, if there is one.
std::vector<string> read_concatenated(json::parser& parser, const json::input& text) {
  std::vector<string> found;
  try {
    parser.parse_concatenated(text, [&](const json::document& batch) {
      const json::host_document copy = batch.to_host();
      for (int64_t i = 0; i < copy.record_count(); ++i) {
        EXPECT_FALSE(copy.record(i).parent().exists() || copy.record(i).next_sibling().exists());
        found.push_back(std::to_string(copy.line_of(i)) + dump(copy.record(i)));
      }
    });
    EXPECT_FALSE(parser.validate_concatenated(text));
  } catch (const json::parse_error& error) {
    found.emplace_back(error.what());
    EXPECT_STREQ(parser.validate_concatenated(text).value().what(), error.what());
  }
  return found;
}

/// Where the document that starts there ends, if it is a good one.
std::size_t end_of_document(const string& text, std::size_t at) {
  if (string("[{\"").find(text[at]) == string::npos) {
    return std::min(text.find_first_of(" \t\r\n\",:[]{}", at), text.size());
  }
  bool in_string = false;
  int depth = 0;
  do {
    const char byte = text[at++];
    if (in_string && byte == '\\') ++at;
    if (byte == '"') in_string = !in_string;
    if (!in_string) depth += byte == '[' || byte == '{' ? 1 : byte == ']' || byte == '}' ? -1 : 0;
  } while (at < text.size() && (in_string || depth > 0));
  return std::min(at, text.size());
}

TEST(Concatenated, AgreeWithSimdjsonWhereverChunksEnd) {
  json::parser whole;
  for (unsigned seed = 0; seed < rounds(40); ++seed) {
    RandomText random(seed);
    string text = seed % 4 == 0 ? "\xef\xbb\xbf" : "    ";
    const std::size_t first = text.size();
    for (int i = 0; i < (seed % 8 < 6 ? 12 : 150); ++i) {
      const string next = random.document(i == 70 ? 900 : 1 + static_cast<int>(random.below(6)));
      if (std::isalnum(text.back()) != 0 && end_of_document(next, 0) > 0) text += ' ';
      text += seed % 2 == 1 && random.below(12) == 0 ? random.damage(next) : next;
    }

    std::vector<string> wanted;
    std::size_t at = first;
    while ((at = text.find_first_not_of(" \t\r\n", at)) != string::npos) {
      const std::size_t end = end_of_document(text, at);
      const auto values = reference_dump(text.substr(at, end - at));
      if (!values) break;
      wanted.push_back(std::to_string(std::count(text.data(), &text[at], '\n') + 1) + *values);
      at = end;
    }
    if (at != string::npos) {
      const auto error = whole.validate_concatenated(text);
      ASSERT_TRUE(error) << "seed " << seed;
      EXPECT_GE(error->offset, static_cast<int64_t>(at)) << "seed " << seed;
      EXPECT_EQ(std::count(text.data(), &text[error->offset], '\n') + 1, error->line);
      wanted.emplace_back(error->what());
    }
    ASSERT_TRUE(same(read_concatenated(whole, text), wanted)) << "seed " << seed;
    json::parser parser = chunked(4 + static_cast<int64_t>(text.size() / (2 + random.below(12))));
    ASSERT_TRUE(same(read_concatenated(parser, text), wanted)) << "seed " << seed;
    const buffer<char> on_device(std::vector<char>(text.begin(), text.end()));
    ASSERT_TRUE(same(read_concatenated(parser, on_device), wanted)) << "seed " << seed;
  }
}

TEST(Concatenated, KnownAnswersWhereverChunksEnd) {
  const std::pair<string, std::vector<string>> cases[] = {
      {"", {}},
      {"\xef\xbb\xbf \r\n     ", {}},
      {"12345 678\n-9", {"1i12345 ", "1i678 ", "2i-9 "}},
      {"{}[]\"a\"\"b\"1\"c\"true[\r\nnull\r\n]false",
       {"1{}", "1[]", "1s1:a", "1s1:b", "1i1 ", "1s1:c", "1t", "1[n]", "3f"}},
      {"[1] [2] , [3]", {"1[i1 ]", "1[i2 ]", "byte 8, line 1: expected a value"}},
      {"[1]\n[2]] [3]", {"1[i1 ]", "2[i2 ]", "byte 7, line 2: expected a value"}},
      {"1 [\n2,\n", {"1i1 ", "byte 7, line 3: the text ends inside an array or object"}},
      {"1 truefalse", {"1i1 ", "byte 2, line 1: this is no string, number, true, false or null"}},
      {"[1]\n// \"[\n[2]",
       {"1[i1 ]", "byte 4, line 2: a comment starts here, and JSON has no comments"}},
  };
  for (int64_t chunk = 4; chunk <= 16; chunk += rounds(1000) < 1000 ? 12 : 1) {
    json::parser parser = chunked(chunk);
    for (const auto& [text, wanted] : cases) {
      ASSERT_TRUE(same(read_concatenated(parser, text), wanted)) << text << " by " << chunk;
    }
  }
}

TEST(Concatenated, StreamInBoundedMemoryAndStopAtAFault) {
  json::parser parser = chunked(4096);
  string text;
  const auto bytes_after = [&](int documents) {
    text.clear();
    for (int i = 0; i < documents; ++i) text += "{\n  \"n\": " + std::to_string(i % 10) + "\n}";
    int64_t sum = 0;
    parser.parse_concatenated(text, [&](const json::document& batch) {
      for (const int64_t n : json::extract<int64_t>(batch, "/n").values.to_host()) sum += n;
    });
    EXPECT_EQ(sum, documents / 10 * 45);
    return parser.bytes();
  };
  const int64_t for_few = bytes_after(1000);
  EXPECT_EQ(bytes_after(5000), for_few);

  // A bracket that is never closed must not draw the whole input into memory.
  text.insert(0, "[");
  std::size_t taken = 0;
  const json::input counted([&, read = json::detail::reader_of(text)](char* to, std::size_t room) {
    taken += room;
    return read(to, room);
  });
  EXPECT_EQ(parser.validate_concatenated(counted)->offset, 13);
  EXPECT_LT(taken, text.size() / 4);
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
