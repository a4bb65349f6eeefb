#include "explain/loop_heads.h"

namespace anywarp::explain {

using llvm::StringRef;

namespace {

/// This tells a keyword from the end of a name, and from a word in a string or a comment.
bool may_precede_statement(StringRef before) {
  const bool is_in_string = before.count('"') % 2 != 0;
  if (is_in_string || before.contains("//")) return false;
  before = before.rtrim();
  return before.empty() || StringRef(";{}):").contains(before.back()) || before.ends_with("else");
}

/// The length of `text` up to and with the parenthesis that closes its first.
std::size_t length_of_head(StringRef text) {
  unsigned depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at + 1;
  }
  return text.size();
}

}  // namespace

std::vector<LoopHead> find_loop_heads(StringRef line) {
  std::vector<LoopHead> heads;
  for (std::size_t at = 0; at < line.size(); ++at) {
    StringRef rest = line.drop_front(at);
    if ((rest.consume_front("for") || rest.consume_front("while")) &&
        rest.ltrim().starts_with("(") && may_precede_statement(line.take_front(at)))
      heads.push_back({at + 1, at + length_of_head(line.drop_front(at))});
  }
  return heads;
}

}  // namespace anywarp::explain
