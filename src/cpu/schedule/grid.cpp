// What all launches share: limits, the block context, and reports of failure.
#include "cpu/schedule/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "abi/device_model.h"
#include "abi/grid_barrier.h"
#include "cpu/error.h"
#include "cpu/kernel/textures.h"
#include "cpu/kernel/waiting.h"
#include "cpu/memory/bad_addresses.h"
#include "cpu/observed.h"
#include "cpu/observer.h"
#include "support/internal_error.h"

namespace anywarp::cpu {
namespace {

thread_local const TaskPtr* running_task = nullptr;

bool fits(const std::array<unsigned, 3>& size, const std::array<unsigned, 3>& limit) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > limit[axis]) return false;
  }
  return true;
}

/// It is an allocation like any other, so that the checker sees the order which the barrier gives.
std::byte* new_grid_workspace(Memory& memory) {
  std::byte* workspace = memory.allocate(sizeof(abi::GridWorkspace), MemoryKind::kManaged);
  new (workspace) abi::GridWorkspace;
  if (observer != nullptr) observer->keep(workspace);
  return workspace;
}

void check_local_memory(const Function& function) {
  const std::size_t most = abi::device_model().local_bytes;
  if (function.layout().local_bytes <= most) return;
  const ptx::Module& module = function.module().syntax();
  const std::size_t bytes = ptx::deepest_local_bytes(module, *module.find_kernel(function.name()));
  if (bytes <= most) return;
  throw Error(CUDA_ERROR_INVALID_VALUE,
              fmt::format("kernel {} needs {} bytes of local memory, and a thread may have {}",
                          function.readable_name(), bytes, most));
}

/// Whether the launch needs code that tests each address. A wrong yes only makes it slower.
bool may_have_host_pointer(const Function& function, std::span<const std::byte> parameters) {
  // A program that is not position-independent has its heap where ordinary sizes lie too.
  constexpr std::uint64_t kLargestSize = std::uint64_t{1} << 32;
  if (is_in_step_with_host()) return false;
  return std::ranges::any_of(function.argument_words(), [&](const ptx::ArgumentWord word) {
    const std::byte* address = nullptr;
    std::memcpy(static_cast<void*>(&address), &parameters[word.offset], sizeof address);
    return address != nullptr &&
           (word.is_surely_pointer || reinterpret_cast<std::uintptr_t>(address) >= kLargestSize) &&
           is_plain_host_memory(function.module().device(), address);
  });
}

/// No call of the program's is there to return an error to, and the grid is half run.
[[noreturn]] void stop_process(const support::InternalError& error) {
  std::fprintf(stderr, "anywarp: %s\n", error.what());
  std::abort();
}

}  // namespace

std::optional<std::string> reason_to_refuse(const Function& function, const LaunchShape& shape) {
  const ptx::KernelLayout& layout = function.layout();
  const auto [x, y, z] = shape.block;
  const std::uint64_t threads = std::uint64_t{x} * y * z;
  if (std::ranges::count(shape.grid, 0) != 0) return "its grid has no blocks";
  if (threads == 0) return "its blocks have no threads";
  if (threads > layout.max_threads) {
    return fmt::format("a block has {} threads, and this kernel allows {}", threads,
                       layout.max_threads);
  }
  if (const auto most = function.max_dynamic_shared_bytes.load();
      shape.dynamic_shared_bytes > most) {
    return fmt::format("it asks for {} bytes of dynamic shared memory, and this kernel allows {}",
                       shape.dynamic_shared_bytes, most);
  }
  const abi::DeviceModel& model = abi::device_model();
  if (!fits(shape.grid, model.grid_size) || !fits({x, y, z}, model.block_size)) {
    return fmt::format(
        "a grid of ({}) with blocks of ({}, {}, {}) is not allowed; the limits are ({}) and ({})",
        fmt::join(shape.grid, ", "), x, y, z, fmt::join(model.grid_size, ", "),
        fmt::join(model.block_size, ", "));
  }
  if (const auto& required = layout.required_shape; required && shape.block != *required) {
    return fmt::format("its blocks are ({}, {}, {}), and this kernel requires ({}, {}, {})", x, y,
                       z, required->x, required->y, required->z);
  }
  return std::nullopt;
}

