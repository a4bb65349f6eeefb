// Starts the tool that `anywarp check` or `anywarp profile` asks for.
#pragma once

namespace anywarp::driver {

/// Sets cpu::observer from the variables of abi/tool_request.h. Throws Error.
void start_requested_tool();

}  // namespace anywarp::driver
