// Seeded JSON text, valid and then damaged.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

class RandomText {
 public:
  explicit RandomText(unsigned seed, bool newlines = true) : random_(seed), newlines_(newlines) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// With about that many values.
  std::string document(int size, int depth = 0) {
    if (size <= 1 || depth > 40) return space() + scalar() + space();
    const bool object = below(2) == 0;
    std::string out = space() + (object ? "{" : "[");
    for (int left = size - 1; left > 0;) {
      const int share = below(3) == 0 ? 1 + static_cast<int>(below(left)) : 1;
      if (object) out += space() + string() + space() + ":";
      out += document(share, depth + 1);
      left -= share;
      if (left > 0) out += ',';
    }
    return out + (object ? "}" : "]") + space();
  }

  std::string number() {
    std::string out = below(3) == 0 ? "-" : "";
    if (below(8) == 0) return out + "0";
    out += static_cast<char>('1' + below(9));
    out += digits(below(18));
    if (below(2) == 0) out += "." + digits(1 + below(below(8) == 0 ? 60 : 12));
    if (below(3) == 0)
      out += pick({"e", "E", "e+", "e-", "E-", "e-0"}) + std::to_string(below(290));
    return out;
  }

  std::string damage(std::string text) {
    for (std::size_t count = 1 + below(2); count > 0 && !text.empty(); --count) {
      const std::size_t at = below(text.size());
      const std::size_t how = below(8);
      if (how == 0) text.resize(at);
      if (how == 1) text.erase(at, 1 + below(3));
      if (how == 2) text[at] = static_cast<char>(text[at] ^ (1 << below(8)));
      if (how == 3) text[at] = static_cast<char>(random_());
      if (how == 4) text.insert(at, text.substr(below(text.size()), below(6)));
      if (how >= 5) {
        text.replace(at, below(2),
                     pick({"\"",
                           "\\",
                           ",",
                           ":",
                           "[",
                           "]",
                           "{",
                           "}",
                           "0",
                           "-",
                           ".",
                           "e",
                           " ",
                           "\\u",
                           "\\ud800",
                           "\\udc00",
                           "\xc0\x80",
                           "\xed\xa0\x80",
                           "\xf4\x90\x80\x80",
                           "\xe0\x9f\xbf",
                           "\xf0\x8f\xbf\xbf",
                           "\x80",
                           "\xe2\x82",
                           "\t",
                           "null"}));
      }
    }
    return text;
  }

 private:
  std::string pick(const std::vector<std::string_view>& choices) {
    return std::string(choices[below(choices.size())]);
  }
  std::string digits(std::size_t count) {
    std::string out(count, '0');
    for (char& digit : out) digit = static_cast<char>('0' + below(10));
    return out;
  }
  std::string space() {
    if (below(4) != 0) return "";
    if (below(16) == 0) return std::string(below(100), ' ');
    return newlines_ ? pick({" ", "\t", "\n", "\r\n"}) : pick({" ", "\t", "\r"});
  }
  std::string string() {
    std::string out = "\"";
    for (std::size_t count = below(below(8) == 0 ? 80 : 8); count > 0; --count) {
      out += below(2) == 0 ? pick({"a", "u", "n", "0", " ", ",", ":", "[", "}", "\x7f"})
                           : pick({"\\\\",
                                   "\\\\\\\\",
                                   "\\\"",
                                   "\\/",
                                   "\\b",
                                   "\\f",
                                   "\\n",
                                   "\\r",
                                   "\\t",
                                   "\\u0000",
                                   "\\u005c",
                                   "\\u007F",
                                   "\\u0080",
                                   "\\u07ff",
                                   "\\u0800",
                                   "\\uD7FF",
                                   "\\ue000",
                                   "\\uffff",
                                   "\\ud83d\\ude00",
                                   "\\uDBFF\\uDFFF",
                                   "\xc2\x80",
                                   "\xe2\x82\xac",
                                   "\xed\x9f\xbf",
                                   "\xf0\x90\x80\x80",
                                   "\xf4\x8f\xbf\xbf"});
    }
    return out + "\"";
  }
  std::string scalar() {
    const std::size_t which = below(5);
    if (which < 2) return string();
    return which < 4 ? number() : pick({"true", "false", "null", "[]", "{}", "[ ]", "{ }"});
  }

  std::mt19937_64 random_;
  bool newlines_;
};
