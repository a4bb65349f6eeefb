// One report from the several passes that Clang makes over a CUDA source.
#include "cc/diagnostics.h"

#include <algorithm>
#include <array>
#include <set>

#include "cc/words.h"

namespace anywarp::cc {
namespace {

struct Diagnostic {
  std::string headline;
  std::string text;  ///< with its include stack, source lines and notes
};

std::string without_colours(std::string_view line) {
  std::string plain;
  bool in_escape = false;
  for (const char c : line) {
    if (c == '\033') in_escape = true;
    if (!in_escape) plain += c;
    if (c == 'm') in_escape = false;
  }
  return plain;
}

bool quotes_source(std::string_view line) {
  const std::size_t bar = line.find_first_not_of(" 0123456789");
  return bar != std::string_view::npos && line[bar] == '|';
}

bool is_headline(std::string_view line) {
  const std::size_t level = std::min(line.find("error: "), line.find("warning: "));
  return !quotes_source(line) && level < line.find("note: ");
}

bool is_count(std::string_view line) {
  return !quotes_source(line) && line.find(" generated when compiling for ") != std::string::npos;
}

std::vector<Diagnostic> split_diagnostics(std::string_view report) {
  std::vector<Diagnostic> diagnostics(1);
  std::string include_stack;
  for (const std::string_view line : split_lines(report)) {
    const std::string plain = without_colours(line);
    if (is_count(plain)) {
      diagnostics.back().text += line.substr(0, line.find(plain));
    } else if (plain.starts_with("In file included from ")) {
      include_stack += std::string(line) + '\n';
    } else {
      if (is_headline(plain)) diagnostics.push_back({.headline = plain});
      diagnostics.back().text += include_stack + std::string(line) + '\n';
      include_stack.clear();
    }
  }
  return diagnostics;
}

/// They cannot be declared just to be refused, since programs use these names for variables.
bool is_about_texture_references(std::string_view headline) {
  constexpr std::array kSigns{"template named 'texture'", "template named 'surface'",
                              "'textureReference'", "identifier 'cudaBindTexture",
                              "identifier 'cudaBindSurface"};
  return std::ranges::any_of(
      kSigns, [&](const char* sign) { return headline.find(sign) != std::string_view::npos; });
}

}  // namespace

std::string merge_diagnostics(const std::vector<std::string>& reports) {
  std::string merged;
  std::set<std::string> given;
  for (const std::string& report : reports) {
    const std::vector<Diagnostic> diagnostics = split_diagnostics(report);
    for (const Diagnostic& diagnostic : diagnostics) {
      if (diagnostic.headline.empty() || !given.contains(diagnostic.headline)) {
        merged += diagnostic.text;
      }
    }
    for (const Diagnostic& diagnostic : diagnostics) given.insert(diagnostic.headline);
  }
  if (std::ranges::any_of(given, is_about_texture_references)) {
    merged +=
        "anywarp-cc: note: CUDA 12 removed texture and surface references; use objects, made by "
        "cudaCreateTextureObject or cudaCreateSurfaceObject\n";
  }
  return merged;
}

}  // namespace anywarp::cc
