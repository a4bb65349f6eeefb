// Tells a library's code from the user's, so that a finding is shown at a line of the user's.
#pragma once

#include <string>

namespace anywarp::report {

/// Whether it is a header of the toolkit, or a header or library of the system.
bool is_library_file(const std::string& path);

/// Whether it is a function of the CUDA API or of a library, by its name as the linker has it. This
/// is all there is to go by in code that has no line tables.
bool is_library_function(const std::string& function);

}  // namespace anywarp::report
