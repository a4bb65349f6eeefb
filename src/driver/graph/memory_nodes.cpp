// Memory that graphs allocate and free.
//
// A program learns an allocation's address when it adds the node, and builds it into the arguments
// of later nodes. So the address must be the same in every launch, although the memory counts as
// allocated only from the launch of its node to that of a free, which may be in another graph or be
// a call of cuMemFree. In this graph the two allocations may even share their memory:
//
//     allocate a -> kernel(a) -> free a -> allocate b -> kernel(b)
//
// Each GraphAllocation takes real device memory when its node is added, and gets its pages when
// they are touched. A later node gets the same one if a free of it is among the node's ancestors.
// The nodes do nothing when they run. Instead each launch, as it is submitted, replays its
// allocations and frees in the accounts, and is refused if it would allocate twice or free what is
// not there.
//
// A graph belongs to no context, so its allocations may outlive a reset. They have lost their
// memory then, and a launch that uses one fails.
#include <algorithm>

#include "cpu/observer.h"
#include "driver/core/owners.h"
#include "driver/graph/graph.h"
#include "support/internal_error.h"
#include "support/os.h"

namespace anywarp::driver {

/// The memory of graphs on one device, which the primary context owns. Under the lock of graphs.
struct GraphMemory final : Resource {
  explicit GraphMemory(Context& context) : context(context) {}
  ~GraphMemory() override;

  Context& context;
  std::map<CUdeviceptr, GraphAllocation*> by_address;  ///< each removes itself
  std::uint64_t reserved = 0;
  std::uint64_t highest_used = 0;
  std::uint64_t highest_reserved = 0;
};

namespace {

std::map<const Context*, GraphMemory*>& graph_memories() {
  static auto& all = *new std::map<const Context*, GraphMemory*>;
  return all;
}

GraphMemory& graph_memory_of(Context& context) {
  if (!graph_memories().contains(&context)) {
    auto memory = std::make_unique<GraphMemory>(context);
    graph_memories().emplace(&context, memory.get());
    context.resources.own(std::move(memory));
  }
  return *graph_memories().at(&context);
}

}  // namespace

struct GraphAllocation : std::enable_shared_from_this<GraphAllocation> {
  GraphAllocation(GraphMemory& home, std::size_t bytes)
      : home(&home),
        address(address_of(home.context.device.memory().allocate(bytes, cpu::MemoryKind::kDevice))),
        bytes(bytes) {
    if (cpu::observer != nullptr) cpu::observer->keep(to_pointer(address));
  }
  GraphAllocation(const GraphAllocation&) = delete;
  GraphAllocation& operator=(const GraphAllocation&) = delete;
  ~GraphAllocation() {
    const GraphLock lock;
    if (home == nullptr) return;
    unreserve();
    home->by_address.erase(address);
    guarded([&] { home->context.device.memory().release(to_pointer(address)); });
  }

  void unreserve() {
    if (!std::exchange(is_reserved, false)) return;
    support::ensure(home->reserved >= bytes, "the accounts hold every reserved allocation");
    home->reserved -= bytes;
  }

