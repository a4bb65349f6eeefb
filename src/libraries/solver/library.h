// What the dense and the sparse solvers share.
#pragma once

#include <cusolver_common.h>

#include <memory>

#include "libraries/common/handles.h"
#include "libraries/common/version.h"

namespace anywarp::solver {

/// The size of every workspace, which is never used. It is not 0, since programs take a null
/// pointer from an allocation for a failure.
constexpr std::size_t kTokenBytes = 16;

/// Refuses the call as CUSOLVER_STATUS_INVALID_VALUE otherwise.
inline void require(bool condition) {
  libraries::require(condition, CUSOLVER_STATUS_INVALID_VALUE);
}

/// Stores a result on the host.
template <class T>
void give(T* place, std::type_identity_t<T> value) {
  require(place != nullptr);
  *place = value;
}

/// `kStale` is the status for a handle that is null or destroyed.
template <class Handle, class Object, cusolverStatus_t kStale = CUSOLVER_STATUS_NOT_INITIALIZED>
struct Objects {
  using Table = libraries::Handles<Handle, Object>;

  static void create(Handle* handle) {
    require(handle != nullptr);
    *handle = Table::add(std::make_unique<Object>());
  }
  static void destroy(Handle handle) { Table::remove(handle, kStale); }
  static Object& find(Handle handle) { return Table::find(handle, kStale); }
};

inline void get_version(int* version) { give(version, CUSOLVER_VERSION); }

inline void get_property(libraryPropertyType type, int* value) {
  libraries::give_version_part({CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH}, type,
                               value, CUSOLVER_STATUS_INVALID_VALUE, CUSOLVER_STATUS_INVALID_VALUE);
}

}  // namespace anywarp::solver
