#include "check/checker.h"

#include <cerrno>
#include <mutex>

#include "abi/managed.h"
#include "check/block_checker.h"
#include "check/failed_calls.h"
#include "check/host_accesses.h"
#include "check/launch_checker.h"
#include "check/pitch_padding.h"
#include "check/stream_order.h"
#include "check/transfers.h"
#include "cpu/observed.h"

namespace anywarp::check {
namespace {

thread_local unsigned call_depth = 0;

class Checker final : public cpu::Observer {
 public:
  Checker(const std::string& folder, unsigned seed)
      : Observer({.tool = abi::Tool::kCheck,
                  .seed = seed,
                  .variable_gap = kVariableGap,
                  .in_step_with_host = true}),
        state_(folder) {}

  /// Whether the access may be tried again. With no protection key, the device itself opens its
  /// memory by faulting.
  bool survive_fault(const void* address, const void* instruction, bool is_guarded) {
    if (!state_.regions.is_device_only(address)) return false;
    state_.regions.device_pages().open(address);
    if (is_guarded || call_depth > 0) return true;
    findings::HostStack stack = os::call_stack();
    stack.erase(stack.begin(), std::ranges::find(stack, instruction));
    // A stack holds return addresses, which lie just after their instructions.
    stack.resize(std::max<std::size_t>(stack.size(), 1));
    stack.front() = static_cast<const char*>(instruction) + 1;
    const Lock lock(state_.mutex);
    state_.reports.host_access(address_of(address), state_.regions.find(address_of(address)),
                               std::move(stack));
    return true;
  }

 private:
  using Lock = std::scoped_lock<StateLock>;

  /// For the calls that come from the program's own code. A forked child has no checker.
  template <class Body>
  static void for_host(Body body) {
    if (cpu::observer == nullptr || call_depth > 0) return;
    auto& self = static_cast<Checker&>(*cpu::observer);
    const int programs_errno = errno;
    ++call_depth;
    {
      const Lock lock(self.state_.mutex);
      body(self);
    }
    --call_depth;
    errno = programs_errno;
  }

  static void host_accessed(const void* address, std::size_t size, abi::HostAccess how) {
    const Interval bytes{address_of(address), address_of(address) + size};
    if (cpu::observer == nullptr || bytes.empty() ||
        static_cast<Checker*>(cpu::observer)->host_.is_known_harmless(bytes, how))
      return;
    const void* instruction = __builtin_return_address(0);
    for_host([&](Checker& self) { self.host_.check(bytes, how, instruction); });
  }

  static void call_failed(const char* function, int code, bool is_last_error) {
    for_host([&](Checker& self) { check_failed_call(self.state_, function, code, is_last_error); });
  }

  static void library_call_failed(const char* function, int status) {
    for_host([&](Checker& self) {
      if (!self.state_.has_failed) self.state_.reports.failed_library_call(function, status);
    });
  }

  static void error_fetched(int code) {
    for_host([&](Checker& self) { withdraw_fetched_failures(self.state_, code); });
  }

  static void error_returned(int code) {
    for_host([&](Checker& self) { note_returned_error(self.state_, code); });
  }

  const abi::HostWatch* host_watch() override { return &watch_; }
  os::KeySet keys() override { return state_.regions.device_pages().keys(); }

  void refuse(const cpu::Function& function, std::string_view reason) override {
    note_refused_shape(function, reason);
  }

  std::unique_ptr<cpu::GridObserver> watch(cpu::Function& function, const cpu::LaunchShape& shape,
                                           const jit::KernelCode& code) override {
    const Lock lock(state_.mutex);
    std::shared_ptr<const std::string>& name = kernel_names_[function.name()];
    if (name == nullptr) name = std::make_shared<std::string>(function.readable_name());
    return check_launch(state_, needs.seed, name, function, shape, code);
  }

