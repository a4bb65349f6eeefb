// Lists of words, and the ways that command lines and files spell them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace anywarp::cc {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more);

/// Splits at any of `separators`, much as a shell does: quotes and backslashes protect them, and
/// are dropped.
Words split_words(std::string_view text, std::string_view separators);

/// Splits a list of macros or paths at commas, except those inside brackets or double quotes or
/// after a backslash. Only that backslash is dropped.
Words split_list(std::string_view text);

/// The lines of `text`, each without its line feed.
std::vector<std::string_view> split_lines(std::string_view text);

/// One line that a shell would split into these words.
std::string shell_line(const Words& words);

}  // namespace anywarp::cc
