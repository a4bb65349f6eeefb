#include "check/checker.h"

#include "abi/managed.h"
#include "check/block_checker.h"
#include "check/launch_checker.h"
#include "check/transfers.h"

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

  /// Whether the access may be tried again. The device itself opens its memory by faulting.
  bool survive_fault(const void* address, const void* instruction, bool is_guarded) {
    if (!state_.regions.is_device_only(address)) return false;
    state_.regions.open_device_memory();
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
  using Lock = std::scoped_lock<std::recursive_mutex>;

  std::unique_ptr<cpu::GridObserver> watch(cpu::Function& function, const cpu::LaunchShape& shape,
                                           const jit::KernelCode& code) override {
    const Lock lock(state_.mutex);
    std::shared_ptr<const std::string>& name = kernel_names_[function.name()];
    if (name == nullptr) name = std::make_shared<std::string>(function.readable_name());
    return check_launch(state_, needs.seed, name, function, shape, code);
  }

  void process_ends() override {
    const Lock lock(state_.mutex);
    for (const auto& [start, region] : state_.regions.all()) report_leak(region);
    state_.reports.flush();
  }

  /// A program that has failed is not expected to tidy up, and Python frees when it pleases.
  void report_leak(const Region& region) {
    if (region.may_leak && !state_.has_failed && !os::runs_python()) state_.reports.leak(region);
  }

  void call_starts() override {
    if (call_depth++ == 0) ++state_.calls;
    state_.has_progressed = true;
  }

  void call_ends() override {
    if (--call_depth > 0) return;
    --state_.calls;
    const std::unique_lock lock(state_.mutex, std::try_to_lock);
    if (!lock.owns_lock()) return;
    state_.reports.flush();
    if (state_.calls == 0) state_.regions.close_device_memory();
  }

  std::byte* allocate(std::size_t bytes, cpu::MemoryKind kind) override {
    const Lock lock(state_.mutex);
    if (state_.running == nullptr) state_.regions.recycle();
    return state_.regions.allocate(bytes, kind);
  }

  void adopt(const cpu::Allocation& allocation) override {
    const Lock lock(state_.mutex);
    state_.regions.adopt(allocation);
  }

  void release(const void* start) override {
    const Lock lock(state_.mutex);
    state_.regions.release(address_of(start));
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
    if (region != nullptr && region->is_freed && region->start == address_of(start))
      state_.reports.double_free(*region);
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
    if (region != nullptr && !region->holds(address_of(start), bytes))
      state_.reports.bad_transfer(address_of(start), bytes, *region);
  }

  void transfer(const cpu::Task& task, const cpu::Strided& to, const cpu::Strided& from,
                cpu::Box box) override {
    const Lock lock(state_.mutex);
    check_transfer(state_, Timeline::job_of(task), to, from, box);
    // The runtime tells a module where it has put a __managed__ variable.
    const Region* target = state_.regions.find(address_of(to.start));
    if (target != nullptr && target->name.starts_with(abi::kManagedPrefix) &&
        from.start != nullptr && box.width == sizeof(void*))
      keep(*reinterpret_cast<const void* const*>(from.start));
  }

  void submit(cpu::Task& task, const cpu::Stream& stream, const cpu::Task* event) override {
    const Lock lock(state_.mutex);
    state_.timeline.submit(task, stream, event);
  }

  void submit_child(cpu::Task& task, const cpu::Task& parent, const cpu::Stream* stream,
                    const cpu::Task* event) override {
    const Lock lock(state_.mutex);
    state_.timeline.submit_child(
        task, parent, stream, event,
        state_.running != nullptr ? state_.running->past_of_launcher() : Knowledge());
  }

  void submit_tail(cpu::Task& task, const cpu::Task& parent) override {
    const Lock lock(state_.mutex);
    state_.timeline.submit_tail(task, parent);
  }

  void host_saw(const cpu::Task& task) override {
    const Lock lock(state_.mutex);
    state_.timeline.host_saw(task);
  }

  void host_saw(const cpu::Stream& stream) override {
    const Lock lock(state_.mutex);
    state_.timeline.host_saw(stream);
  }

  void host_saw_all(const cpu::Stream* legacy) override {
    const Lock lock(state_.mutex);
    state_.timeline.host_saw_all(legacy);
  }

  SharedState state_;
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
