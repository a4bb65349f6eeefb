// The variable through which a grid's blocks meet.
#pragma once

namespace anywarp::abi {

/// Two words that cooperative_groups.h defines: its barrier, and whether the launch is cooperative.
constexpr const char* kGridWorkspace = "__anywarp_grid_workspace";

}  // namespace anywarp::abi
