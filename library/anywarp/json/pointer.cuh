// JSON Pointers (RFC 6901), where `*` stands for every element of an array.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "../buffer.cuh"

namespace anywarp::json {

class pointer {
 public:
  static constexpr std::size_t kMostSteps = 1024;

  struct step {
    bool every = false;
    std::string key;
    int64_t index = -1;  // if the key can also be one
  };

  /// `~0` is a tilde, `~1` a slash, and `~2` a star that is just a key.
  pointer(std::string_view text) : text_(text) {
    if (!text.empty() && text[0] != '/') refuse("must be empty or start with a slash");
    while (!text.empty()) {
      const std::string_view token = text.substr(1, text.find('/', 1) - 1);
      text.remove_prefix(1 + token.size());
      if (steps_.size() == kMostSteps)
        refuse("has more than " + std::to_string(kMostSteps) + " steps");
      steps_.push_back({token == "*", unescape(token), index_in(token)});
    }
  }
  pointer(const char* text) : pointer(std::string_view(text)) {}
  pointer(const std::string& text) : pointer(std::string_view(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }

 private:
  [[noreturn]] void refuse(const std::string& rule) const {
    throw invalid_input("the pointer '" + text_ + "' " + rule);
  }

  [[nodiscard]] std::string unescape(std::string_view token) const {
    std::string key;
    for (std::size_t i = 0; i < token.size(); ++i) {
      if (token[i] != '~') {
        key += token[i];
      } else if (++i < token.size() && token[i] >= '0' && token[i] <= '2') {
        key += "~/*"[token[i] - '0'];
      } else {
        refuse("has a tilde that is not ~0, ~1 or ~2");
      }
    }
    return key;
  }

  static int64_t index_in(std::string_view token) {
    int64_t index = -1;
    std::from_chars(token.data(), token.data() + token.size(), index);
    return index >= 0 && std::to_string(index) == token ? index : -1;
  }

  std::string text_;
  std::vector<step> steps_;
};

}  // namespace anywarp::json
