// What a unit's device code defines and what it needs, read from the PTX that Clang wrote.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace anywarp::cc {

enum class Linkage { kUndefined, kWeak, kStrong };

/// By mangled name. Local symbols, and those that the device itself supplies, are left out.
using DeviceSymbols = std::map<std::string, Linkage>;

DeviceSymbols device_symbols(std::string_view ptx, bool relocatable);

/// A compiler error for each undefined symbol, at the source line of its first use.
std::string describe_undefined(std::string_view ptx, const std::string& source);

/// Assembly for the host that defines or refers to a stand-in for each symbol. The host's linker
/// then finds device code in static libraries, and reports what is missing or defined twice.
std::string host_stand_ins(const DeviceSymbols& symbols);

/// Under -rdc, Clang renames a static variable that host code uses, but device code that comes
/// earlier in the file keeps the old name, which nothing defines. This gives it the new one.
std::string repair_static_names(std::string_view ptx);

}  // namespace anywarp::cc
