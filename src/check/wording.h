// The phrases and locations that findings of several kinds have in common.
#pragma once

#include <string>

#include "check/reports.h"

namespace anywarp::check {

using findings::Finding;
using findings::Kind;
using findings::Location;
using Role = Location::Role;

/// "thread (0, 2) of block 5"
std::string name_of(const Actor& actor);
/// "write"
const char* noun_of(const abi::Site& access);
/// "written"
std::string verb_of(const abi::Site& access);

/// Adds where the region, if there is one, was freed and allocated.
void add_history(Finding& finding, const Region* region);
/// Adds where the job, if it is a kernel, was launched.
void add_launch(Finding& finding, const Job& job, Role role);

}  // namespace anywarp::check
