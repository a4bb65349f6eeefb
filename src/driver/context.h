// The device's one context, its handles, and the frame around every driver function.
#pragma once

#include <cuda.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "cpu/device.h"
#include "cpu/error.h"
#include "cpu/module.h"

namespace anywarp::driver {

using cpu::require;

/// A handle is looked up before use, so a stale or wild one is an error and not a crash.
template <class Handle, class Object>
class HandleTable {
 public:
  Handle add(std::shared_ptr<Object> object) {
    const auto handle = reinterpret_cast<Handle>(object.get());
    const std::scoped_lock lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> get(Handle handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(handle);
    require(found != objects_.end(), CUDA_ERROR_INVALID_HANDLE);
    return found->second;
  }

  std::shared_ptr<Object> remove(Handle handle) {
    const std::scoped_lock lock(mutex_);
    auto node = objects_.extract(handle);
    require(!node.empty(), CUDA_ERROR_INVALID_HANDLE);
    return std::move(node.mapped());
  }

  template <class Predicate>
  void remove_if(Predicate predicate) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(objects_, [&](const auto& entry) { return predicate(*entry.second); });
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    objects_.clear();
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<Object>> objects_;
};

struct Event {
  unsigned flags = 0;
  std::mutex mutex;
  cpu::TaskPtr record;  ///< null until it is recorded
};

struct Context {
  cpu::Device& device = cpu::Device::create();
  cpu::Scheduler& scheduler = device.scheduler();

  std::atomic<int> users = 0;
  std::atomic<bool> active = false;
  std::atomic<unsigned> flags = 0;
  std::atomic<CUfunc_cache> cache_config = CU_FUNC_CACHE_PREFER_NONE;

  HandleTable<CUstream, cpu::Stream> streams;
  HandleTable<CUevent, Event> events;
  HandleTable<CUmodule, cpu::Module> modules;
  HandleTable<CUfunction, cpu::Function> functions;

  CUcontext handle() { return reinterpret_cast<CUcontext>(this); }
  /// Also knows the default streams.
  cpu::StreamPtr stream(CUstream handle);
  /// Shows what kernels have printed, and throws the sticky error if there is one.
  void report();
  void synchronize();
};

/// Throws unless cuInit has succeeded in this process and the calling thread may use the API.
Context& initialized_context();
/// Also throws unless the context is the calling thread's current one.
Context& current_context();

/// For a `catch (...)`. Prints the exception's message, if it has one.
CUresult code_of_exception() noexcept;

/// Turns what `body` throws into a code. It may also return one.
template <class Body>
CUresult guarded(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return CUDA_SUCCESS;
    } else {
      return body();
    }
  } catch (...) {
    return code_of_exception();
  }
}

/// For a function that takes a device and needs no current context.
template <class Body>
CUresult with_device(CUdevice device, Body body) noexcept {
  return guarded([&] {
    Context& context = initialized_context();
    require(device == 0, CUDA_ERROR_INVALID_DEVICE);
    return body(context);
  });
}

/// For a function that needs a current context, and fails once a kernel has.
template <class Body>
CUresult with_context(Body body) noexcept {
  return guarded([&] {
    Context& context = current_context();
    if (context.device.has_failed()) context.report();
    return body(context);
  });
}

/// Where a result goes.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline std::byte* to_pointer(CUdeviceptr address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}
inline CUdeviceptr address_of(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}

}  // namespace anywarp::driver
