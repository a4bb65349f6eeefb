// The runtime API that kernels call: launches, streams, events, memory and the last error.
//
// A thread of a running grid may launch another grid, which may have to be compiled first, and the
// parent is done only when its children are. The compiler turns
//
//     child<<<4, 32>>>(x);
//
// into three steps. The thread asks for a buffer for that kernel and shape, stores x there, and
// launches the buffer. `configure` checks the kernel and shape, and keeps them under the buffer's
// address. Only `launch_configured` makes the child's Grid, since its code depends on the
// arguments, and gives it to the scheduler as a part of the parent's task.
//
// What a grid's threads have made is kept in its Offspring, under one lock, since its blocks run on
// several workers. Each function here is a service (abi/block.h) that goes through `serve`, which
// takes that lock and turns a refusal into the thread's last error.
#include <driver_types.h>
#include <fmt/core.h>

#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "abi/device_model.h"
#include "abi/error_text.h"
#include "cpu/error.h"
#include "cpu/kernel/services.h"
#include "cpu/memory/transfer.h"
#include "cpu/observer.h"
#include "cpu/schedule/grid.h"

namespace anywarp::cpu {

using Handle = std::uint64_t;
using BlockIndex = std::array<std::uint32_t, 3>;
using ThreadKey = std::pair<BlockIndex, std::uint32_t>;

/// Where a thread stores a launch's arguments. Even an empty one has an address of its own.
class ParameterBuffer {
 public:
  explicit ParameterBuffer(std::size_t bytes) : lines_((bytes / sizeof(Line)) + 1) {}

  std::byte* start() { return lines_.front().bytes.data(); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::vector<Line> lines_;
};

/// A launch that has not been submitted yet.
struct Child {
  Function* function;
  LaunchShape shape;
  ParameterBuffer buffer;
};

/// A grid's streams and events mean nothing to other grids, and end with it.
struct Offspring {
  std::map<BlockIndex, StreamPtr> block_streams;
  std::map<ThreadKey, StreamPtr> thread_streams;
  std::map<Handle, StreamPtr> streams;
  std::map<Handle, TaskPtr> events;
  std::map<const std::byte*, Child> configured;  ///< by their parameters
  std::map<const std::byte*, ParameterBuffer> parameter_buffers;
  std::map<ThreadKey, cudaError_t> last_errors;
};

namespace {

using abi::BlockContext;

// The values of cudaStreamLegacy, cudaStreamPerThread, cudaStreamTailLaunch and
// cudaStreamFireAndForget.
constexpr Handle kLegacyStream = 1;
constexpr Handle kPerThreadStream = 2;
constexpr Handle kTailStream = 3;
constexpr Handle kFireAndForgetStream = 4;

/// A refusal that the calling thread sees as an error code.
struct Refusal {
  cudaError_t code;
};

void expect(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Refusal{otherwise};
}

Handle new_handle() {
  static std::atomic<Handle> next = 16;
  return next++;
}

/// One thread's call, with its grid's Offspring locked.
class Call {
 public:
  Call(BlockContext& block, std::uint32_t thread)
      : grid(Grid::of(block)),
        key{block.block_index, thread},
        lock_(grid.offspring_mutex, std::defer_lock) {
    // The checker's lock comes first.
    if (grid.watcher() != nullptr) grid.watcher()->needs_device_runtime();
    lock_.lock();
    if (grid.offspring == nullptr) grid.offspring = std::make_shared<Offspring>();
  }

  Offspring& own() { return *grid.offspring; }

  /// The child may have to be compiled, and the grid's other blocks need not wait for that.
  std::shared_ptr<Grid> create_unlocked(Function& function, const LaunchShape& shape,
                                        std::span<const std::byte> parameters) {
    struct Relock {
      std::unique_lock<std::mutex>& lock;
      ~Relock() { lock.lock(); }
    };
    lock_.unlock();
    const Relock relock{lock_};
    return Grid::create(function, shape, parameters, Grid::Origin::kKernel);
  }

  void submit(Handle stream, const TaskPtr& task, const TaskPtr& event = nullptr) {
    Scheduler& scheduler = grid.device().scheduler();
    if (stream == kTailStream) {
      scheduler.submit_tail(Grid::current_task(), task);
    } else {
      scheduler.submit_child(Grid::current_task(), find_stream(stream), task, event);
    }
  }

  /// The last record of an event that is about to be used with `stream`.
  TaskPtr& find_event(Handle event, Handle stream) {
    expect(stream != kTailStream && stream != kFireAndForgetStream);
    const auto found = own().events.find(event);
    expect(found != own().events.end(), cudaErrorInvalidResourceHandle);
    return found->second;
  }

