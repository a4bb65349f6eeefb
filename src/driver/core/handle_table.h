// From the handles that a program holds to the objects that they name.
#pragma once

#include <cuda.h>

#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cpu/error.h"
#include "driver/core/resources.h"

namespace anywarp::driver {

/// A handle is looked up before use, so a stale or wild one is an error and not a crash.
///
/// The table owns nothing. An object's owner keeps it, and its handle leaves the table when the
/// owner lets go, even if running work still holds the object. The table must never be destroyed.
template <class Handle, class Object>
class HandleTable {
 public:
  using Pointer = std::shared_ptr<Object>;

  /// The handle is the object's address.
  Handle add(Resources& owner, const Pointer& object) {
    const auto handle = reinterpret_cast<Handle>(object.get());
    add(owner, handle, object);
    return handle;
  }

  /// False, and nothing is added, if the handle is in the table.
  bool add(Resources& owner, Handle handle, const Pointer& object) {
    std::unique_ptr<Resource> ownership;  // its destructor takes the lock, so it must outlive ours
    const std::scoped_lock lock(mutex_);
    if (entries_.contains(handle)) return false;
    auto made = std::make_unique<Ownership>(this, handle, object);
    Ownership& entry = *made;
    ownership = std::move(made);
    entries_.emplace(handle, &entry);
    entry.ticket = owner.own(std::move(ownership));
    return true;
  }

  /// Null if there is no such handle.
  Pointer find(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second->object : nullptr;
  }

  Pointer get(Handle handle) {
    Pointer found = find(handle);
    cpu::require(found != nullptr, CUDA_ERROR_INVALID_HANDLE);
    return found;
  }

  template <class Predicate>
  std::vector<std::pair<Handle, Pointer>> find_all(Predicate predicate) {
    std::vector<std::pair<Handle, Pointer>> found;
    const std::scoped_lock lock(mutex_);
    for (const auto& [handle, entry] : entries_) {
      if (predicate(*entry->object)) found.emplace_back(handle, entry->object);
    }
    return found;
  }

  /// Takes the object from its owner. Null if there is no such handle.
  Pointer take(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(handle);
    if (found == entries_.end()) return nullptr;
    Ownership& entry = *found->second;
    const std::unique_ptr<Resource> ownership = entry.ticket.take();
    if (ownership == nullptr) return nullptr;  // the owner is destroying it
    entries_.erase(found);
    entry.table = nullptr;
    return std::move(entry.object);
  }

  Pointer remove(Handle handle) {
    Pointer taken = take(handle);
    cpu::require(taken != nullptr, CUDA_ERROR_INVALID_HANDLE);
    return taken;
  }

 private:
  /// It leaves the table before its members are destroyed, so under the table's lock they are good.
  struct Ownership final : Resource {
    Ownership(HandleTable* table, Handle handle, Pointer object)
        : table(table), handle(handle), object(std::move(object)) {}
    ~Ownership() override {
      if (table == nullptr) return;
      const std::scoped_lock lock(table->mutex_);
      table->entries_.erase(handle);
    }

    HandleTable* table;  ///< null once `take` has removed it
    const Handle handle;
    Pointer object;
    Resources::Ticket ticket;
  };

  std::mutex mutex_;
  std::unordered_map<Handle, Ownership*> entries_;
};

}  // namespace anywarp::driver
