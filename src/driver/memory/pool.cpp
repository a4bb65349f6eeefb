// Memory in stream order: cuMemAllocAsync, cuMemFreeAsync and their pools.
//
// A free takes effect only when its stream reaches it, and the host may be thousands of calls ahead
// of the device. In this loop no free may have happened by the time that the host is through:
//
//     for (...) { cudaMallocAsync(&p, n, s); use<<<1, 1, 0, s>>>(p); cudaFreeAsync(p, s); }
//
// So a pool stays small only if it reuses memory whose free is still to come. An allocation, called
// a piece, is made at once. A free leaves the piece in the pool, with a task that marks its last
// use. The same stream may have it again straight away, since its work runs in order, and the loop
// needs one piece. Another stream may have it once that task is done, or by waiting for the task.
//
// Pieces are made in a few sizes, four to each doubling, and a piece serves any request of its
// class. The device is told the exact size asked for, so that it still refuses a copy past the end.
//
// Pools and the pieces in use outlast a reset, as on a GPU. The freed pieces end with the context.
#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "cpu/observer.h"
#include "driver/core/owners.h"
#include "driver/graph/capture.h"
#include "support/internal_error.h"

namespace anywarp::driver {
namespace {

constexpr std::size_t kClassesPerDoubling = 4;
/// Once this much memory waits to be freed, a stream takes over another's memory and waits for it.
constexpr std::size_t kBacklogBytes = std::size_t{64} << 20;
/// But only if that other stream has this many such pieces, and so frees more than it allocates.
constexpr int kBacklogPieces = 4;

struct Freed {
  CUdeviceptr address;
  std::uint64_t stream;
  cpu::TaskPtr last_use;
  /// Memory from cuMemAlloc is only waited for. Handed out again, it would not outlast a reset.
  bool is_reusable = true;

  [[nodiscard]] bool is_idle() const { return last_use == nullptr || last_use->done; }
};

struct Gauge {
  void add(std::uint64_t bytes) { highest = std::max(highest, current += bytes); }
  void subtract(std::uint64_t bytes) {
    support::ensure(bytes <= current, "a pool gives up no more memory than it has");
    current -= bytes;
  }

  std::uint64_t current = 0;
  std::uint64_t highest = 0;
};

struct Pool {
  Context& context;  ///< whose memory it hands out
  const CUmemPoolProps properties;
  std::array<int, 3> reuse_policies{1, 1, 1};
  std::uint64_t threshold = 0;
  Gauge reserved;
  Gauge used;
  std::multimap<std::size_t, Freed> freed;  ///< by room
  std::map<int, CUmemAccess_flags> access;  ///< by device
  bool is_default = false;
  bool is_destroyed = false;
};
using PoolPtr = std::shared_ptr<Pool>;

struct Piece {
  PoolPtr pool;
  cpu::Memory* memory;
  std::size_t room;   ///< what it takes up
  std::size_t bytes;  ///< what the program asked for
  bool is_freed;
};

struct Pools {
  std::mutex mutex;
  std::map<CUmemoryPool, PoolPtr> all;  ///< with the destroyed ones that still hold memory
  std::map<int, std::pair<PoolPtr, PoolPtr>> default_and_current;
  std::unordered_map<CUdeviceptr, Piece> pieces;
  std::set<const Context*> owners_of_freed;  ///< each has a FreedPieces among its resources
};

Pools& pools() {
  static Pools& all = *new Pools;
  return all;
}

/// Lets trim_pools skip the lock.
std::atomic<bool> may_have_excess = false;

CUmemoryPool handle_of(const PoolPtr& pool) { return reinterpret_cast<CUmemoryPool>(pool.get()); }

bool is_on_device(const Pool& pool) {
  return pool.properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE;
}

bool may_add_waits(const Pool& pool) {
  return pool.reuse_policies.at(CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES - 1) != 0;
}

// These need the lock.

PoolPtr create(const CUmemPoolProps& properties) {
  const bool on_device = properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  auto pool = std::make_shared<Pool>(
      Pool{.context = primary_context(on_device ? properties.location.id : 0),
           .properties = properties});
  if (on_device) pool->access[properties.location.id] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  return pools().all[handle_of(pool)] = pool;
}

const PoolPtr& pool_of(CUmemoryPool handle) {
  const auto found = pools().all.find(handle);
  require(found != pools().all.end() && !found->second->is_destroyed);
  return found->second;
}

std::pair<PoolPtr, PoolPtr>& pools_of(CUdevice device) {
  primary_context(device);
  auto& pair = pools().default_and_current[device];
  if (pair.first == nullptr) {
    pair.first = pair.second = create({.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}});
    pair.first->is_default = true;
  }
  return pair;
}

void trim(Pool& pool, std::uint64_t to_bytes) {
  for (auto entry = pool.freed.begin();
       entry != pool.freed.end() && pool.reserved.current > to_bytes;) {
    const auto& [bytes, freed] = *entry;
    if (!freed.is_idle()) {
      ++entry;
      continue;
    }
    pools().pieces.at(freed.address).memory->release(to_pointer(freed.address));
    pools().pieces.erase(freed.address);
    pool.reserved.subtract(bytes);
    entry = pool.freed.erase(entry);
  }
}

/// A context's hold on the freed pieces of its pools. Its destructor takes the lock itself.
struct FreedPieces final : Resource {
  explicit FreedPieces(const Context& context) : context(context) {}
  ~FreedPieces() override {
    const std::scoped_lock lock(pools().mutex);
    pools().owners_of_freed.erase(&context);
    for (const auto& [handle, pool] : pools().all) {
      if (&pool->context != &context) continue;
      // What came from cuMemAlloc goes with the device's own memory, whether it is idle or not.
      std::erase_if(pool->freed, [&](const auto& entry) {
        const auto& [room, freed] = entry;
        if (freed.is_reusable) return false;
        pools().pieces.erase(freed.address);
        pool->reserved.subtract(room);
        return true;
      });
      trim(*pool, 0);
    }
  }

