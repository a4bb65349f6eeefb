// Dependency files, which hold a rule for make.
#include "cc/make_rule.h"

#include <set>

namespace anywarp::cc {

void add_prerequisites(Words& files, std::string_view text) {
  std::set<std::string> known(files.begin(), files.end());
  std::string word;
  bool past_target = false;
  const auto end_word = [&] {
    if (past_target && !word.empty() && known.insert(word).second) files.push_back(word);
    past_target = past_target || word.ends_with(':');
    word.clear();
  };
  for (std::size_t i = 0; i < text.size() && text[i] != '\n'; ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += text[++i];
    } else if (pair == "\\\n") {
      ++i;
      end_word();
    } else if (text[i] == ' ') {
      end_word();
    } else {
      word += text[i];
    }
  }
  end_word();
}

std::string make_rule(const std::string& target, const Words& prerequisites, bool phony_targets) {
  std::string rule = target + ":";
  std::string phony_rules;
  for (const std::string& path : prerequisites) {
    rule += " \\\n  " + escape_for_make(path);
    if (phony_targets && &path != &prerequisites.front()) {
      phony_rules += "\n" + escape_for_make(path) + ":\n";
    }
  }
  return rule + "\n" + phony_rules;
}

std::string escape_for_make(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

}  // namespace anywarp::cc
