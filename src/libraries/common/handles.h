// The objects that a program holds by opaque handles.
#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "libraries/common/call.h"

namespace anywarp::libraries {

/// A handle that is null, destroyed or of another kind is refused with the status given, where
/// following it would damage the heap. Safe to use from several threads.
template <class Handle, class Object>
class Handles {
 public:
  static Handle add(std::unique_ptr<Object> object) {
    auto* const handle = reinterpret_cast<Handle>(object.get());
    const std::scoped_lock lock(table().mutex);
    table().objects.emplace(handle, std::move(object));
    return handle;
  }

  template <class Status>
  static Object& find(Handle handle, Status otherwise) {
    const std::shared_lock lock(table().mutex);
    const auto found = table().objects.find(handle);
    require(found != table().objects.end(), otherwise);
    return *found->second;
  }

  template <class Status>
  static std::unique_ptr<Object> remove(Handle handle, Status otherwise) {
    const std::scoped_lock lock(table().mutex);
    auto entry = table().objects.extract(handle);
    require(!entry.empty(), otherwise);
    return std::move(entry.mapped());
  }

 private:
  struct Table {
    std::shared_mutex mutex;
    std::unordered_map<Handle, std::unique_ptr<Object>> objects;
  };
  /// Never destroyed, since a program's static destructors may still destroy its handles.
  static Table& table() {
    static Table& table = *new Table;
    return table;
  }
};

}  // namespace anywarp::libraries