  const Context& context;
};

void give_back(Piece& piece, Freed freed) {
  require(!std::exchange(piece.is_freed, true));
  Context& context = piece.pool->context;
  if (pools().owners_of_freed.insert(&context).second)
    context.resources.own(std::make_unique<FreedPieces>(context));
  piece.pool->used.subtract(piece.bytes);
  freed.is_reusable = piece.memory == &context.device.lasting_memory();
  piece.pool->freed.emplace(piece.room, std::move(freed));
  may_have_excess = true;
}

/// The size of the piece that serves a request. It is exact where memory is scarce, and for the
/// checker, which reuses nothing.
std::size_t room_for(const Pool& pool, std::size_t bytes) {
  const std::size_t plenty = pool.context.device.memory().available_by_accounts() / 4;
  if (bytes > plenty || pool.properties.maxSize != 0 || cpu::is_in_step_with_host()) return bytes;
  return cpu::round_up(bytes,
                       std::max<std::size_t>(std::bit_floor(bytes) / kClassesPerDoubling, 1));
}

/// Takes a freed piece. If it has a last use, `stream` must wait for that.
std::optional<Freed> reuse(Pool& pool, std::size_t room, const Stream& stream) {
  if (cpu::is_in_step_with_host()) return std::nullopt;
  const auto [first, last] = pool.freed.equal_range(room);
  auto found = std::find_if(first, last, [&](const auto& entry) {
    const Freed& freed = entry.second;
    return freed.is_reusable && (freed.stream == stream.id || freed.is_idle());
  });
  if (found != last) {
    found->second.last_use = nullptr;
  } else if (may_add_waits(pool) && pool.reserved.current - pool.used.current > kBacklogBytes) {
    std::unordered_map<std::uint64_t, int> pieces_by_stream;
    found = std::find_if(first, last, [&](const auto& entry) {
      return entry.second.is_reusable && ++pieces_by_stream[entry.second.stream] == kBacklogPieces;
    });
  }
  if (found == last) return std::nullopt;
  return std::move(pool.freed.extract(found).mapped());
}

bool exceeds_limit(const Pool& pool, std::size_t more_bytes) {
  const std::size_t limit = pool.properties.maxSize;
  return limit != 0 && more_bytes > limit - std::min<std::size_t>(limit, pool.reserved.current);
}

/// Whether the host should wait for freed memory before it takes more.
bool is_tight(Pool& pool, std::size_t bytes) {
  const cpu::Memory& memory = pool.context.device.memory();
  return pool.reserved.current - pool.used.current > memory.capacity() / 4 ||
         bytes > memory.available_by_accounts() || exceeds_limit(pool, bytes);
}

CUdeviceptr add_piece(std::unique_lock<std::mutex>& lock, const PoolPtr& pool, std::size_t room) {
  trim(*pool, is_tight(*pool, room) ? 0 : pool->threshold);
  while (is_tight(*pool, room) && !pool->freed.empty()) {
    const cpu::TaskPtr last_use = pool->freed.begin()->second.last_use;
    lock.unlock();
    if (last_use != nullptr) pool->context.scheduler.wait(last_use);
    lock.lock();
    trim(*pool, 0);
  }
  cpu::Memory& memory = pool->context.device.lasting_memory();
  require(!exceeds_limit(*pool, room), CUDA_ERROR_OUT_OF_MEMORY);
  const CUdeviceptr address = address_of(memory.allocate(
      room, is_on_device(*pool) ? cpu::MemoryKind::kDevice : cpu::MemoryKind::kPinned));
  pool->reserved.add(room);
  pools().pieces[address] = {.pool = pool, .memory = &memory, .room = room};
  return address;
}

/// Returns with the lock released.
CUdeviceptr allocate(std::unique_lock<std::mutex>& lock, const PoolPtr& pool, std::size_t bytes,
                     const StreamPtr& stream) {
  const std::size_t room = room_for(*pool, bytes);
  const std::optional<Freed> reused = reuse(*pool, room, *stream);
  const CUdeviceptr address = reused ? reused->address : add_piece(lock, pool, room);
  Piece& piece = pools().pieces.at(address);
  support::ensure(!reused || piece.is_freed, "a pool reuses only what has been freed");
  piece.memory->resize(to_pointer(address), bytes);
  piece.bytes = bytes;
  piece.is_freed = false;
  pool->used.add(bytes);
  lock.unlock();
  if (reused && !reused->is_idle()) {
    stream->context.scheduler.submit(stream, cpu::make_task(), reused->last_use);
  }
  if (cpu::is_in_step_with_host()) {
    const cpu::TaskPtr marker = cpu::make_task();
    stream->context.scheduler.submit(stream, marker);
    cpu::observer->allocate_in_order(to_pointer(address), *marker);
  }
  return address;
}

/// With no pool, from the current one of the stream's device.
CUresult allocate_in_order(CUdeviceptr* address, std::size_t bytes,
                           std::optional<CUmemoryPool> handle, CUstream in) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(in);
    const bool captured = is_captured(*stream);
    if (!captured) forbid_during_capture();
    out(address) = 0;
    std::unique_lock lock(pools().mutex);
    const PoolPtr pool =
        handle ? pool_of(*handle) : pools_of(stream->context.device.ordinal()).second;
    if (bytes == 0) return;
    if (!captured) {
      *address = allocate(lock, pool, bytes, stream);
      return;
    }
    lock.unlock();
    CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC};
    node.alloc = {.poolProps = pool->properties, .bytesize = bytes};
    capture_node(*stream, node);
    *address = node.alloc.dptr;
  });
}