Tiers& tiers_for(Function& function, const LaunchShape& shape,
                 std::span<const std::byte> parameters) {
  support::ensure(parameters.size() == function.layout().parameter_bytes,
                  "a launch has all its arguments");
  check_local_memory(function);
  const std::size_t stack_bytes = function.module().device().limit(CU_LIMIT_STACK_SIZE);
  jit::Specialization specialization{.block = shape.block, .stack_bytes = stack_bytes};
  if (function.texture_uses().has_objects) {
    specialization.textures = ObjectTable::get().kinds_for(function.texture_uses(), parameters);
  }
  specialization.has_host_pointer = may_have_host_pointer(function, parameters);
  return function.tiers(specialization);
}

std::shared_ptr<Grid> Grid::create(Function& function, const LaunchShape& shape,
                                   std::span<const std::byte> parameters, Origin origin) {
  support::ensure(shape.blocks() > 0 && shape.block.threads() <= abi::kMaxBlockThreads,
                  "a launch's shape has been checked");
  Tiers& tiers = tiers_for(function, shape, parameters);
  std::shared_ptr<Grid> grid = tiers.first().may_yield ? make_yielding_grid(function, shape, tiers)
                               : observer != nullptr ? make_watched_grid(function, shape, tiers)
                                                     : make_streaming_grid(function, shape, tiers);
  std::ranges::copy(parameters, grid->parameters().begin());
  // A kernel may launch thousands of children, each of which would wait for code of its own.
  if (origin == Origin::kHost) tiers.tune_at_once(grid->place_in_tiers_);
  return grid;
}

Grid::Grid(Function& function, const LaunchShape& shape, Tiers& tiers)
    : device_(function.module().device()),
      tiers_(tiers),
      blocks_(shape.blocks()),
      module_(function.module().shared_from_this()),
      function_(function),
      block_shape_(shape.block),
      parameters_(abi::table_offset(function.layout().parameter_bytes) / sizeof(ParameterLine) +
                  1) {
  static std::atomic<std::uint64_t> next_id = 1;
  launch_.parameters = parameters().data();
  place_in_tiers_.grid = shape.grid;
  place_in_tiers_.parameters = parameters();
  launch_.globals = module_->globals();
  launch_.constants = module_->constants();
  launch_.device = this;
  launch_.own_addresses = device_.machine().addresses.reserved().data();
  launch_.own_address_bytes = device_.machine().addresses.reserved().size();
  if (function.texture_uses().has_objects) {
    const void* table = ObjectTable::get().entries();
    std::memcpy(parameters().data() + abi::table_offset(parameters().size()),
                static_cast<const void*>(&table), sizeof table);
  }
  launch_.grid_id = next_id.fetch_add(1, std::memory_order_relaxed);
  launch_.grid_size = shape.grid;
  launch_.dynamic_shared_bytes = static_cast<std::uint32_t>(shape.dynamic_shared_bytes);
  launch_.multiprocessor_count = device_.multiprocessors();
  if (observer != nullptr) observer_ = observer->watch(function, shape, tiers.first());
  if (shape.is_cooperative) launch_.grid_workspace = new_grid_workspace(device_.memory());
}

Grid::~Grid() {
  const support::KernelInHand in_hand(function_.name());
  observer_.reset();  // before the module, which holds the sites that the observer has heard of
  if (launch_.grid_workspace != nullptr) device_.memory().release(launch_.grid_workspace);
}

std::span<std::byte> Grid::parameters() {
  return std::as_writable_bytes(std::span(parameters_)).first(function_.layout().parameter_bytes);
}

const TaskPtr& Grid::current_task() {
  support::ensure(running_task != nullptr, "only a thread that runs a grid asks for its task");
  return *running_task;
}

