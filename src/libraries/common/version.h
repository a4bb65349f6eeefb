// What each library's GetProperty function does.
#pragma once

#include <library_types.h>

#include <array>

#include "libraries/common/call.h"

namespace anywarp::libraries {

/// `version` is the major version, the minor one and the patch level.
template <class Status>
void give_version_part(const std::array<int, 3>& version, libraryPropertyType part, int* value,
                       Status no_place, Status no_such_part) {
  require(value != nullptr, no_place);
  require(static_cast<unsigned>(part) < version.size(), no_such_part);
  *value = version[part];
}

}  // namespace anywarp::libraries
