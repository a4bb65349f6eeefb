// Notes on source lines, and their layout beside the quoted source.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace anywarp::explain {

/// Line 0 is unknown, and so is column 0.
struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  /// "line 12" as seen from the same file, and otherwise "a.h:12".
  [[nodiscard]] std::string seen_from(const Place& viewer) const;
};

/// How the values of a line differ between lanes, from the cheapest.
enum class Spread : std::uint8_t { kUniform, kStrided, kVarying };

/// A comparison or a branch.
enum class Test : std::uint8_t { kLoopExit, kOther };

class Report {
 public:
  /// A line shows the dearest spread that it is given.
  void mark(const Place& place, Spread spread);
  /// A line on which a loop starts shows the spread of that loop's tests instead. Its other values
  /// mislead: the body may share the line, and so does code that the optimiser made for the loop,
  /// such as a pointer that steps along, since PTX gives that the line of whatever came before.
  void mark_test(const Place& place, Test test, Spread spread);
  /// The same note at the same place, as from an unrolled loop, is shown once.
  void note(const Place& place, std::string text);

  [[nodiscard]] std::string text() const;

 private:
  struct Line {
    std::optional<Spread> spread;
    std::set<std::pair<unsigned, std::string>> notes;   ///< by column
    std::map<std::pair<Test, unsigned>, Spread> tests;  ///< by kind and column

    [[nodiscard]] std::optional<Spread> shown_spread(llvm::StringRef source) const;
  };
  using Lines = std::map<unsigned, Line>;

  static std::string text_of(const std::string& file, const Lines& lines);

  std::map<std::string, Lines> files_;
  std::set<std::string> unplaced_;
};

}  // namespace anywarp::explain
