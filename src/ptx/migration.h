// Brings the device code in objects and programs of anywarp 0.1 up to date as it is loaded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "abi/side_table.h"

namespace anywarp::ptx {

/// Empty if the text needs no change. Lines keep their numbers. The CPU device calls this too,
/// since an old program has an old runtime, which hands over its PTX as it is.
std::optional<std::string> migrated_ptx(std::string_view ptx);

/// The table that a bundle of version 1 lacks. It has the symbols, but neither the places of their
/// uses nor the kernels' parameters. Text that has no valid tokens gets those before it.
abi::SideTable recovered_side_table(std::string_view ptx);

}  // namespace anywarp::ptx