/// The piece, which may have come from cuMemAlloc; the default pool then takes it over.
Piece& piece_at(Context& context, CUdeviceptr address) {
  if (const auto found = pools().pieces.find(address); found != pools().pieces.end())
    return found->second;
  const std::optional<cpu::Allocation> allocation = context.device.find(to_pointer(address));
  require(allocation && allocation->start == to_pointer(address) &&
          allocation->kind == cpu::MemoryKind::kDevice);
  const PoolPtr& pool = pools_of(allocation->owner->ordinal()).first;
  require(&pool->context.device == allocation->owner, CUDA_ERROR_NOT_SUPPORTED);
  pool->reserved.add(allocation->size);
  pool->used.add(allocation->size);
  return pools().pieces[address] = {pool, allocation->memory, allocation->size, allocation->size,
                                    false};
}

template <class Body>
CUresult with_pools(Body body) {
  return with_device(0, [&](Context& /*context*/) {
    const std::scoped_lock lock(pools().mutex);
    body();
  });
}

bool is_policy(CUmemPool_attribute attribute) {
  return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
         attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
}

int device_of_pool(const CUmemLocation& location) {
  require(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  return primary_context(location.id).device.ordinal();
}

CUdevice device_at(const CUmemLocation* location, CUmemAllocationType type) {
  require(
      out(location).type == CU_MEM_LOCATION_TYPE_DEVICE && type == CU_MEM_ALLOCATION_TYPE_PINNED,
      CUDA_ERROR_NOT_SUPPORTED);
  return location->id;
}

}  // namespace

void trim_pools() {
  if (!may_have_excess) return;
  const std::scoped_lock lock(pools().mutex);
  bool has_excess = false;
  std::erase_if(pools().all, [&](const auto& entry) {
    Pool& pool = *entry.second;
    trim(pool, cpu::is_in_step_with_host() ? 0 : pool.threshold);  // a checker sees it freed
    has_excess |= !pool.freed.empty() && pool.reserved.current > pool.threshold;
    return pool.is_destroyed && pool.reserved.current == 0;
  });
  may_have_excess = has_excess;
}

bool is_pooled_memory(CUdeviceptr address) {
  const std::scoped_lock lock(pools().mutex);
  const auto found = pools().pieces.find(address);
  return found != pools().pieces.end() && !found->second.is_freed;
}