bool Grid::needs_large_stack() const {
  constexpr std::size_t kModestLocalBytes = 16 << 10;
  return function_.layout().local_bytes > kModestLocalBytes;
}

Work::Slice Grid::run(Multiprocessor& multiprocessor, const TaskPtr& task) noexcept {
  const support::KernelInHand in_hand(function_.name());
  const os::OpenKeys open(keys_at_launch_ | device_.keys());
  running_task = &task;
  const Watchdog::Slice watched(*this, multiprocessor.index);
  try {
    const Slice slice = run_blocks(multiprocessor);
    fail_if_timed_out();
    if (device_.has_failed()) multiprocessor.deferred_atomics.discard();
    multiprocessor.deferred_atomics.finish();
    // Streaming stores are not ordered by the scheduler's lock alone.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return slice;
  } catch (const std::bad_alloc&) {
    multiprocessor.deferred_atomics.discard();
    device_.fail(CUDA_ERROR_LAUNCH_FAILED,
                 fmt::format("anywarp: kernel {}: no memory for a block's {} bytes of state\n",
                             function_.readable_name(), tiers_.first().state_bytes));
    return Slice::kProgressed;
  } catch (const support::InternalError& error) {
    stop_process(error);
  } catch (const std::exception& error) {
    stop_process(support::InternalError(error.what()));
  }
}

abi::BlockContext& Grid::prepare(Multiprocessor& multiprocessor, const jit::KernelCode& code) {
  if (multiprocessor.storage == nullptr) multiprocessor.storage = device_.spare_storage().take();
  const ptx::KernelLayout& layout = function_.layout();
  const std::size_t gap = module_->syntax().variable_gap;
  // The checker reports an overrun itself, and needs it to be harmless.
  const std::size_t shared_bytes =
      gap != 0 ? abi::device_model().shared_bytes + ((layout.shared_offsets.size() + 2) * gap)
               : layout.dynamic_shared_offset + launch_.dynamic_shared_bytes;
  abi::BlockContext& block =
      multiprocessor.storage->prepare(launch_, code.state_bytes, shared_bytes);
  if (gap == 0 && !layout.shared_offsets.empty()) multiprocessor.storage->seal_margin();
  multiprocessor.storage->run = code.run;
  block.state_bytes = code.state_bytes;
  block.multiprocessor = multiprocessor.index;
  block.deferred_atomics = &multiprocessor.deferred_atomics;
  return block;
}

abi::BlockStatus Grid::call_block(BlockStorage& storage) {
  abi::BlockContext& block = storage.context();
  auto status = abi::BlockStatus::kDone;
  if (observer_ != nullptr) block.observer = &observer_->enter(block, *current_task());
  const auto fault = os::guarded([&] { status = storage.run(&block); });
  if (observer_ != nullptr &&
      !observer_->leave(block, fault ? std::nullopt : std::optional(status))) {
    fail(CUDA_ERROR_LAUNCH_TIMEOUT, {.block = block},
         "deadlock: its threads poll memory that nothing changes", Cause::kDeadlock);
  } else if (fault) {
    report_fault(block, *fault);
  } else if (status == abi::BlockStatus::kDeadlocked) {
    report_deadlock(block);
  } else if (status == abi::BlockStatus::kYielded) {
    progress.note_yield(block);
  } else {
    check_shared_margin(storage);
    progress.add_blocks(1);
  }
  return status;
}

void Grid::set_index(abi::BlockContext& block, std::uint64_t index) const {
  const auto [width, height, depth] = launch_.grid_size;
  const std::uint64_t row = index < width ? 0 : index / width;
  const std::uint64_t z = row < height ? 0 : row / height;
  block.block_index = {static_cast<std::uint32_t>(index - row * width),
                       static_cast<std::uint32_t>(row - z * height), static_cast<std::uint32_t>(z)};
}

std::array<unsigned, 3> Grid::thread_index(std::uint32_t thread) const {
  const auto [width, height, depth] = block_shape_;
  return {thread % width, thread / width % height, thread / width / height};
}