  Grid& grid;
  const ThreadKey key;

 private:
  StreamPtr find_stream(Handle handle) {
    if (handle == kFireAndForgetStream) return nullptr;
    if (handle <= kPerThreadStream) {
      StreamPtr& stream =
          handle <= kLegacyStream ? own().block_streams[key.first] : own().thread_streams[key];
      if (stream == nullptr) stream = std::make_shared<Stream>();
      return stream;
    }
    const auto found = own().streams.find(handle);
    expect(found != own().streams.end(), cudaErrorInvalidResourceHandle);
    return found->second;
  }

  std::unique_lock<std::mutex> lock_;
};

/// Runs `body`, which must not touch the kernel's memory: a fault would leave the lock held.
template <class Body>
cudaError_t serve(BlockContext* block, std::uint32_t thread, Body body) noexcept {
  {
    Call call(*block, thread);
    try {
      body(call);
      return cudaSuccess;
    } catch (const Refusal& refusal) {
      return call.own().last_errors[call.key] = refusal.code;
    } catch (const std::exception& error) {  // the child cannot be compiled
      call.grid.fail(CUDA_ERROR_LAUNCH_FAILED, {*block, thread}, error.what());
    }
  }
  os::leave_guarded();
}

/// As `serve`, and stores what `body` returns.
template <class T, class Body>
cudaError_t answer(BlockContext* block, std::uint32_t thread, T* result, Body body) noexcept {
  T value{};
  const cudaError_t error = serve(block, thread, [&](Call& call) {
    expect(result != nullptr);
    value = body(call);
  });
  if (error == cudaSuccess) *result = value;
  return error;
}

LaunchShape shape_of(const std::byte* grid, const std::byte* block, std::uint32_t shared_bytes) {
  LaunchShape shape{.dynamic_shared_bytes = shared_bytes};
  std::memcpy(&shape.grid, grid, sizeof shape.grid);
  std::memcpy(&shape.block, block, sizeof shape.block);
  return shape;
}

Function& launchable(Call& call, std::uint64_t kernel, const LaunchShape& shape) {
  Function* function = call.grid.module().function_at(kernel);
  expect(function != nullptr, cudaErrorInvalidDeviceFunction);
  expect(!reason_to_refuse(*function, shape), cudaErrorInvalidConfiguration);
  return *function;
}

void submit_launch(Call& call, Handle stream, Function& function, const LaunchShape& shape,
                   const std::byte* buffer) {
  const std::span parameters(buffer, function.layout().parameter_bytes);
  call.submit(stream, make_task(call.create_unlocked(function, shape, parameters)));
}

// <<<...>>> calls these two.

void* configure(BlockContext* block, std::uint32_t thread, std::uint64_t kernel,
                const std::byte* grid_size, const std::byte* block_size,
                std::uint32_t shared_bytes) noexcept {
  const LaunchShape shape = shape_of(grid_size, block_size, shared_bytes);
  std::byte* parameters = nullptr;
  const cudaError_t error = serve(block, thread, [&](Call& call) {
    Function& function = launchable(call, kernel, shape);
    Child child{&function, shape, ParameterBuffer(function.layout().parameter_bytes)};
    parameters = child.buffer.start();
    call.own().configured.emplace(parameters, std::move(child));
  });
  if (Grid& grid = Grid::of(*block); error != cudaSuccess && grid.watcher() != nullptr) {
    const void* call = call_site(__builtin_return_address(0));
    grid.watcher()->refuses_child(*block, thread, grid.module().kernel_cache()->source_line(call),
                                  error);
  }
  return parameters;
}

cudaError_t launch_configured(BlockContext* block, std::uint32_t thread,
                              const std::byte* parameters, Handle stream) noexcept {
  return serve(block, thread, [&](Call& call) {
    const auto child = call.own().configured.extract(parameters);
    expect(!child.empty());
    submit_launch(call, stream, *child.mapped().function, child.mapped().shape, parameters);
  });
}

// The older pair.

constexpr std::size_t kOlderBufferBytes = 4096;

void* get_parameter_buffer(BlockContext* block, std::uint32_t thread, std::uint64_t /*alignment*/,
                           std::uint64_t bytes) noexcept {
  std::byte* start = nullptr;
  serve(block, thread, [&](Call& call) {
    expect(bytes <= kOlderBufferBytes);
    ParameterBuffer buffer(kOlderBufferBytes);
    start = buffer.start();
    call.own().parameter_buffers.emplace(start, std::move(buffer));
  });
  return start;
}

cudaError_t launch(BlockContext* block, std::uint32_t thread, std::uint64_t kernel,
                   const std::byte* parameters, const std::byte* grid_size,
                   const std::byte* block_size, std::uint32_t shared_bytes,
                   Handle stream) noexcept {
  const LaunchShape shape = shape_of(grid_size, block_size, shared_bytes);
  return serve(block, thread, [&](Call& call) {
    const auto buffer = call.own().parameter_buffers.extract(parameters);
    Function& function = launchable(call, kernel, shape);
    expect(function.layout().parameter_bytes <= (buffer.empty() ? 0 : kOlderBufferBytes));
    submit_launch(call, stream, function, shape, parameters);
  });
}

cudaError_t create_stream(BlockContext* block, std::uint32_t thread, Handle* stream,
                          std::uint32_t flags) noexcept {
  return answer(block, thread, stream, [&](Call& call) {
    expect(flags == cudaStreamNonBlocking);
    return call.own().streams.emplace(new_handle(), std::make_shared<Stream>()).first->first;
  });
}

cudaError_t destroy_stream(BlockContext* block, std::uint32_t thread, Handle stream) noexcept {
  return serve(block, thread, [&](Call& call) {
    expect(call.own().streams.erase(stream) == 1, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t create_event(BlockContext* block, std::uint32_t thread, Handle* event,
                         std::uint32_t flags) noexcept {
  return answer(block, thread, event, [&](Call& call) {
    expect(flags == cudaEventDisableTiming);
    return call.own().events.emplace(new_handle(), nullptr).first->first;
  });
}

cudaError_t destroy_event(BlockContext* block, std::uint32_t thread, Handle event) noexcept {
  return serve(block, thread, [&](Call& call) {
    expect(call.own().events.erase(event) == 1, cudaErrorInvalidResourceHandle);
  });
}

cudaError_t record_event(BlockContext* block, std::uint32_t thread, Handle event,
                         Handle stream) noexcept {
  return serve(block, thread, [&](Call& call) {
    TaskPtr& record = call.find_event(event, stream);
    const TaskPtr marker = make_task();
    call.submit(stream, marker);
    record = marker;
  });
}

cudaError_t wait_for_event(BlockContext* block, std::uint32_t thread, Handle stream, Handle event,
                           std::uint32_t flags) noexcept {
  return serve(block, thread, [&](Call& call) {
    expect(flags == 0);
    call.submit(stream, make_task(), call.find_event(event, stream));
  });
}

cudaError_t copy_async(BlockContext* block, std::uint32_t thread, void* to, const void* from,
                       std::uint64_t bytes, std::uint32_t kind, Handle stream) noexcept {
  return serve(block, thread, [&](Call& call) {
    expect(kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
           cudaErrorInvalidMemcpyDirection);
    if (bytes == 0) return;
    expect(to != nullptr && from != nullptr);
    call.submit(stream, make_task(nested_transfer(call.grid.device(), to, from, 0, bytes)));
  });
}

cudaError_t fill_async(BlockContext* block, std::uint32_t thread, void* to, std::uint32_t value,
                       std::uint64_t bytes, Handle stream) noexcept {
  return serve(block, thread, [&](Call& call) {
    if (bytes == 0) return;
    expect(to != nullptr);
    const std::uint32_t pattern = (value & 0xff) * 0x01010101;
    call.submit(stream,
                make_task(nested_transfer(call.grid.device(), to, nullptr, pattern, bytes)));
  });
}

cudaError_t allocate(BlockContext* block, std::uint32_t thread, void** pointer,
                     std::uint64_t bytes) noexcept {
  return answer(block, thread, pointer, [&](Call& call) {
    void* allocation = call.grid.device().heap().allocate(bytes);
    expect(allocation != nullptr, cudaErrorMemoryAllocation);
    return allocation;
  });
}

cudaError_t release(BlockContext* block, std::uint32_t thread, void* pointer) noexcept {
  return serve(block, thread, [&](Call& call) {
    expect(pointer == nullptr || call.grid.device().heap().release(pointer));
  });
}

cudaError_t get_version(BlockContext* block, std::uint32_t thread, int* version) noexcept {
  return answer(block, thread, version, [](Call& /*call*/) { return CUDA_VERSION; });
}

cudaError_t get_device(BlockContext* block, std::uint32_t thread, int* device) noexcept {
  return answer(block, thread, device, [](Call& call) { return call.grid.device().ordinal(); });
}

cudaError_t get_device_count(BlockContext* block, std::uint32_t thread, int* count) noexcept {
  return answer(block, thread, count, [](Call& call) {
    return static_cast<int>(call.grid.device().machine().visible_devices.size());
  });
}

cudaError_t get_attribute(BlockContext* block, std::uint32_t thread, int* value,
                          CUdevice_attribute attribute, int device) noexcept {
  return answer(block, thread, value, [&](Call& call) {
    // The devices are alike.
    expect(static_cast<unsigned>(device) < call.grid.device().machine().visible_devices.size(),
           cudaErrorInvalidDevice);
    const std::optional<int> found = call.grid.device().attribute(attribute);
    expect(found.has_value());
    return found.value_or(0);
  });
}

cudaError_t get_limit(BlockContext* block, std::uint32_t thread, std::size_t* value,
                      std::uint32_t limit) noexcept {
  return answer(block, thread, value, [&](Call& call) {
    expect(limit <= cudaLimitPersistingL2CacheSize, cudaErrorUnsupportedLimit);
    return call.grid.device().limit(static_cast<CUlimit>(limit));
  });
}

cudaError_t peek_at_last_error(BlockContext* block, std::uint32_t thread) noexcept {
  if (GridObserver* watcher = Grid::of(*block).watcher()) watcher->fetches_error(*block, thread);
  Call call(*block, thread);
  const auto found = call.own().last_errors.find(call.key);
  return found != call.own().last_errors.end() ? found->second : cudaSuccess;
}

cudaError_t get_last_error(BlockContext* block, std::uint32_t thread) noexcept {
  if (GridObserver* watcher = Grid::of(*block).watcher()) watcher->fetches_error(*block, thread);
  Call call(*block, thread);
  const auto error = call.own().last_errors.extract(call.key);
  return error.empty() ? cudaSuccess : error.mapped();
}

const char* error_name(BlockContext* /*block*/, std::uint32_t /*thread*/, int error) noexcept {
  return abi::runtime_error_text(error).name;
}

const char* error_string(BlockContext* /*block*/, std::uint32_t /*thread*/, int error) noexcept {
  return abi::runtime_error_text(error).description;
}

}  // namespace

jit::Services nested_launch_services() {
  const jit::Services by_short_name{
      {"GetParameterBufferV2", as_service(configure)},
      {"LaunchDeviceV2", as_service(launch_configured)},
      {"GetParameterBuffer", as_service(get_parameter_buffer)},
      {"LaunchDevice", as_service(launch)},
      {"StreamCreateWithFlags", as_service(create_stream)},
      {"StreamDestroy", as_service(destroy_stream)},
      {"StreamWaitEvent", as_service(wait_for_event)},
      {"EventCreateWithFlags", as_service(create_event)},
      {"EventDestroy", as_service(destroy_event)},
      {"EventRecord", as_service(record_event)},
      {"MemcpyAsync", as_service(copy_async)},
      {"MemsetAsync", as_service(fill_async)},
      {"Malloc", as_service(allocate)},
      {"Free", as_service(release)},
      {"RuntimeGetVersion", as_service(get_version)},
      {"GetDevice", as_service(get_device)},
      {"GetDeviceCount", as_service(get_device_count)},
      {"DeviceGetAttribute", as_service(get_attribute)},
      {"DeviceGetLimit", as_service(get_limit)},
      {"PeekAtLastError", as_service(peek_at_last_error)},
      {"GetLastError", as_service(get_last_error)},
      {"GetErrorName", as_service(error_name)},
      {"GetErrorString", as_service(error_string)},
  };
  jit::Services services;
  for (const auto& [name, function] : by_short_name) {
    services.emplace("cuda" + name, function);
    services.emplace("__cudaCDP2" + name, function);  // see cuda_device_runtime_api.h
  }
  return services;
}

bool is_launch_buffer(const BlockContext& block, std::uint64_t address) {
  Grid& grid = Grid::of(block);
  const std::scoped_lock lock(grid.offspring_mutex);
  const auto* pointer = reinterpret_cast<const std::byte*>(address);
  const auto holds = [&](const auto& buffers) {
    const auto after = buffers.upper_bound(pointer);
    return after != buffers.begin() &&
           pointer < std::prev(after)->first + abi::device_model().parameter_bytes;
  };
  return grid.offspring != nullptr &&
         (holds(grid.offspring->configured) || holds(grid.offspring->parameter_buffers));
}

}  // namespace anywarp::cpu