  void process_ends() override {
    const Lock lock(state_.mutex);
    for (const auto& [start, region] : state_.regions.all()) {
      if (region.pitch != 0) check_padding(state_, *state_.regions.find(start));
      report_leak(region);
    }
    state_.reports.flush();
  }

  /// A program that has failed is not expected to tidy up, and Python frees when it pleases.
  void report_leak(const Region& region) {
    if (region.may_leak && !state_.has_failed && !os::runs_python()) state_.reports.leak(region);
  }

  void call_starts() override {
    if (call_depth++ == 0) {
      ++state_.calls;
      forget_cause_of_failure();
    }
    state_.has_progressed = true;
  }

  void call_ends() override {
    if (--call_depth > 0) return;
    --state_.calls;
    state_.regions.device_pages().close();
    const std::unique_lock lock(state_.mutex, std::try_to_lock);
    if (lock.owns_lock()) state_.reports.flush();
  }

  std::byte* allocate(std::size_t bytes, cpu::MemoryKind kind) override {
    const Lock lock(state_.mutex);
    if (SharedState::running == nullptr) state_.regions.recycle();
    std::byte* start = state_.regions.allocate(bytes, kind);
    if (kind == cpu::MemoryKind::kPinned || kind == cpu::MemoryKind::kManaged)
      host_.share({address_of(start), address_of(start) + bytes});
    return start;
  }

  void adopt(const cpu::Allocation& allocation) override {
    const Lock lock(state_.mutex);
    state_.regions.adopt(allocation);
    if (allocation.is_on_host())
      host_.share({address_of(allocation.start), address_of(allocation.start) + allocation.size});
  }

  void release(const void* start) override {
    const Lock lock(state_.mutex);
    if (Region* region = state_.regions.find(address_of(start))) {
      check_padding(state_, *region);
      if (region->freed_by != nullptr) check_free(state_, *region, region->freed_by->before);
      region->freed_by = nullptr;
    }
    state_.regions.release(address_of(start));
  }

  void name_rows(const void* start, std::size_t width, std::size_t pitch) override {
    const Lock lock(state_.mutex);
    Region& region = *state_.regions.find(address_of(start));
    region.row_bytes = width;
    region.pitch = pitch;
  }

  void allocate_in_order(const void* start, const cpu::Task& marker) override {
    const Lock lock(state_.mutex);
    record_allocation(state_, *state_.regions.find(address_of(start)), Timeline::job_of(marker));
  }

  /// Work that does not follow the free may run until the memory is released, and is judged then.
  void free_in_order(const void* start, const cpu::Task* marker) override {
    const Lock lock(state_.mutex);
    Region* region = state_.regions.find(address_of(start));
    if (region == nullptr) return;
    region->freed_at = os::call_stack();
    region->may_leak = false;
    if (marker == nullptr) return check_free(state_, *region, state_.timeline.host());
    region->freed_by = Timeline::job_of(*marker);
  }

  void drop(const void* start) override {
    const Lock lock(state_.mutex);
    if (const Region* region = state_.regions.find(address_of(start))) report_leak(*region);
    release(start);
  }

  void keep(const void* start) override {
    const Lock lock(state_.mutex);
    if (Region* region = state_.regions.find(address_of(start))) region->may_leak = false;
  }

  void bad_release(const void* start) override {
    const Lock lock(state_.mutex);
    const Region* region = state_.regions.find(address_of(start));
    if (region == nullptr || !region->is_freed || region->start != address_of(start)) return;
    state_.reports.double_free(*region);
    note_reported_failure();
  }

  void name_variable(std::span<std::byte> memory, const ptx::Variable& variable) override {
    const Lock lock(state_.mutex);
    state_.regions.add_variable(variable_region(
        variable.space == ptx::Space::kConst ? Region::Kind::kConstant : Region::Kind::kGlobal,
        address_of(memory.data()), memory.size(), kVariableGap, std::string(variable.name)));
  }

