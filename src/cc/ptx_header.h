// The `.version` and `.target` that open the PTX which Clang writes.
#pragma once

#include <string>
#include <string_view>

#include "cc/options.h"
#include "ptx/requirements.h"

namespace anywarp::cc {

/// Names `architecture`, and the oldest version that has it and all the instructions, so that as
/// many drivers as can be load the result. Clang does not look into inline PTX for that.
std::string with_header_for(std::string_view ptx, const ptx::Requirements& requirements,
                            const Architecture& architecture);

/// For a file that holds the PTX of one of the options' images. Where an optional lower image would
/// run the same instructions, it names that one's target.
std::string with_header_for_file(std::string_view ptx, const Options& options, const Image& image);

}  // namespace anywarp::cc
