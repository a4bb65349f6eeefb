// The flags that anywarp-cc knows, and what each does to the options.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cc/options.h"

namespace anywarp::cc {

/// The options so far, and the settings that only the parser needs.
struct ParseState : Options {
  ArchitectureFlags architecture_flags;
  std::optional<Language> forced_language;
  bool forward_unknown = false;
  Words option_files;  ///< named, and still to be read
};

/// One use of a flag.
struct Use {
  std::string flag;  ///< as the user spelled it
  std::string value;
};

struct Flag {
  std::string_view short_name;  ///< follows one dash
  std::string_view long_name;   ///< follows two
  std::string_view value_name;  ///< empty if it takes no value
  void (*apply)(ParseState&, const Use&);
  std::string_view help = {};  ///< empty for flags that are only accepted, or only refused
};

std::span<const Flag> known_flags();

std::string help_text();

}  // namespace anywarp::cc
