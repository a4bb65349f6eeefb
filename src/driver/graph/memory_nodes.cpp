// Memory that graphs allocate. A block gets its address with its node, and its pages when touched.
// A later node of the same graph gets the same block if it has been freed by then.
#include <algorithm>

#include "cpu/observer.h"
#include "driver/core/owners.h"
#include "driver/graph/graph.h"
#include "support/os.h"

namespace anywarp::driver {

struct Block {
  Block(Context& context, std::size_t bytes)
      : context(&context),
        address(address_of(context.device.memory().allocate(bytes, cpu::MemoryKind::kDevice))),
        bytes(bytes) {
    if (cpu::observer != nullptr) cpu::observer->keep(to_pointer(address));
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  Context* context;  ///< null after a reset
  const CUdeviceptr address;
  const std::size_t bytes;
  bool is_reserved = false;
  std::shared_ptr<Block> while_allocated;
  cpu::TaskPtr last_use;
};

namespace {

struct Usage {
  std::uint64_t reserved = 0;
  std::uint64_t highest_used = 0;
  std::uint64_t highest_reserved = 0;
};

/// Under the lock of graphs.
struct Ledger {
  std::map<CUdeviceptr, std::weak_ptr<Block>> blocks;
  std::map<Context*, Usage> usage;
};

Ledger& ledger() {
  static Ledger& all = *new Ledger;
  return all;
}

std::shared_ptr<Block> block_at(CUdeviceptr address) {
  const auto found = ledger().blocks.find(address);
  return found != ledger().blocks.end() ? found->second.lock() : nullptr;
}

std::vector<std::shared_ptr<Block>> blocks_of(const Context& context) {
  std::vector<std::shared_ptr<Block>> found;
  for (const auto& [address, weak] : ledger().blocks) {
    std::shared_ptr<Block> block = weak.lock();
    if (block != nullptr && block->context == &context) found.push_back(std::move(block));
  }
  return found;
}

void unreserve(Block& block) {
  if (std::exchange(block.is_reserved, false))
    ledger().usage[block.context].reserved -= block.bytes;
}

std::shared_ptr<Block> freed_before(Graph& graph, std::span<Node* const> after,
                                    const Context& context, std::size_t bytes) {
  const auto fits = [&](const Block* block, const Graph::BlockUse& use) {
    return use.is_allocated_here && use.freed_by != nullptr && block->context == &context &&
           block->bytes >= bytes;
  };
  std::shared_ptr<Block> found;
  if (std::ranges::none_of(graph.blocks,
                           [&](const auto& entry) { return fits(entry.first, entry.second); }))
    return found;
  visit_ancestors(after, [&](Node& node) {
    if (node.type != CU_GRAPH_NODE_TYPE_MEM_FREE) return true;
    const std::shared_ptr<Block>& block = std::get<MemoryOperation>(node.operation).block;
    const Graph::BlockUse& use = graph.blocks.at(block.get());
    if (use.freed_by == &node && fits(block.get(), use)) found = block;
    return found == nullptr;
  });
  return found;
}

}  // namespace

Block::~Block() {
  const GraphLock lock;
  if (context == nullptr) return;
  unreserve(*this);
  ledger().blocks.erase(address);
  guarded([&] { context->device.memory().release(to_pointer(address)); });
}

MemoryOperation make_allocation(Graph& graph, std::span<Node* const> after,
                                CUDA_MEM_ALLOC_NODE_PARAMS& parameters) {
  const CUmemPoolProps& pool = parameters.poolProps;
  require(pool.allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
          pool.handleTypes == CU_MEM_HANDLE_TYPE_NONE &&
          pool.location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  require(parameters.bytesize > 0 &&
          (parameters.accessDescCount == 0 || parameters.accessDescs != nullptr));
  Context& context = primary_context(pool.location.id);
  std::shared_ptr<Block> block = freed_before(graph, after, context, parameters.bytesize);
  if (block == nullptr) {
    block = std::make_shared<Block>(context, parameters.bytesize);
    ledger().blocks[block->address] = block;
  }
  parameters.dptr = block->address;
  return {block,
          parameters,
          {parameters.accessDescs, parameters.accessDescs + parameters.accessDescCount}};
}

MemoryOperation make_release(Graph& graph, CUdeviceptr address) {
  std::shared_ptr<Block> block = block_at(address);
  require(block != nullptr);
  const auto use = graph.blocks.find(block.get());
  require(use == graph.blocks.end() || use->second.freed_by == nullptr);
  return {.block = std::move(block), .parameters = {.dptr = address}};
}

void reserve_blocks(std::span<const BlockEvent> events) {
  for (const auto& [block, allocates] : events) {
    require(block->context != nullptr);
    if (!allocates || std::exchange(block->is_reserved, true)) continue;
    Usage& usage = ledger().usage[block->context];
    usage.reserved += block->bytes;
    usage.highest_used = std::max(usage.highest_used, usage.reserved);
    usage.highest_reserved = std::max(usage.highest_reserved, usage.reserved);
  }
}

void use_blocks(std::span<const BlockEvent> events, bool frees_first, const cpu::TaskPtr& launch) {
  std::map<const Block*, bool> is_allocated;
  for (const auto& [block, allocates] : events) {
    const auto [entry, is_first] =
        is_allocated.emplace(block.get(), block->while_allocated != nullptr);
    require(entry->second != allocates || (allocates && is_first && frees_first));
    entry->second = allocates;
  }
  reserve_blocks(events);
  for (const auto& [block, allocates] : events) {
    block->while_allocated = allocates ? block : nullptr;
    block->last_use = launch;
  }
}

bool free_graph_memory(CUdeviceptr address, const cpu::TaskPtr& last_use) {
  std::shared_ptr<Block> block;
  cpu::Scheduler* scheduler = nullptr;
  {
    const GraphLock lock;
    block = block_at(address);
    if (block == nullptr) return false;
    require(std::exchange(block->while_allocated, nullptr) != nullptr);
    if (last_use == nullptr || last_use->done) return true;
    block->last_use = last_use;
    scheduler = &block->context->scheduler;
  }
  call_after(*scheduler, last_use, [block] {});
  return true;
}

void forget_graph_memory(Context& context) {
  const GraphLock lock;
  for (const std::shared_ptr<Block>& block : blocks_of(context)) {
    ledger().blocks.erase(block->address);
    block->context = nullptr;
    block->while_allocated = nullptr;
  }
  ledger().usage.erase(&context);
}

extern "C" {

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return with_device(device, [&](Context& context) {
    const GraphLock lock;
    const Usage& usage = ledger().usage[&context];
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
    Usage& usage = ledger().usage[&context];
    (attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ? usage.highest_used : usage.highest_reserved) =
        usage.reserved;
  });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return with_device(device, [](Context& context) {
    const GraphLock lock;
    for (const std::shared_ptr<Block>& block : blocks_of(context)) {
      if (block->while_allocated != nullptr ||
          (block->last_use != nullptr && !block->last_use->done))
        continue;
      os::discard_pages(to_pointer(block->address), block->bytes);
      unreserve(*block);
    }
  });
}

}  // extern "C"
}  // namespace anywarp::driver
