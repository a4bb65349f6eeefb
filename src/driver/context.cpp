// Starting the driver, and the life of the primary context.
#include "driver/context.h"

#include <cstdio>
#include <cstdlib>
#include <new>

#include "abi/bundle.h"
#include "cpu/capability.h"
#include "ptx/error.h"
#include "support/os.h"

namespace anywarp::driver {
namespace {

/// Never destroyed: the program's own static destructors may still call us.
std::atomic<Context*> the_context = nullptr;
/// The workers do not exist in a child, and may have held locks.
std::atomic<bool> is_forked_child = false;
thread_local bool context_is_current = false;

CUresult start() {
  return guarded([] {
    the_context = new Context;
    os::on_fork_in_child([] { is_forked_child = true; });
    std::atexit([] {
      if (!is_forked_child) the_context.load()->device.console().flush();
    });
  });
}

/// Two variables, so that a destructor which runs after the thread's own still finds a stream.
const cpu::StreamPtr& per_thread_stream() {
  thread_local cpu::StreamPtr* stream = nullptr;
  struct Cleanup {
    ~Cleanup() { delete std::exchange(stream, nullptr); }
  };
  if (stream == nullptr) {
    stream = new cpu::StreamPtr(std::make_shared<cpu::Stream>(cpu::Stream::Kind::kBlocking));
    thread_local const Cleanup cleanup;
  }
  return *stream;
}

void destroy(Context& context) {
  context.scheduler.wait_for_all();
  context.device.console().flush();
  if (cpu::is_exiting()) return;
  context.active = false;
  context.flags = 0;
  context.cache_config = CU_FUNC_CACHE_PREFER_NONE;
  context.streams.clear();
  context.events.clear();
  context.functions.clear();
  context.modules.clear();
  context.device.reset();
}

CUresult complain(const std::exception& error, CUresult code) {
  if (*error.what() != '\0') std::fprintf(stderr, "anywarp: %s\n", error.what());
  return code;
}

}  // namespace

cpu::StreamPtr Context::stream(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return scheduler.legacy_stream();
  return handle == CU_STREAM_PER_THREAD ? per_thread_stream() : streams.get(handle);
}

void Context::report() {
  const CUresult failure = device.failure();
  device.console().flush();
  require(failure == CUDA_SUCCESS, failure);
}

void Context::synchronize() {
  scheduler.wait_for_all();
  report();
}

Context& initialized_context() {
  if (is_forked_child) {
    throw cpu::Error(CUDA_ERROR_NOT_INITIALIZED,
                     "CUDA cannot be used in a child that was forked after CUDA had started");
  }
  Context* context = the_context;
  require(context != nullptr, CUDA_ERROR_NOT_INITIALIZED);
  require(!cpu::Scheduler::in_host_function(), CUDA_ERROR_NOT_PERMITTED);
  return *context;
}

Context& current_context() {
  Context& context = initialized_context();
  require(context_is_current, CUDA_ERROR_INVALID_CONTEXT);
  require(context.active, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return context;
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
  return started != CUDA_SUCCESS ? started : guarded([] { initialized_context(); });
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
    require(flags <= CU_CTX_FLAGS_MASK && std::popcount(flags & CU_CTX_SCHED_MASK) <= 1);
    context.flags = flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return with_device(device, [&](Context& context) {
    out(flags) = context.flags;
    out(active) = context.active ? 1 : 0;
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return with_device(0, [&](Context& context) {
    require(handle == nullptr || handle == context.handle(), CUDA_ERROR_INVALID_CONTEXT);
    context_is_current = handle != nullptr;
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return with_device(
      0, [&](Context& context) { out(handle) = context_is_current ? context.handle() : nullptr; });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return guarded([&] {
    current_context();
    out(device) = 0;
  });
}

CUresult cuCtxSynchronize() {
  return guarded([] { current_context().synchronize(); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return with_context([&](Context& context) { context.device.set_limit(limit, value); });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return with_context([&](Context& context) { out(value) = context.device.limit(limit); });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
  return with_context([&](Context& context) {
    require(static_cast<unsigned>(config) <= CU_FUNC_CACHE_PREFER_EQUAL);
    context.cache_config = config;
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* config) {
  return with_context([&](Context& context) { out(config) = context.cache_config; });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return with_context([&](Context& /*context*/) {
    if (least != nullptr) *least = cpu::kLeastPriority;
    if (greatest != nullptr) *greatest = cpu::kGreatestPriority;
  });
}

// The only context is not its own peer.
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags == 0);
    return peer == context.handle() ? CUDA_ERROR_PEER_ACCESS_UNSUPPORTED
                                    : CUDA_ERROR_INVALID_CONTEXT;
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return with_context([&](Context& context) {
    return peer == context.handle() ? CUDA_ERROR_PEER_ACCESS_NOT_ENABLED
                                    : CUDA_ERROR_INVALID_CONTEXT;
  });
}

}  // extern "C"
}  // namespace anywarp::driver
