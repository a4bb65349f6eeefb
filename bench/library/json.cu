// The JSON parser against simdjson. Each file that is named, and each made-up text, is repeated
// inside one array. Build it with json_peer.cpp and -lsimdjson.
#include <anywarp/json/parser.cuh>
#include <fstream>
#include <random>
#include <sstream>

#include "timing.cuh"

namespace json = anywarp::json;
using std::string;

double simdjson_seconds(const string& text);

string repeat(const string& piece, int64_t bytes) {
  string text;
  text.reserve(bytes + piece.size());
  while (static_cast<int64_t>(text.size()) < bytes) text += piece;
  return text;
}

string array_of(const string& element, int64_t bytes) {
  string text = "[" + repeat(element + ",", bytes);
  text.back() = ']';
  return text;
}

template <class Make>
string varied(Make make) {
  std::mt19937_64 random(1);
  string text = make(random);
  for (int i = 0; i < 5000; ++i) text += "," + make(random);
  return text;
}

string record(std::mt19937_64& random) {
  return R"({"id": )" + std::to_string(random() >> 8) + R"(, "text": ")" +
         repeat("caf\xc3\xa9 \\\"au lait\\\" and more ", random() % 200) + R"(", "seen": )" +
         (random() % 2 == 0 ? "true" : "null") + R"(, "tags": [)" + std::to_string(random() % 999) +
         "]}\n";
}

string point(std::mt19937_64& random) {
  std::uniform_real_distribution<double> degrees(-90, 90);
  char text[64];
  std::snprintf(text, sizeof text, "[%.17g,%.17g]", degrees(random), degrees(random));
  return text;
}

void measure(const string& name, const string& text) {
  const auto size = static_cast<int64_t>(text.size());
  const buffer<char> on_device(size);
  json::detail::pinned_buffer pinned;
  pinned.reserve(size);
  text.copy(pinned.data(), size);
  cudaMemcpy(on_device.data(), pinned.data(), size, cudaMemcpyHostToDevice);

  json::parser parser;
  json::document parsed;
  const auto rate = [&](auto work) { return size / median_seconds(work, 7) / 1e9; };
  const double validate = rate([&] { demand(!parser.validate(on_device), "the text is refused"); });
  const double parse = rate([&] { parser.parse(on_device, parsed); });
  const double upload = rate([&] { parser.parse({pinned.data(), size}, parsed); });
  demand(parsed.record_count() == 1, "there is no document");
  std::printf("| %s | %.1f | %.1f | %.1f | %.1fx |", name.c_str(), validate, parse, upload,
              static_cast<double>(parser.bytes() + parsed.bytes()) / size);
  if (const double peer = simdjson_seconds(text); peer > 0) {
    std::printf(" %.2f | %.1fx |\n", size / peer / 1e9, parse / (size / peer / 1e9));
  } else {
    std::puts(" refuses | |");
  }
  std::fflush(stdout);
}

int main(int argc, char** argv) {
  const int64_t bytes = announce_is_gpu() ? 512000000 : 16000000;
  std::puts(
      "\n| GB/s | Validate | Parse | From pinned memory | Memory | simdjson | Parse against it |");
  std::puts("|---|--:|--:|--:|--:|--:|--:|");
  for (int i = 1; i < argc; ++i) {
    std::ostringstream contents;
    if (!(contents << std::ifstream(argv[i], std::ios::binary).rdbuf())) {
      std::fprintf(stderr, "cannot read %s\n", argv[i]);
      return 1;
    }
    measure(argv[i], array_of(contents.str(), bytes));
  }
  measure("records", array_of(varied(record), bytes));
  measure("coordinates", array_of(varied(point), bytes));
  measure("one string", '"' + string(bytes, 'x') + '"');
  measure("backslashes", '"' + string(bytes, '\\') + '"');
  measure("`\\u` escapes", '"' + repeat("\\u20ac\\ud83d\\ude00", bytes) + '"');
  measure("one nest", string(bytes / 5, '[') + string(bytes / 5, ']'));
  measure("digits and commas", array_of("7", bytes));
}
