// The first thread that takes the work runs its body. When the body has parts to hand out, the work
// demands more threads, and those leave again when no part is left. So a body that does everything
// itself costs no more than a small copy, and nobody waits for a part that has not been started.
#include "cpu/schedule/native_work.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "cpu/memory/bad_addresses.h"
#include "cpu/observed.h"
#include "cpu/observer.h"
#include "support/brief_lock.h"

namespace anywarp::cpu {
namespace {

/// From its first byte to its last. The largest size if that overflows.
std::size_t extent_of(const abi::NativeRange& range) {
  std::size_t bytes = 0;
  return __builtin_mul_overflow(range.pieces - 1, range.pitch, &bytes) ||
                 __builtin_add_overflow(bytes, range.length, &bytes)
             ? SIZE_MAX
             : bytes;
}

/// Limits the threads of all devices that are in libraries' code at once. OpenBLAS has 128 buffers,
/// and may crash past those. A thread claims parts only once it is admitted, so none that is inside
/// waits for one that is not.
class Admission {
 public:
  Admission() {
    std::unique_lock lock = support::lock_briefly(room().mutex);
    room().has_space.wait(lock, [] { return room().inside < kMostInside; });
    ++room().inside;
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission() {
    const std::unique_lock lock = support::lock_briefly(room().mutex);
    --room().inside;
    room().has_space.notify_one();
  }

 private:
  static constexpr unsigned kMostInside = 120;
  struct Room {
    std::mutex mutex;
    std::condition_variable has_space;
    unsigned inside = 0;
  };
  static Room& room() {
    static Room& room = *new Room;
    return room;
  }
};

class NativeTask final : public Work, abi::NativeRun {
 public:
  NativeTask(Device& device, std::shared_ptr<const NativeCall> call)
      : device_(device), call_(std::move(call)) {
    threads = device.scheduler().multiprocessors();
    is_checked = is_in_step_with_host();
  }

  [[nodiscard]] std::uint64_t demand() const override {
    if (device_.has_failed()) return 0;
    return is_body_free_ ? 1 : std::max<std::int64_t>(0, unclaimed_);
  }

  [[nodiscard]] bool takes_company() const override { return true; }

  Slice run(Multiprocessor& /*multiprocessor*/, const TaskPtr& task) noexcept override {
    const Admission admission;
    const os::OpenKeys open(keys_at_launch_ | device_.keys());
    if (!is_body_free_.exchange(false)) {
      run_parts();
      return Slice::kProgressed;
    }
    task_ = task.get();
    const Clock::time_point start = observer != nullptr ? Clock::now() : Clock::time_point();
    bool is_done = true;
    guard([&] { is_done = call_->work.body(call_->work.state, *this); });
    if (observer != nullptr) observer->native_ran(*task, name(), Clock::now() - start, is_done);
    if (is_done) return Slice::kProgressed;
    std::this_thread::yield();
    is_body_free_ = true;
    return Slice::kPolling;
  }

 private:
  [[nodiscard]] const char* name() const { return call_->work.name; }

  template <class Body>
  void guard(Body body) {
    const std::optional<os::Fault> fault = os::guarded(body);
    if (!fault) return;
    const std::string what = fault->address ? describe_illegal_access(device_, *fault->address)
                                            : "illegal or misaligned memory access";
    die(CUDA_ERROR_ILLEGAL_ADDRESS, what, fault->address);
  }

  void run_parts() {
    // The body changes `count_` and the rest only while no part is claimed or left to claim.
    for (std::int64_t left = 0; (left = unclaimed_--) > 0; --unfinished_) {
      if (!device_.has_failed()) guard([&] { part_(part_state_, count_ - left); });
    }
  }

  bool for_each(std::size_t count, void (*part)(void*, std::size_t),
                void* state) noexcept override {
    part_ = part;
    part_state_ = state;
    unfinished_ = count_ = count;
    unclaimed_ = static_cast<std::int64_t>(count);
    if (count > 1 && threads > 1) device_.scheduler().notice_demand();
    run_parts();
    support::wait_until([&] { return unfinished_ == 0; });
    return !device_.has_failed();
  }

  /// Empty if the bytes all lie in allocations.
  std::string fault_in(const std::byte* start, std::size_t bytes) {
    if (last_ && start >= last_->start && start < last_->start + last_->size &&
        last_->holds(start, bytes))
      return {};
    last_ = device_.find(start);
    if (!last_) {
      return is_plain_host_memory(device_, start)
                 ? "is plain host memory; copy it to memory from cudaMalloc"
                 : fmt::format("is at {}, in no allocation", static_cast<const void*>(start));
    }
    if (last_->holds(start, bytes)) return {};
    // Virtual memory may be mapped in several pieces.
    const std::byte* end = last_->start + last_->size;
    if (const std::optional<Allocation> next = device_.find(end);
        next && next->kind == MemoryKind::kImported && last_->kind == MemoryKind::kImported)
      return fault_in(end, bytes - (end - start));
    return fmt::format("needs {} bytes from byte {} of a {}-byte allocation", bytes,
                       start - last_->start, last_->size);
  }

  bool use(const abi::NativeRange& range, abi::NativeUse how,
           const char* argument) noexcept override {
    if (range.length == 0 || range.pieces == 0) return true;
    const std::string fault =
        fault_in(static_cast<const std::byte*>(range.start), extent_of(range));
    if (!fault.empty()) {
      die(CUDA_ERROR_ILLEGAL_ADDRESS, fmt::format("{} {}", argument, fault), range.start);
    } else if (observer != nullptr) {
      observer->native_use(*task_, name(), range, how, argument);
    }
    return fault.empty();
  }

  void fail(int code, const char* what) noexcept override {
    die(static_cast<CUresult>(code), what, std::nullopt);
  }

  void die(CUresult code, const std::string& what, std::optional<const void*> address) {
    if (observer != nullptr && !device_.has_failed())
      observer->native_dies(*task_, name(), what.c_str(), address);
    device_.fail(code, fmt::format("anywarp: {}: {}\n", name(), what));
  }

  Device& device_;
  const std::shared_ptr<const NativeCall> call_;
  /// Access to a peer may be ended before it runs.
  const os::KeySet keys_at_launch_ = device_.keys();
  const Task* task_ = nullptr;
  std::optional<Allocation> last_;  ///< that a range was found in
  std::atomic<bool> is_body_free_ = true;

  void (*part_)(void*, std::size_t) = nullptr;
  void* part_state_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::int64_t> unclaimed_ = 0;  ///< below 0 after late claims
  std::atomic<std::size_t> unfinished_ = 0;
};

}  // namespace

TaskPtr make_native_task(Device& device, std::shared_ptr<const NativeCall> call) {
  return make_task(std::make_shared<NativeTask>(device, std::move(call)));
}

}  // namespace anywarp::cpu
