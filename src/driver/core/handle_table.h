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
    ownership = std::make_unique<Ownership>(*this, handle, object);
    Entry& entry = entries_[handle];
    entry = {object, owner.own(std::move(ownership))};
    return true;
  }

  /// Null if there is no such handle.
  Pointer find(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second.object.lock() : nullptr;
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
      Pointer object = entry.object.lock();
      if (object != nullptr && predicate(*object)) found.emplace_back(handle, std::move(object));
    }
    return found;
  }

  /// Takes the object from its owner. Null if there is no such handle.
  Pointer take(Handle handle) {
    std::unique_lock lock(mutex_);
    const auto found = entries_.find(handle);
    if (found == entries_.end()) return nullptr;
    Pointer object = found->second.object.lock();
    const Resources::Ticket ticket = found->second.ticket;
    lock.unlock();
    if (object == nullptr || !ticket.release()) return nullptr;
    return object;
  }

  Pointer remove(Handle handle) {
    Pointer taken = take(handle);
    cpu::require(taken != nullptr, CUDA_ERROR_INVALID_HANDLE);
    return taken;
  }

 private:
  struct Entry {
    std::weak_ptr<Object> object;
    Resources::Ticket ticket;
  };

  struct Ownership final : Resource {
    Ownership(HandleTable& table, Handle handle, Pointer object)
        : table(table), handle(handle), object(std::move(object)) {}
    ~Ownership() override {
      const std::scoped_lock lock(table.mutex_);
      table.entries_.erase(handle);
    }

    HandleTable& table;
    const Handle handle;
    const Pointer object;
  };

  std::mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace anywarp::driver