  void name_range(const void* start, std::size_t bytes) override {
    const Lock lock(state_.mutex);
    const Region* region = state_.regions.find(address_of(start));
    if (region == nullptr || region->holds(address_of(start), bytes)) return;
    state_.reports.bad_transfer(address_of(start), bytes, *region);
    note_reported_failure();
  }

  void transfer(const cpu::Task& task, const cpu::Strided& to, const cpu::Strided& from,
                cpu::Box box) override {
    const Lock lock(state_.mutex);
    Region* target = state_.regions.find(address_of(to.start));
    // A search at each small copy would cost far more than the copy.
    if (target != nullptr && box.width > target->row_bytes &&
        box.width * box.height * box.depth >= target->size / 2)
      check_padding(state_, *target);
    check_transfer(state_, Timeline::job_of(task), to, from, box);
    host_.transfer(Timeline::job_of(task), to, from, box);
    // The runtime tells a module where it has put a __managed__ variable.
    if (target != nullptr && target->name.starts_with(abi::kManagedPrefix) &&
        from.start != nullptr && box.width == sizeof(void*))
      keep(*reinterpret_cast<const void* const*>(from.start));
  }

  void native_use(const cpu::Task& task, const char* function, const abi::NativeRange& range,
                  abi::NativeUse how, const char* argument) override {
    const Lock lock(state_.mutex);
    Timeline::job_of(task)->function = function;
    check_native_use(state_, Timeline::job_of(task), range, how, argument);
  }

  void native_dies(const cpu::Task& task, const char* function, const char* what,
                   std::optional<const void*> address) override {
    const Lock lock(state_.mutex);
    Job& job = *Timeline::job_of(task);
    job.function = function;
    state_.reports.library_dies(job, what, address.has_value(),
                                address ? state_.regions.find(address_of(*address)) : nullptr);
    state_.has_failed = true;
  }

  void submit(cpu::Task& task, const cpu::Stream& stream, const cpu::Task* event) override {
    const Lock lock(state_.mutex);
    state_.timeline.submit(task, stream, event);
    host_.update();
  }

  void submit_child(cpu::Task& task, const cpu::Task& parent, const cpu::Stream* stream,
                    const cpu::Task* event) override {
    const Lock lock(state_.mutex);
    state_.timeline.submit_child(
        task, parent, stream, event,
        SharedState::running != nullptr ? SharedState::running->past_of_launcher() : Knowledge());
  }

  void submit_tail(cpu::Task& task, const cpu::Task& parent) override {
    const Lock lock(state_.mutex);
    state_.timeline.submit_tail(task, parent);
  }

  void host_saw(const cpu::Task& task) override {
    const Lock lock(state_.mutex);
    state_.timeline.host_saw(task);
    host_.update();
  }

  void host_saw(const cpu::Stream& stream) override {
    const Lock lock(state_.mutex);
    state_.timeline.host_saw(stream);
    host_.update();
  }

  void host_saw_all(const cpu::Stream* legacy) override {
    const Lock lock(state_.mutex);
    state_.timeline.host_saw_all(legacy);
    host_.update();
  }

  SharedState state_;
  abi::HostWatch watch_{.accessed = host_accessed,
                        .call_failed = call_failed,
                        .error_fetched = error_fetched,
                        .error_returned = error_returned,
                        .library_call_failed = library_call_failed};
  HostAccesses host_{state_, watch_};
  std::unordered_map<std::string, std::shared_ptr<const std::string>> kernel_names_;
};

}  // namespace

cpu::Observer& make_checker(const std::string& folder, unsigned seed) {
  // Never destroyed: the program's own static destructors may still use the device.
  static Checker& checker = *new Checker(folder, seed);
  os::filter_faults([](const void* address, const void* instruction, bool is_guarded) {
    return checker.survive_fault(address, instruction, is_guarded);
  });
  return checker;
}

}  // namespace anywarp::check
