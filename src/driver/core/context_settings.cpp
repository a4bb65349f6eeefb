// What a program can set in the current context: its limits, its cache, and its access to peers.
#include "abi/device_model.h"
#include "driver/core/context.h"

namespace anywarp::driver {
namespace {

void tell_device_of_peers(Context& context) {
  static std::mutex mutex;  // or an older list might be told last
  const std::scoped_lock lock(mutex);
  std::uint64_t slots = 0;
  for (const auto& [id, peer] : context.peers.find_all([](const PeerAccess&) { return true; }))
    slots |= std::uint64_t{1} << peer->slot;
  context.device.set_peers(slots);
}

}  // namespace

extern "C" {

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

// A CPU's cache keeps no line for longer than it is useful.
CUresult cuCtxResetPersistingL2Cache() {
  return with_context([](Context& /*context*/) {});
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return with_context([&](Context& /*context*/) {
    if (least != nullptr) *least = abi::device_model().least_priority;
    if (greatest != nullptr) *greatest = abi::device_model().greatest_priority;
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags == 0);
    Context& peer = find_context(handle);
    require(peer.device.ordinal() != context.device.ordinal(), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    require(context.peers.add(context.resources, peer.id,
                              std::make_shared<PeerAccess>(peer.device.slot())),
            CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    tell_device_of_peers(context);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext handle) {
  return with_context([&](Context& context) {
    require(context.peers.take(find_context(handle).id) != nullptr,
            CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
    tell_device_of_peers(context);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
