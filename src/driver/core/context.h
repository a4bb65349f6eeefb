// Contexts, their streams and events, and the frame around every driver function.
#pragma once

#include <cuda.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cpu/device.h"
#include "cpu/error.h"
#include "cpu/module.h"
#include "cpu/observed.h"
#include "driver/core/handle_table.h"

namespace anywarp::driver {

using cpu::require;

struct Context;
struct Capture;
struct SharedEvent;

/// Where work was last put in a stream that is being captured, or what an event saw of that.
struct CapturePoint {
  std::shared_ptr<Capture> capture;  ///< null outside capture
  std::vector<CUgraphNode> nodes;
  std::vector<CUgraphEdgeData> edges;  ///< one for each node
};

struct Stream : cpu::Stream, std::enable_shared_from_this<Stream> {
  Stream(Context& context, Kind kind, int priority = 0);

  Context& context;
  CapturePoint captured;  ///< guarded by the lock of graphs
  std::mutex hints_mutex;
  CUaccessPolicyWindow window{};
  CUsynchronizationPolicy policy = CU_SYNC_POLICY_AUTO;
};
using StreamPtr = std::shared_ptr<Stream>;

struct Event {
  Event(Context& context, unsigned flags) : context(context), flags(flags) {}

  /// What to wait for; null if it was never recorded.
  cpu::TaskPtr last_record();
  /// Gives the task that is its new record, for the caller to submit.
  cpu::TaskPtr new_record();

  Context& context;
  const unsigned flags;
  std::mutex mutex;
  cpu::TaskPtr record;
  std::shared_ptr<SharedEvent> shared;  ///< if other processes may see it
  std::atomic<bool> is_captured = false;
  CapturePoint captured;  ///< guarded by the lock of graphs
};

/// A stream or event belongs to one context, but can be named under any.
HandleTable<CUstream, Stream>& streams();
HandleTable<CUevent, Event>& events();

/// One context's permission to use the memory of another.
struct PeerAccess {
  int slot;  ///< of the other's device
};

/// Destroying or resetting a context destroys its resources. The object itself stays, and serves
/// again: threads may still have it current, and static destructors may still call us.
struct Context {
  Context(cpu::Machine& machine, int ordinal, bool is_primary);

  const StreamPtr legacy_stream;
  cpu::Device& device;
  cpu::Scheduler& scheduler = device.scheduler();
  const bool is_primary;

  std::atomic<std::uint64_t> id;  ///< changes when it is destroyed
  std::atomic<int> users = 0;
  std::atomic<int> attachments = 0;  ///< by cuCtxAttach
  std::atomic<bool> active = false;
  std::atomic<unsigned> flags = 0;
  std::atomic<CUfunc_cache> cache_config = CU_FUNC_CACHE_PREFER_NONE;

  Resources resources;
  HandleTable<CUmodule, cpu::Module> modules;
  HandleTable<CUfunction, cpu::Function> functions;
  /// By the other context's id, so that access also ends when that one does.
  HandleTable<std::uint64_t, PeerAccess> peers;

  CUcontext handle() { return reinterpret_cast<CUcontext>(this); }
  /// Also takes a CUkernel.
  std::shared_ptr<cpu::Function> function(CUfunction handle);
  /// Also knows the default streams.
  StreamPtr find_stream(CUstream handle);
  /// For what cannot be captured: throws if the stream is being captured.
  StreamPtr stream(CUstream handle);
  /// Shows what kernels have printed, and throws the sticky error if there is one.
  void report();
  void synchronize();
  /// See Scheduler::catch_up.
  void catch_up();
};

/// Set during a call to the per-thread form of a function.
inline thread_local bool null_stream_is_per_thread = false;

/// These throw unless cuInit has succeeded in this process and the calling thread may use the API.
Context& primary_context(CUdevice device);
Context& current_context();
Context& find_context(CUcontext handle);
/// Null stands for the current one.
Context& context_or_current(CUcontext handle);
Context& context_of(const cpu::Device& device);
std::vector<Context*> contexts_on(CUdevice device);
int device_count();
/// Waits for the devices that could still be using an allocation, and for no other. Another
/// device's kernel may be waiting for this very thread.
void wait_for_users(const cpu::Allocation& allocation);

/// Lets the kernels of a device use the memory that has this key. Other locations need no leave.
void grant_access(const CUmemLocation& location, os::Key key);

/// Calls `function` on the thread of host functions once `task`, if there is one, is done.
void call_after(cpu::Scheduler& scheduler, const cpu::TaskPtr& task,
                std::function<void()> function);

/// For a `catch (...)`. Prints the exception's message, if it has one.
CUresult code_of_exception() noexcept;

/// Tells a tool, if there is one, when the program's thread is in the driver.
class ObservedCall {
 public:
  ObservedCall() : is_observed_(cpu::observer != nullptr) {
    if (is_observed_) start();
  }
  ObservedCall(const ObservedCall&) = delete;
  ObservedCall& operator=(const ObservedCall&) = delete;
  ~ObservedCall() {
    if (is_observed_) end();
  }

 private:
  static void start();
  static void end();

  bool is_observed_;
};

/// Turns what `body` throws into a code. It may also return one.
template <class Body>
CUresult guarded(Body body) noexcept {
  const ObservedCall call;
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
  return guarded([&] { return body(primary_context(device)); });
}

/// For a function that needs a current context, and fails once a kernel has.
template <class Body>
CUresult with_context(Body body) noexcept {
  return guarded([&] {
    Context& context = current_context();
    if (context.device.has_failed()) context.report();
    const CUresult result = guarded([&] { return body(context); });
    if (cpu::observer != nullptr && cpu::is_in_step_with_host()) context.catch_up();
    return result;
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