void Grid::tell_observer(const Death& death) {
  if (observer_ != nullptr) observer_->dies(death);
}

void Grid::fail(CUresult code, const Place& place, std::string_view what, Cause cause) {
  std::string message = "anywarp: ";
  std::optional<jit::SourceLine> source;
  if (place.instruction != nullptr)
    source = module_->kernel_cache()->source_line(place.instruction);
  if (source) message += fmt::format("{}:{}: ", source->file, source->line);
  tell_observer({code, cause, place.block, place.thread, source, what});
  message += fmt::format("kernel {}, block [{}]", function_.readable_name(),
                         fmt::join(place.block.block_index, ","));
  if (place.thread) {
    message += fmt::format(", thread [{}]", fmt::join(thread_index(*place.thread), ","));
  }
  device_.fail(code, fmt::format("{}: {}{}", message, what, what.ends_with('\n') ? "" : "\n"));
}

void Grid::fail_if_timed_out() {
  const std::string* message = progress.timeout();
  // The other threads must not wait here, since the observer may be waiting for them.
  if (message == nullptr || device_.has_failed() || is_timing_out_.exchange(true)) return;
  tell_observer({.code = CUDA_ERROR_LAUNCH_TIMEOUT,
                 .block = launch_,
                 .what = "it ran past ANYWARP_KERNEL_TIMEOUT"});
  device_.fail(CUDA_ERROR_LAUNCH_TIMEOUT, *message);
}

void Grid::report_fault(const abi::BlockContext& block, const os::Fault& fault) {
  fail_if_timed_out();
  // That is how the watchdog stops a block.
  if (fault.instruction == nullptr && (is_timing_out_ || device_.has_failed())) return;
  Place place{.block = block, .instruction = fault.instruction};
  // A routine that many accesses share has no line of its own.
  if (!module_->kernel_cache()->source_line(place.instruction)) place.instruction = fault.call;
  // A copy is made at its wait, but the fault is that of the line which started it.
  if (const void* start = PendingCopies::of(block).start_of_copy_in_hand())
    place.instruction = start;
  if (block.running_thread != abi::kUnknownThread) place.thread = block.running_thread;
  switch (fault.kind) {
    case os::Fault::Kind::kBadAddress:
      if (const auto offset = BlockStorage::shared_offset(block, fault.address.value_or(nullptr))) {
        fail(CUDA_ERROR_ILLEGAL_ADDRESS, place,
             fmt::format("illegal memory access at byte {} {}", *offset, describe_shared()));
        break;
      }
      fail(CUDA_ERROR_ILLEGAL_ADDRESS, place,
           fault.address ? describe_illegal_access(device_, *fault.address)
                         : "illegal or misaligned memory access");
      break;
    case os::Fault::Kind::kBadInstruction:
      fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, place, "illegal instruction");
      break;
    case os::Fault::Kind::kLeft:  // the service has said why
      break;
  }
}

std::string Grid::describe_shared() const {
  return fmt::format(
      "of shared memory; the kernel has {} static bytes, and the launch gave it {} dynamic ones",
      function_.layout().static_shared_bytes, launch_.dynamic_shared_bytes);
}

void Grid::check_shared_margin(const BlockStorage& storage) {
  const std::optional<std::size_t> offset = storage.store_in_margin();
  if (!offset) return;
  device_.fail(
      CUDA_ERROR_ILLEGAL_ADDRESS,
      fmt::format(
          "anywarp: kernel {}: illegal store at byte {} {}; `anywarp check` finds the line\n",
          function_.readable_name(), *offset, describe_shared()));
}

void Grid::report_deadlock(const abi::BlockContext& block) {
  // What a GPU with a watchdog gives.
  fail(CUDA_ERROR_LAUNCH_TIMEOUT, {.block = block},
       "deadlock: its threads wait at barriers that can never complete\n" +
           describe_waiters(block.state, "thread(s)"),
       Cause::kDeadlock);
}

}  // namespace anywarp::cpu
