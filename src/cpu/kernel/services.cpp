// printf, assert, the heap, traps and the clock.
//
// A bad pointer from a kernel ends a service without unwinding, so none holds a lock while it reads
// the kernel's memory.
#include "cpu/kernel/services.h"

#include <fmt/format.h>

#include <string>

#include "abi/device_model.h"
#include "cpu/kernel/waiting.h"
#include "cpu/memory/bad_addresses.h"
#include "cpu/observer.h"
#include "cpu/private_memory.h"
#include "cpu/schedule/grid.h"

namespace anywarp::cpu {
namespace {

using abi::BlockContext;

int print(BlockContext* block, std::uint32_t /*thread*/, const char* format,
          const std::byte* arguments) noexcept {
  if (format == nullptr) return -1;
  Device& device = Grid::of(*block).device();
  std::string text;
  const int count = format_device_printf(text, format, arguments);
  device.console().print(text, device.limit(CU_LIMIT_PRINTF_FIFO_SIZE));
  return count;
}

[[noreturn]] void fail_assertion(BlockContext* block, std::uint32_t thread, const char* condition,
                                 const char* file, std::uint32_t line, const char* function,
                                 std::uint64_t /*character_bytes*/) noexcept {
  const auto text = [](const char* string) { return string != nullptr ? string : ""; };
  Grid& grid = Grid::of(*block);
  grid.tell_observer({.code = CUDA_ERROR_ASSERT,
                      .block = *block,
                      .thread = thread,
                      .line = jit::SourceLine{text(file), line},
                      .what = fmt::format("the assertion `{}` failed", text(condition))});
  grid.device().fail(
      CUDA_ERROR_ASSERT,
      fmt::format("{}:{}: {}: block: [{}], thread: [{}] Assertion `{}` failed.\n", text(file), line,
                  text(function), fmt::join(block->block_index, ","),
                  fmt::join(grid.thread_index(thread), ","), text(condition)));
  os::leave_guarded();
}

[[noreturn]] void trap(BlockContext* block, std::uint32_t thread, abi::Trap reason) noexcept {
  Grid& grid = Grid::of(*block);
  const Grid::Place place{*block, thread, call_site(__builtin_return_address(0))};
  switch (reason) {
    case abi::Trap::kInstruction:
      grid.fail(CUDA_ERROR_LAUNCH_FAILED, place, "trap");
      break;
    case abi::Trap::kStackOverflow:
      grid.fail(CUDA_ERROR_ILLEGAL_ADDRESS, place,
                fmt::format("stack overflow; cudaLimitStackSize is {} bytes",
                            grid.device().limit(CU_LIMIT_STACK_SIZE)),
                Cause::kStackOverflow);
      break;
    case abi::Trap::kBadFunctionPointer:
      grid.fail(CUDA_ERROR_INVALID_PC, place, "call through an invalid function pointer");
      break;
  }
  os::leave_guarded();
}

[[noreturn]] void misaligned(BlockContext* block, std::uint32_t bytes) noexcept {
  Grid::Place place{.block = *block, .instruction = call_site(__builtin_return_address(0))};
  if (block->running_thread != abi::kUnknownThread) place.thread = block->running_thread;
  Grid::of(*block).fail(
      CUDA_ERROR_MISALIGNED_ADDRESS, place,
      fmt::format("misaligned address: this access needs a multiple of {} bytes", bytes));
  os::leave_guarded();
}

[[noreturn]] void object_fault(BlockContext* block, std::uint32_t thread,
                               abi::ObjectFault fault) noexcept {
  Grid& grid = Grid::of(*block);
  const Grid::Place place{*block, thread, call_site(__builtin_return_address(0))};
  switch (fault) {
    case abi::ObjectFault::kBadTexture:
    case abi::ObjectFault::kBadSurface:
      grid.fail(CUDA_ERROR_ILLEGAL_ADDRESS, place,
                fmt::format("use of a {} object that is null or destroyed, or whose array is freed",
                            fault == abi::ObjectFault::kBadTexture ? "texture" : "surface"));
      break;
    case abi::ObjectFault::kLateTexture:
      grid.fail(CUDA_ERROR_LAUNCH_FAILED, place,
                "use of a texture object that was created after the launch");
      break;
    case abi::ObjectFault::kOutsideSurface:
      grid.fail(CUDA_ERROR_ILLEGAL_ADDRESS, place, "access outside a surface",
                Cause::kOutsideSurface);
      break;
    case abi::ObjectFault::kMisalignedSurface:
      grid.fail(CUDA_ERROR_MISALIGNED_ADDRESS, place,
                "a surface's x counts bytes, and must be a multiple of the element's size");
      break;
  }
  os::leave_guarded();
}

void check_address(BlockContext* block, std::uint32_t thread, const std::byte* address) noexcept {
  Grid& grid = Grid::of(*block);
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  if (PrivateMemory{block->state_bytes, grid.parameters().size()}.holds(*block, number) ||
      lies_within(number, block->shared, abi::device_model().shared_bytes) ||
      !is_plain_host_memory(grid.device(), address) || is_launch_buffer(*block, number))
    return;
  grid.fail(
      CUDA_ERROR_ILLEGAL_ADDRESS, {*block, thread, call_site(__builtin_return_address(0))},
      fmt::format("illegal memory access at {}, which is plain host memory; copy it to memory "
                  "from cudaMalloc, or allocate it with cudaMallocManaged",
                  static_cast<const void*>(address)));
  os::leave_guarded();
}

void* allocate_on_heap(BlockContext* block, std::uint32_t /*thread*/,
                       std::uint64_t bytes) noexcept {
  return Grid::of(*block).device().heap().allocate(bytes);
}

void release_on_heap(BlockContext* block, std::uint32_t thread, void* pointer) noexcept {
  Grid& grid = Grid::of(*block);
  if (pointer == nullptr || grid.device().heap().release(pointer)) return;
  grid.fail(CUDA_ERROR_LAUNCH_FAILED, {*block, thread, call_site(__builtin_return_address(0))},
            fmt::format("free of {}, which is not a live result of malloc", pointer));
  os::leave_guarded();
}

/// The handle is the address of the condition's value.
void set_condition(BlockContext* /*block*/, std::uint32_t /*thread*/,
                   std::atomic<std::uint32_t>* handle, std::uint32_t value) noexcept {
  handle->store(value, std::memory_order_relaxed);
}

std::uint32_t raise_event(BlockContext* block, std::uint32_t warp, const abi::Site* site,
                          std::uint32_t lanes, const abi::Operands* operands) noexcept {
  auto& observer = *static_cast<BlockObserver*>(block->observer);
  observer.hear(*site, warp, lanes, *operands);
  return observer.answer;
}

void defer_atomic(BlockContext* block, std::uint32_t /*thread*/, void* address,
                  std::uint64_t operand, abi::DeferredOp op, std::uint32_t bytes) noexcept {
  static_cast<DeferredAtomics*>(block->deferred_atomics)->add(address, operand, op, bytes);
}

std::uint64_t nanoseconds(BlockContext* /*block*/, std::uint32_t /*thread*/) noexcept {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

}  // namespace

const jit::Services& services() {
  static const jit::Services& all = *[] {
    auto* table = new jit::Services{
        {"vprintf", as_service(print)},
        {"__assertfail", as_service(fail_assertion)},
        {"trap", as_service(trap)},
        {"malloc", as_service(allocate_on_heap)},
        {"free", as_service(release_on_heap)},
        {"clock", as_service(nanoseconds)},
    };
    table->emplace("cudaGraphSetConditional", as_service(set_condition));
    table->emplace(abi::kCheckAddressService, as_service(check_address));
    table->emplace("object_fault", as_service(object_fault));
    table->emplace(abi::kEventService, as_service(raise_event));
    table->emplace(abi::kDeferAtomicService, as_service(defer_atomic));
    // These two take the block's state, where the others take its context.
    table->emplace(abi::kReleaseAll, reinterpret_cast<void*>(release_all));
    table->emplace(abi::kReleaseCollectives, reinterpret_cast<void*>(release_collectives));
    table->emplace(abi::kMisalignedService, as_service(misaligned));
    table->merge(copy_services());
    table->merge(nested_launch_services());
    return table;
  }();
  return all;
}

}  // namespace anywarp::cpu
