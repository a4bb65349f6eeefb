// Lists of words, and the ways that command lines and files spell them.
#include "cc/words.h"

#include <algorithm>

#include "cc/error.h"

namespace anywarp::cc {
namespace {

void end_word(Words& words, std::string& word) {
  if (!word.empty()) words.push_back(word);
  word.clear();
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()[]{}*?!#~") == std::string::npos) {
    return word;
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words split_words(std::string_view text, std::string_view separators) {
  Words words;
  std::string word;
  char open_quote = '\0';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && open_quote != '\'' && i + 1 < text.size()) {
      word += text[++i];
    } else if (open_quote == '\0' && (c == '"' || c == '\'')) {
      open_quote = c;
    } else if (c == open_quote) {
      open_quote = '\0';
    } else if (open_quote == '\0' && separators.find(c) != std::string_view::npos) {
      end_word(words, word);
    } else {
      word += c;
    }
  }
  if (open_quote != '\0') throw Error("a quote is not closed, before: {:.60}", word);
  end_word(words, word);
  return words;
}

Words split_list(std::string_view text) {
  Words words;
  std::string word;
  bool quoted = false;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '(' || c == '{')) ++depth;
    if (!quoted && (c == ')' || c == '}')) --depth;
    if (text.substr(i).starts_with("\\,")) {
      word += text[++i];
    } else if (c == ',' && !quoted && depth <= 0) {
      end_word(words, word);
    } else {
      word += c;
    }
  }
  end_word(words, word);
  return words;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::string shell_line(const Words& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

}  // namespace anywarp::cc
