// Starting the driver, and the life of contexts.
#include "driver/core/context.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>

#include "abi/bundle.h"
#include "cpu/observer.h"
#include "driver/core/owners.h"
#include "driver/core/tools.h"
#include "driver/graph/capture.h"
#include "ptx/error.h"
#include "support/internal_error.h"
#include "support/os.h"

namespace anywarp::driver {
namespace {

/// Never destroyed: the program's own static destructors may still call us.
struct Process {
  Process() {
    for (int ordinal = 0; std::cmp_less(ordinal, machine.visible_devices.size()); ++ordinal) {
      primaries.push_back(new Context(machine, ordinal, true));
    }
    contexts = primaries;
  }

  cpu::Machine machine;
  std::vector<Context*> primaries;
  std::mutex mutex;
  std::vector<Context*> contexts;
};

std::atomic<Process*> the_process = nullptr;
/// The workers do not exist in a child, and may have held locks.
std::atomic<bool> is_forked_child = false;

std::atomic<std::uint64_t> next_context_id = 1;

constexpr std::size_t kMaxPushedContexts = 64;
thread_local std::array<Context*, kMaxPushedContexts> context_stack{};
thread_local std::size_t context_depth = 0;

Context* top_context() { return context_depth == 0 ? nullptr : context_stack[context_depth - 1]; }

void push(Context& context) {
  if (context_depth == kMaxPushedContexts) {
    throw cpu::Error(CUDA_ERROR_OUT_OF_MEMORY, "a thread may push at most 64 contexts");
  }
  context_stack[context_depth++] = &context;
}

CUresult start() {
  return guarded([] {
    start_requested_tool();
    the_process = new Process;
    os::on_fork_in_child([] { is_forked_child = true; });
    os::at_exit([] {
      const std::scoped_lock lock(the_process.load()->mutex);
      for (Context* context : the_process.load()->contexts) context->device.console().flush();
    });
  });
}

Process& process() {
  if (is_forked_child) {
    throw cpu::Error(CUDA_ERROR_NOT_INITIALIZED,
                     "CUDA cannot be used in a child that was forked after CUDA had started");
  }
  Process* started = the_process;
  require(started != nullptr, CUDA_ERROR_NOT_INITIALIZED);
  require(!cpu::Scheduler::in_host_function(), CUDA_ERROR_NOT_PERMITTED);
  return *started;
}

/// Two variables, so that a destructor which runs after the thread's own still finds a stream.
StreamPtr per_thread_stream(Context& context) {
  thread_local std::map<Context*, StreamPtr>* own = nullptr;
  struct Cleanup {
    ~Cleanup() { delete std::exchange(own, nullptr); }
  };
  if (own == nullptr) {
    own = new std::map<Context*, StreamPtr>;
    thread_local const Cleanup cleanup;
  }
  StreamPtr& stream = (*own)[&context];
  if (stream == nullptr) stream = std::make_shared<Stream>(context, Stream::Kind::kBlocking);
  return stream;
}

void check_flags(unsigned flags) {
  require(flags <= CU_CTX_FLAGS_MASK && std::popcount(flags & CU_CTX_SCHED_MASK) <= 1);
}

void destroy(Context& context) {
  context.device.wait();
  context.device.console().flush();
  context.id = next_context_id++;
  context.flags = 0;
  context.cache_config = CU_FUNC_CACHE_PREFER_NONE;
  // Resources come first, since some of them give memory back to the device.
  context.resources.destroy_all();
  context.device.reset();
  context.active = false;
}

Context& unused_context(CUdevice device) {
  Process& all = process();
  const std::scoped_lock lock(all.mutex);
  const auto found = std::ranges::find_if(all.contexts, [&](Context* context) {
    return !context->is_primary && !context->active && context->device.ordinal() == device;
  });
  Context* context = found != all.contexts.end()
                         ? *found
                         : all.contexts.emplace_back(new Context(all.machine, device, false));
  context->active = true;
  return *context;
}

CUresult complain(const std::exception& error, CUresult code) {
  if (*error.what() != '\0') std::fprintf(stderr, "anywarp: %s\n", error.what());
  return code;
}

}  // namespace

Stream::Stream(Context& context, Kind kind, int priority)
    : cpu::Stream(kind, priority, kind == Kind::kLegacy ? nullptr : context.legacy_stream.get()),
      context(context) {}

HandleTable<CUstream, Stream>& streams() {
  static auto& table = *new HandleTable<CUstream, Stream>;
  return table;
}

HandleTable<CUevent, Event>& events() {
  static auto& table = *new HandleTable<CUevent, Event>;
  return table;
}

Context::Context(cpu::Machine& machine, int ordinal, bool is_primary)
    : legacy_stream(std::make_shared<Stream>(*this, Stream::Kind::kLegacy)),
      device(cpu::Device::create(machine, ordinal, *legacy_stream)),
      is_primary(is_primary),
      id(next_context_id++) {}

StreamPtr Context::find_stream(CUstream handle) {
  if (handle == nullptr && null_stream_is_per_thread) handle = CU_STREAM_PER_THREAD;
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return legacy_stream;
  return handle == CU_STREAM_PER_THREAD ? per_thread_stream(*this) : streams().get(handle);
}

StreamPtr Context::stream(CUstream handle) {
  StreamPtr found = find_stream(handle);
  if (is_captured(*found)) invalidate(*found, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return found;
}

void ObservedCall::start() { cpu::observer->call_starts(); }
void ObservedCall::end() { cpu::observer->call_ends(); }

void Context::catch_up() {
  scheduler.catch_up();
  trim_pools();
}

void Context::report() {
  const CUresult failure = device.failure();
  device.console().flush();
  require(failure == CUDA_SUCCESS, failure);
  trim_pools();
}

void Context::synchronize() {
  device.wait();
  report();
}

int device_count() { return static_cast<int>(process().primaries.size()); }

Context& primary_context(CUdevice device) {
  const std::vector<Context*>& primaries = process().primaries;
  require(static_cast<unsigned>(device) < primaries.size(), CUDA_ERROR_INVALID_DEVICE);
  return *primaries[device];
}

Context& current_context() {
  process();
  Context* context = top_context();
  require(context != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  require(context->active, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *context;
}

Context& find_context(CUcontext handle) {
  const std::scoped_lock lock(process().mutex);
  const auto found = std::ranges::find(process().contexts, handle, &Context::handle);
  require(found != process().contexts.end(), CUDA_ERROR_INVALID_CONTEXT);
  return **found;
}

Context& context_or_current(CUcontext handle) {
  return handle != nullptr ? find_context(handle) : current_context();
}

Context& context_of(const cpu::Device& device) {
  const std::scoped_lock lock(process().mutex);
  const auto found = std::ranges::find(process().contexts, &device,
                                       [](Context* context) { return &context->device; });
  support::ensure(found != process().contexts.end(), "every device was made by a context");
  return **found;
}

std::vector<Context*> contexts_on(CUdevice device) {
  const std::scoped_lock lock(process().mutex);
  std::vector<Context*> found = process().contexts;
  std::erase_if(found, [&](Context* context) { return context->device.ordinal() != device; });
  return found;
}

void wait_for_users(const cpu::Allocation& allocation) {
  support::ensure(allocation.owner != nullptr, "the allocation comes from Device::find");
  std::vector<cpu::Device*> users = allocation.memory->guests(allocation.start);
  Context& owner = context_of(*allocation.owner);
  {
    const std::scoped_lock lock(process().mutex);
    for (Context* context : process().contexts) {
      if (context == &owner || !allocation.is_device_only() ||
          context->peers.find(owner.id) != nullptr) {
        users.push_back(&context->device);
      }
    }
  }
  for (cpu::Device* user : users) {
    user->wait();
    user->console().flush();
  }
}

void grant_access(const CUmemLocation& location, os::Key key) {
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) return;
  const cpu::Device& device = primary_context(location.id).device;
  device.machine().addresses.grant(device.slot(), key);
}

void call_after(cpu::Scheduler& scheduler, const cpu::TaskPtr& task,
                std::function<void()> function) {
  const cpu::TaskPtr call = cpu::make_task();
  // What the function holds is let go outside the scheduler's lock.
  call->host_function = [function = std::move(function)]() mutable {
    std::exchange(function, nullptr)();
  };
  scheduler.submit(std::make_shared<cpu::Stream>(), call, task);
}

CUresult code_of_exception() noexcept {
  try {
    throw;
  } catch (const cpu::Error& error) {
    return complain(error, error.code());
  } catch (const ptx::Error& error) {
    return complain(error, CUDA_ERROR_INVALID_PTX);
  } catch (const abi::BundleError& error) {
    return complain(error, CUDA_ERROR_INVALID_IMAGE);
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    return complain(error, CUDA_ERROR_UNKNOWN);
  }
}

extern "C" {

CUresult cuInit(unsigned flags) {
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  static const CUresult started = start();
  return started != CUDA_SUCCESS ? started : guarded([] { process(); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return with_device(device, [&](Context& context) {
    out(handle) = context.handle();
    ++context.users;
    context.active = true;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return with_device(device, [](Context& context) {
    require(context.users > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--context.users == 0) destroy(context);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) { return with_device(device, destroy); }

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return with_device(device, [&](Context& context) {
    check_flags(flags);
    context.flags = flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return with_device(device, [&](Context& context) {
    out(flags) = context.flags;
    out(active) = context.active ? 1 : 0;
  });
}

CUresult cuCtxCreate(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags,
                     CUdevice device) {
  return with_device(device, [&](Context& /*primary*/) {
    require(handle != nullptr);
    check_flags(flags);
    require(parameters == nullptr ||
                (parameters->execAffinityParams == nullptr && parameters->cigParams == nullptr),
            CUDA_ERROR_NOT_SUPPORTED);
    Context& context = unused_context(device);
    context.flags = flags;
    push(context);
    *handle = context.handle();
  });
}

CUresult cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  return cuCtxCreate(handle, nullptr, flags, device);
}

CUresult cuCtxDestroy(CUcontext handle) {
  return guarded([&] {
    require(handle != nullptr);
    Context& context = find_context(handle);
    require(!context.is_primary && context.active, CUDA_ERROR_INVALID_CONTEXT);
    destroy(context);
    if (top_context() == &context) --context_depth;
  });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return guarded([&] { push(find_context(handle)); });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
  return guarded([&] {
    process();
    require(context_depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (handle != nullptr) *handle = top_context()->handle();
    --context_depth;
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return guarded([&] {
    process();
    Context* context = handle != nullptr ? &find_context(handle) : nullptr;
    if (context_depth > 0) --context_depth;
    if (context != nullptr) push(*context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return guarded([&] {
    process();
    out(handle) = context_depth > 0 ? top_context()->handle() : nullptr;
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return guarded([&] { out(device) = current_context().device.ordinal(); });
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  return guarded([&] { out(id) = context_or_current(handle).id; });
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  constexpr unsigned kWidePointers = 3020;
  return guarded([&] {
    context_or_current(handle);
    out(version) = kWidePointers;
  });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return guarded([&] { out(flags) = current_context().flags; });
}

CUresult cuCtxSynchronize() {
  return guarded([] {
    forbid_captures_in(current_context());
    current_context().synchronize();
  });
}

}  // extern "C"
}  // namespace anywarp::driver