bool free_pooled_memory(CUdeviceptr address) {
  const std::scoped_lock lock(pools().mutex);
  const auto found = pools().pieces.find(address);
  if (found == pools().pieces.end()) return false;
  give_back(found->second, {address, 0, nullptr});
  return true;
}

extern "C" {

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return allocate_in_order(address, bytes, std::nullopt, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  return allocate_in_order(address, bytes, pool, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(handle);
    if (address == 0) return;
    if (is_captured(*stream)) {
      CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_MEM_FREE};
      node.free.dptr = address;
      capture_node(*stream, node);
      return;
    }
    forbid_during_capture();
    cpu::TaskPtr marker;
    if (!context.scheduler.is_clear(*stream) || cpu::is_in_step_with_host()) {
      marker = cpu::make_task();
      context.scheduler.submit(stream, marker);
    }
    if (free_graph_memory(address, marker)) return;
    const std::scoped_lock lock(pools().mutex);
    if (cpu::observer != nullptr && !context.device.find(to_pointer(address)))
      cpu::observer->bad_release(to_pointer(address));
    give_back(piece_at(context, address), {address, stream->id, marker});
    if (cpu::is_in_step_with_host())
      cpu::observer->free_in_order(to_pointer(address), marker.get());
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return with_pools([&] { out(pool) = handle_of(pools_of(device).first); });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return with_pools([&] { out(pool) = handle_of(pools_of(device).second); });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool handle) {
  return with_pools([&] {
    PoolPtr& current = pools_of(device).second;
    require(device_of_pool(pool_of(handle)->properties.location) == device);
    current = pool_of(handle);
  });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location,
                                CUmemAllocationType type) {
  return guarded([&] { return cuDeviceGetDefaultMemPool(pool, device_at(location, type)); });
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return guarded([&] { return cuDeviceGetMemPool(pool, device_at(location, type)); });
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return guarded([&] { return cuDeviceSetMemPool(device_at(location, type), pool); });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return with_pools([&] {
    const CUmemLocationType place = out(properties).location.type;
    require(pool != nullptr && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
    require(place >= CU_MEM_LOCATION_TYPE_DEVICE && place <= CU_MEM_LOCATION_TYPE_HOST_NUMA);
    if (properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE) {
      throw cpu::Error(CUDA_ERROR_NOT_SUPPORTED,
                       "the CPU device cannot share a pool with other processes");
    }
    *pool = handle_of(create(*properties));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return with_pools([&] {
    const PoolPtr pool = pool_of(handle);
    require(!pool->is_default);
    for (auto& [device, pair] : pools().default_and_current) {
      if (pair.second == pool) pair.second = pair.first;
    }
    pool->is_destroyed = true;
    pool->threshold = 0;
    trim(*pool, 0);
    may_have_excess = true;
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  return with_pools([&] { trim(*pool_of(pool), bytes); });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return with_pools([&] {
    Pool& pool = *pool_of(handle);
    if (is_policy(attribute)) {
      pool.reuse_policies.at(attribute - 1) = out(static_cast<int*>(value)) != 0 ? 1 : 0;
    } else if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
      pool.threshold = out(static_cast<cuuint64_t*>(value));
      may_have_excess = true;
    } else {
      require(attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH ||
              attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH);
      require(out(static_cast<cuuint64_t*>(value)) == 0);
      Gauge& gauge = attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH ? pool.used : pool.reserved;
      gauge.highest = gauge.current;
    }
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return with_pools([&] {
    const Pool& pool = *pool_of(handle);
    if (is_policy(attribute)) {
      out(static_cast<int*>(value)) = pool.reuse_policies.at(attribute - 1);
      return;
    }
    const std::array answers{pool.threshold, pool.reserved.current, pool.reserved.highest,
                             pool.used.current, pool.used.highest};
    const unsigned index = static_cast<unsigned>(attribute) - CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    require(index < answers.size());
    out(static_cast<cuuint64_t*>(value)) = answers.at(index);
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* access, size_t count) {
  return with_pools([&] {
    Pool& pool = *pool_of(handle);
    require(count == 0 || access != nullptr);
    for (const auto& [location, flags] : std::span(access, count)) {
      const bool is_full = flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
      require(is_full || flags == CU_MEM_ACCESS_FLAGS_PROT_NONE);
      const int device = device_of_pool(location);
      require(is_full || !is_on_device(pool) || device != pool.properties.location.id,
              CUDA_ERROR_INVALID_DEVICE);
      pool.access[device] = flags;
      if (is_full) grant_access(location, pool.context.device.lasting_memory().key());
    }
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return with_pools([&] { out(flags) = pool_of(pool)->access[device_of_pool(out(location))]; });
}

}  // extern "C"
}  // namespace anywarp::driver
