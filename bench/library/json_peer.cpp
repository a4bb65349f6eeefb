// simdjson's full parse on one core, for json.cu.
#include <simdjson.h>

#include <chrono>

/// Its second parse, which reuses its memory. 0 if it refuses the text.
double simdjson_seconds(const std::string& text) {
  const simdjson::padded_string padded(text);
  simdjson::dom::parser parser;
  if (parser.parse(padded).error() != simdjson::SUCCESS) return 0;
  const auto start = std::chrono::steady_clock::now();
  if (parser.parse(padded).error() != simdjson::SUCCESS) return 0;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