  GraphMemory* home;  ///< null after a reset
  const CUdeviceptr address;
  const std::size_t bytes;
  bool is_reserved = false;
  std::shared_ptr<GraphAllocation> while_allocated;  ///< itself, so that it outlives its graph
  cpu::TaskPtr last_use;
};

GraphMemory::~GraphMemory() {
  const GraphLock lock;
  graph_memories().erase(&context);
  for (const auto& [address, allocation] : by_address) {
    allocation->home = nullptr;
    const auto last_hold = std::move(allocation->while_allocated);
  }
}

namespace {

std::shared_ptr<GraphAllocation> allocation_at(CUdeviceptr address) {
  for (const auto& [context, memory] : graph_memories()) {
    const auto found = memory->by_address.find(address);
    if (found != memory->by_address.end()) return found->second->weak_from_this().lock();
  }
  return nullptr;
}

std::shared_ptr<GraphAllocation> freed_before(Graph& graph, std::span<Node* const> after,
                                              const GraphMemory& home, std::size_t bytes) {
  const auto fits = [&](const GraphAllocation* allocation, const Graph::AllocationUse& use) {
    return use.is_allocated_here && use.freed_by != nullptr && allocation->home == &home &&
           allocation->bytes >= bytes;
  };
  std::shared_ptr<GraphAllocation> found;
  if (std::ranges::none_of(graph.allocations,
                           [&](const auto& entry) { return fits(entry.first, entry.second); }))
    return found;
  visit_ancestors(after, [&](Node& node) {
    if (node.type != CU_GRAPH_NODE_TYPE_MEM_FREE) return true;
    const auto& allocation = std::get<MemoryOperation>(node.operation).allocation;
    const Graph::AllocationUse& use = graph.allocations.at(allocation.get());
    if (use.freed_by == &node && fits(allocation.get(), use)) found = allocation;
    return found == nullptr;
  });
  return found;
}

}  // namespace

MemoryOperation make_allocation(Graph& graph, std::span<Node* const> after,
                                CUDA_MEM_ALLOC_NODE_PARAMS& parameters) {
  const CUmemPoolProps& pool = parameters.poolProps;
  require(pool.allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
          pool.handleTypes == CU_MEM_HANDLE_TYPE_NONE &&
          pool.location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  require(parameters.bytesize > 0 &&
          (parameters.accessDescCount == 0 || parameters.accessDescs != nullptr));
  GraphMemory& home = graph_memory_of(primary_context(pool.location.id));
  std::shared_ptr<GraphAllocation> allocation =
      freed_before(graph, after, home, parameters.bytesize);
  if (allocation == nullptr) {
    allocation = std::make_shared<GraphAllocation>(home, parameters.bytesize);
    home.by_address[allocation->address] = allocation.get();
  }
  for (const CUmemAccessDesc& access :
       std::span(parameters.accessDescs, parameters.accessDescCount))
    grant_access(access.location, home.context.device.memory().key());
  parameters.dptr = allocation->address;
  return {allocation,
          parameters,
          {parameters.accessDescs, parameters.accessDescs + parameters.accessDescCount}};
}

MemoryOperation make_release(Graph& graph, CUdeviceptr address) {
  std::shared_ptr<GraphAllocation> allocation = allocation_at(address);
  require(allocation != nullptr);
  const auto use = graph.allocations.find(allocation.get());
  require(use == graph.allocations.end() || use->second.freed_by == nullptr);
  return {.allocation = std::move(allocation), .parameters = {.dptr = address}};
}

void reserve_allocations(std::span<const MemoryStep> steps) {
  for (const auto& [allocation, allocates] : steps) {
    require(allocation->home != nullptr);
    if (!allocates || std::exchange(allocation->is_reserved, true)) continue;
    GraphMemory& home = *allocation->home;
    home.reserved += allocation->bytes;
    home.highest_used = std::max(home.highest_used, home.reserved);
    home.highest_reserved = std::max(home.highest_reserved, home.reserved);
  }
}

void account_for_launch(std::span<const MemoryStep> steps, bool frees_first,
                        const cpu::TaskPtr& launch) {
  std::map<const GraphAllocation*, bool> is_allocated;
  for (const auto& [allocation, allocates] : steps) {
    const auto [entry, is_first] =
        is_allocated.emplace(allocation.get(), allocation->while_allocated != nullptr);
    require(entry->second != allocates || (allocates && is_first && frees_first));
    entry->second = allocates;
  }
  reserve_allocations(steps);
  for (const auto& [allocation, allocates] : steps) {
    allocation->while_allocated = allocates ? allocation : nullptr;
    allocation->last_use = launch;
  }
}

bool free_graph_memory(CUdeviceptr address, const cpu::TaskPtr& last_use) {
  std::shared_ptr<GraphAllocation> allocation;
  cpu::Scheduler* scheduler = nullptr;
  {
    const GraphLock lock;
    allocation = allocation_at(address);
    if (allocation == nullptr) return false;
    require(std::exchange(allocation->while_allocated, nullptr) != nullptr);
    if (last_use == nullptr || last_use->done) return true;
    allocation->last_use = last_use;
    scheduler = &allocation->home->context.scheduler;
  }
  call_after(*scheduler, last_use, [allocation] {});
  return true;
}

extern "C" {

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return with_device(device, [&](Context& context) {
    const GraphLock lock;
    const GraphMemory& usage = graph_memory_of(context);
    const std::array answers{usage.reserved, usage.highest_used, usage.reserved,
                             usage.highest_reserved};
    require(static_cast<unsigned>(attribute) < answers.size());
    out(static_cast<cuuint64_t*>(value)) = answers.at(attribute);
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return with_device(device, [&](Context& context) {
    require(attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
            attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
    require(out(static_cast<cuuint64_t*>(value)) == 0);
    const GraphLock lock;
    GraphMemory& usage = graph_memory_of(context);
    (attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ? usage.highest_used : usage.highest_reserved) =
        usage.reserved;
  });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return with_device(device, [](Context& context) {
    const GraphLock lock;
    for (const auto& [address, allocation] : graph_memory_of(context).by_address) {
      if (allocation->while_allocated != nullptr ||
          (allocation->last_use != nullptr && !allocation->last_use->done))
        continue;
      os::discard_pages(to_pointer(address), allocation->bytes);
      allocation->unreserve();
    }
  });
}

}  // extern "C"
}  // namespace anywarp::driver
