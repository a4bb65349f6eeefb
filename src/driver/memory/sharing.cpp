// Memory and events that several processes use.
#include <algorithm>
#include <cstring>
#include <thread>

#include "driver/core/owners.h"
#include "support/os.h"

namespace anywarp::driver {

/// Each record takes a number, and publishes it when its stream gets there.
struct SharedEvent {
  struct Counters {
    std::atomic<std::uint64_t> recorded;
    std::atomic<std::uint64_t> reached;
  };

  explicit SharedEvent(os::Mapping page) : page(std::move(page)) {}
  [[nodiscard]] Counters& counters() const { return *reinterpret_cast<Counters*>(page.data()); }

  os::Mapping page;
  std::unique_ptr<os::SharedPages> exported;
  // Under the event's mutex.
  std::uint64_t awaited = 0;
  std::weak_ptr<cpu::Task> waiter;
};

namespace {

/// What a handle holds. The tags carry the layout's version.
struct Handle {
  using Tag = std::array<char, 12>;
  static constexpr Tag kMemory{"anywarp 1 m"};
  static constexpr Tag kEvent{"anywarp 1 e"};

  Tag tag;
  std::int32_t unused = 0;
  os::SharedPages::Name pages;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};
static_assert(sizeof(Handle) <= CU_IPC_HANDLE_SIZE);

template <class Public>
Public pack(const Handle& handle) {
  Public packed{};
  std::memcpy(packed.reserved, &handle, sizeof handle);
  return packed;
}

template <class Public>
Handle unpack(const Public& packed, const Handle::Tag& tag) {
  Handle handle{};
  std::memcpy(static_cast<void*>(&handle), packed.reserved, sizeof handle);
  require(handle.tag == tag && handle.offset < handle.pages.bytes &&
          handle.bytes <= handle.pages.bytes - handle.offset);
  require(!os::SharedPages::is_own(handle.pages), CUDA_ERROR_INVALID_CONTEXT);
  return handle;
}

os::Mapping open(const Handle& handle, os::Placement placement = {}) {
  std::optional<os::Mapping> mapping = os::SharedPages::open(handle.pages, placement);
  if (mapping) return std::move(*mapping);
  throw cpu::Error(
      CUDA_ERROR_INVALID_HANDLE,
      "what the handle names is gone, or belongs to another user or process namespace");
}

struct Import {
  Context* context;
  Handle handle;
  os::Mapping mapping;
  unsigned opened;
};

struct Imports {
  std::mutex mutex;  ///< held through an opening or a closing, which count
  HandleTable<CUdeviceptr, Import> by_address;
};

Imports& imports() {
  static Imports& all = *new Imports;
  return all;
}

/// Done when an event's counter has reached a number.
class Poll final : public cpu::Work {
 public:
  Poll(std::shared_ptr<SharedEvent> event, std::uint64_t number)
      : event_(std::move(event)), number_(number) {}

  [[nodiscard]] std::uint64_t demand() const override { return is_taken_ || is_over_ ? 0 : 1; }

  Slice run(cpu::Multiprocessor& /*multiprocessor*/,
            const cpu::TaskPtr& /*task*/) noexcept override {
    constexpr std::chrono::microseconds kInterval(50);
    if (is_taken_.exchange(true)) return Slice::kPolling;
    if (event_->counters().reached >= number_) {
      is_over_ = true;
      return Slice::kProgressed;
    }
    std::this_thread::sleep_for(kInterval);
    is_taken_ = false;
    return Slice::kPolling;
  }

