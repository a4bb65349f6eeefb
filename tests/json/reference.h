// simdjson's view of a text.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// A dump has every kind, bit and byte of a document, so equal dumps mean equal documents.
inline std::string dump_of(std::int64_t number) { return "i" + std::to_string(number) + " "; }
inline std::string dump_of(std::uint64_t number) { return "u" + std::to_string(number) + " "; }
inline std::string dump_of(double number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return "d" + std::to_string(bits) + " ";
}
inline std::string dump_of(std::string_view text) {
  return "s" + std::to_string(text.size()) + ":" + std::string(text);
}

/// Nothing if the text is invalid.
std::optional<std::string> reference_dump(const std::string& text);
