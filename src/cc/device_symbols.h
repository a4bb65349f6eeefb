// What a unit's device code defines and what it needs, told to the user and to the host's linker.
#pragma once

#include <map>
#include <string>

#include "abi/side_table.h"

namespace anywarp::cc {

/// By mangled name.
using DeviceSymbols = std::map<std::string, abi::SideTable::Linkage>;

/// Of relocatable code. Those that the device itself supplies are left out.
DeviceSymbols symbols_to_link(const abi::SideTable& table);

/// For code that is not relocatable: a compiler error for each undefined symbol, at the source line
/// of its first use.
std::string describe_undefined(const abi::SideTable& table, const std::string& source);

/// Assembly for the host that defines or refers to a stand-in for each symbol. The host's linker
/// then finds device code in static libraries, and reports what is missing or defined twice.
std::string host_stand_ins(const DeviceSymbols& symbols);

/// As in the source, or unchanged if it is not a name of C++.
std::string demangle(const std::string& name);

}  // namespace anywarp::cc