 private:
  const std::shared_ptr<SharedEvent> event_;
  const std::uint64_t number_;
  std::atomic<bool> is_taken_ = false;
  std::atomic<bool> is_over_ = false;
};

cpu::TaskPtr publishing(const std::shared_ptr<SharedEvent>& event, std::uint64_t number) {
  return cpu::make_step([event, number](const cpu::TaskPtr& /*task*/) {
    std::atomic<std::uint64_t>& reached = event->counters().reached;
    for (std::uint64_t seen = reached;
         seen < number && !reached.compare_exchange_weak(seen, number);) {
    }
  });
}

}  // namespace

cpu::TaskPtr last_record_of(const std::shared_ptr<SharedEvent>& event, cpu::Scheduler& scheduler) {
  const std::uint64_t number = event->counters().recorded;
  if (event->counters().reached >= number) return nullptr;
  cpu::TaskPtr waiter = event->waiter.lock();
  if (waiter == nullptr || event->awaited != number) {
    event->waiter = waiter = cpu::make_task(std::make_shared<Poll>(event, number));
    event->awaited = number;
    scheduler.submit(std::make_shared<cpu::Stream>(), waiter);
  }
  return waiter;
}

cpu::TaskPtr new_record_of(const std::shared_ptr<SharedEvent>& event) {
  return publishing(event, ++event->counters().recorded);
}

extern "C" {

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return with_context([&](Context& context) {
    const std::optional<cpu::Allocation> found = context.device.find(to_pointer(address));
    require(handle != nullptr && found.has_value());
    const cpu::Allocation allocation = found.value_or(cpu::Allocation{});
    context.scheduler.while_paused([&] {
      const auto [pages, offset] = allocation.memory->share(allocation.start);
      *handle = pack<CUipcMemHandle>(
          {.tag = Handle::kMemory, .pages = pages, .offset = offset, .bytes = allocation.size});
    });
  });
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle packed, unsigned flags) {
  return with_context([&](Context& context) {
    require(address != nullptr && flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    const Handle handle = unpack(packed, Handle::kMemory);
    const std::scoped_lock lock(imports().mutex);
    const auto known = imports().by_address.find_all([&](const Import& import) {
      return import.context == &context && import.handle.pages == handle.pages &&
             import.handle.offset == handle.offset;
    });
    if (!known.empty()) {
      *address = known.front().first;
      ++known.front().second->opened;
      return;
    }
    os::Mapping mapping = open(handle, context.device.memory().on_device());
    std::byte* start = mapping.data() + handle.offset;
    context.device.memory().enter(
        {.start = start, .size = handle.bytes, .kind = cpu::MemoryKind::kImported});
    *address = address_of(start);
    imports().by_address.add(context.resources, *address,
                             std::make_shared<Import>(&context, handle, std::move(mapping), 1));
  });
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return with_context([&](Context& context) {
    context.synchronize();
    const std::scoped_lock lock(imports().mutex);
    const std::shared_ptr<Import> import = imports().by_address.find(address);
    require(import != nullptr);
    if (--import->opened > 0) return;
    import->context->device.memory().release(to_pointer(address));
    imports().by_address.take(address);
  });
}

CUresult cuIpcGetEventHandle(CUipcEventHandle* packed, CUevent handle) {
  return with_context([&](Context& context) {
    const std::shared_ptr<Event> event = events().get(handle);
    require(packed != nullptr);
    require((event->flags & CU_EVENT_INTERPROCESS) != 0, CUDA_ERROR_INVALID_HANDLE);
    const std::scoped_lock lock(event->mutex);
    if (event->shared == nullptr) {
      auto shared = std::make_shared<SharedEvent>(
          os::Mapping(sizeof(SharedEvent::Counters), os::Mapping::Pages::kNormal));
      shared->exported = std::make_unique<os::SharedPages>(shared->page);
      if (event->record != nullptr)
        context.scheduler.submit(std::make_shared<cpu::Stream>(), new_record_of(shared),
                                 event->record);
      event->shared = std::move(shared);
    }
    require(event->shared->exported != nullptr, CUDA_ERROR_INVALID_HANDLE);
    *packed =
        pack<CUipcEventHandle>({.tag = Handle::kEvent, .pages = event->shared->exported->name()});
  });
}

CUresult cuIpcOpenEventHandle(CUevent* handle, CUipcEventHandle packed) {
  return with_context([&](Context& context) {
    require(handle != nullptr);
    auto event = std::make_shared<Event>(context, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
    event->shared = std::make_shared<SharedEvent>(open(unpack(packed, Handle::kEvent)));
    *handle = events().add(context.resources, event);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
