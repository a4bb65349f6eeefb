// GCC's offloading of OpenACC and OpenMP. Its runtime hands the driver one unit of PTX with all of
// the user's code, and one for each object file that the program needs from GCC's libraries.
#pragma once

#include <string>
#include <string_view>

#include "ptx/module.h"

namespace anywarp::producers::gcc {

/// GCC opens each unit with a banner before `.version`, where no user's code can put anything.
bool is_declared_by(std::string_view text);

/// The text of such a unit, with marks for what GCC's conventions say about it.
std::string with_marks(const ptx::Module& unit);

}  // namespace anywarp::producers::gcc
