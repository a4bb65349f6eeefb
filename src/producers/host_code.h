// Host functions that a library or the compiler has put into the user's program.
#pragma once

#include <string_view>

namespace anywarp::producers {

/// Whether it belongs to the C++ library, to CCCL or to anywarp, or is the stub through which Clang
/// launches a kernel. The name is as the linker has it.
bool is_library_host_function(std::string_view function);

}  // namespace anywarp::producers
