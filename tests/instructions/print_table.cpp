// Prints the table of supported instructions as JSON, for the suite and the manual.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "lower/syntax.h"

using namespace anywarp::lower;

int main() {
  std::vector<std::string> rows;
  for (const Syntax* syntax : supported_instructions()) {
    std::vector<std::string> groups;
    for (const ModifierGroup& group : syntax->groups) {
      std::vector<std::string> choices = group.choices;
      if (group.is_optional) choices.insert(choices.begin(), "");
      groups.push_back(fmt::format("{}", choices));
    }
    rows.push_back(fmt::format(
        R"({{"family": "{}", "pattern": "{}", "name": "{}", "groups": [{}], "operands": {}}})",
        syntax->family, syntax->pattern, syntax->name, fmt::join(groups, ", "), syntax->operands));
  }
  std::vector<std::string> meanings;
  for (const Abbreviation& abbreviation : abbreviations()) {
    meanings.push_back(fmt::format(R"("{}": "{}")", abbreviation.name, abbreviation.meaning));
  }
  fmt::print("{{\"rows\": [\n{}],\n\"abbreviations\": {{{}}},\n\"special_registers\": {}}}\n",
             fmt::join(rows, ",\n"), fmt::join(meanings, ", "), special_registers());
}
