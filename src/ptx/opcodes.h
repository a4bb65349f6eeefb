// Picks out kinds of instructions by parts of their opcodes.
#pragma once

#include <algorithm>
#include <string_view>

namespace anywarp::ptx {

/// A `wanted` that ends in * stands for all that start like it.
inline bool part_matches(std::string_view part, std::string_view wanted) {
  return wanted.ends_with('*') ? part.starts_with(wanted.substr(0, wanted.size() - 1))
                               : part == wanted;
}

/// Removes the first part, and gives it without the blanks that may stand before a dot.
inline std::string_view take_part(std::string_view& dotted) {
  const std::string_view part = dotted.substr(0, dotted.find('.'));
  dotted.remove_prefix(std::min(part.size() + 1, dotted.size()));
  return part.substr(0, part.find_first_of(" \t\r\n/"));
}

/// A form is written like an opcode. An instruction has that form if it has the same first part,
/// and each of the other parts in that order, with any between them. So `ld.global.v4.f32` has the
/// forms `ld.v4` and `*.f*`.
inline bool has_form(std::string_view opcode, std::string_view form) {
  if (!part_matches(take_part(opcode), take_part(form))) return false;
  while (!form.empty()) {
    const std::string_view wanted = take_part(form);
    do {
      if (opcode.empty()) return false;
    } while (!part_matches(take_part(opcode), wanted));
  }
  return true;
}

/// `forms` has blanks between them.
inline bool has_any_form(std::string_view opcode, std::string_view forms) {
  while (!forms.empty()) {
    const std::string_view form = forms.substr(0, forms.find(' '));
    if (has_form(opcode, form)) return true;
    forms.remove_prefix(std::min(form.size() + 1, forms.size()));
  }
  return false;
}

}  // namespace anywarp::ptx
