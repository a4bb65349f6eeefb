// Loading parses a module and lays out its variables. Kernels are compiled when first launched.
#include "cpu/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "abi/device_model.h"
#include "cpu/error.h"
#include "cpu/kernel/services.h"
#include "cpu/memory/alignment.h"
#include "cpu/observed.h"
#include "cpu/observer.h"
#include "cpu/tiers/first_code.h"
#include "producers/load.h"
#include "ptx/migration.h"
#include "ptx/refusals.h"
#include "support/demangle.h"
#include "support/float_environment.h"

namespace anywarp::cpu {
namespace {

std::shared_ptr<const ptx::Module> parse_for_device(std::string_view text) {
  const support::DefaultFloatEnvironment environment;
  const std::optional<std::string> migrated = ptx::migrated_ptx(text);
  auto syntax =
      std::make_shared<ptx::Module>(producers::load(migrated ? *migrated : text, "<ptx>"));
  if (observer != nullptr) syntax->variable_gap = observer->needs.variable_gap;
  const abi::DeviceModel& model = abi::device_model();
  if (syntax->architecture > model.architecture) {
    throw Error(CUDA_ERROR_NO_BINARY_FOR_GPU,
                fmt::format("the PTX is for sm_{}, and the CPU device is sm_{}",
                            syntax->architecture, model.architecture));
  }
  ptx::check_target(*syntax, {.number = model.architecture});
  return syntax;
}

jit::Options compiler_options() {
  jit::Options options = jit::Options::from_environment();
  if (observer != nullptr) {
    options.tool = observer->needs.tool;
    options.seed = observer->needs.seed;
  }
  return options;
}

void check_size(std::string_view owner, std::string_view what, std::size_t bytes,
                std::size_t limit) {
  if (bytes <= limit) return;
  throw Error(CUDA_ERROR_INVALID_PTX,
              fmt::format("{} has {} bytes of {}; the limit is {}", owner, bytes, what, limit));
}

}  // namespace

Function::Function(Module& module, const ptx::Function& kernel)
    : module_(module),
      syntax_(kernel),
      name_(kernel.name),
      layout_(ptx::kernel_layout(module.syntax(), kernel)),
      texture_uses_(lower::find_texture_uses(module.syntax(), kernel)),
      argument_words_(ptx::argument_words(kernel, layout_)) {
  const std::string owner = "kernel " + readable_name();
  const abi::DeviceModel& model = abi::device_model();
  check_size(owner, "static shared memory", layout_.static_shared_bytes,
             model.default_shared_bytes);
  check_size(owner, "parameters", layout_.parameter_bytes, model.parameter_bytes);
  max_dynamic_shared_bytes = model.default_shared_bytes - layout_.static_shared_bytes;
}

std::string demangle(const std::string& name) {
  std::string readable = support::demangle(name);
  // Numba's tags are a hundred letters long.
  for (std::size_t at = 0; (at = readable.find("[abi:")) != std::string::npos;) {
    readable.erase(at, std::min(readable.find(']', at), readable.size()) + 1 - at);
  }
  return readable;
}

Tiers& Function::tiers(const jit::Specialization& specialization) {
  std::unique_lock lock(mutex_);
  if (const auto found = tiers_.find(specialization); found != tiers_.end()) return found->second;
  lock.unlock();

  const std::shared_ptr<jit::KernelCache>& cache = module_.kernel_cache();
  const jit::KernelCode& first = first_code(cache, syntax_, readable_name(), specialization);
  lock.lock();
  return tiers_.try_emplace(specialization, cache, syntax_, specialization, first).first->second;
}

unsigned Function::resident_blocks(unsigned threads, std::size_t dynamic_shared_bytes) const {
  const abi::DeviceModel& model = abi::device_model();
  if (threads > layout_.max_threads || dynamic_shared_bytes > max_dynamic_shared_bytes) return 0;
  const std::size_t shared_bytes =
      round_up(layout_.static_shared_bytes + dynamic_shared_bytes + model.reserved_shared_bytes,
               model.shared_unit_bytes);
  return std::min<std::size_t>({model.resident_blocks,
                                model.resident_threads / round_up(threads, abi::kWarpSize),
                                model.shared_bytes / shared_bytes});
}

Module::Arena::Arena(Memory& memory, std::size_t bytes, bool is_managed) : memory_(memory) {
  if (bytes == 0) return;
  allocation_ = memory.allocate(bytes + abi::kArenaAlignment, MemoryKind::kVariables,
                                is_managed ? kHasManagedVariables : 0);
  const auto address = reinterpret_cast<std::uintptr_t>(allocation_);
  start_ = allocation_ + (round_up(address, abi::kArenaAlignment) - address);
  const os::OpenKeys open(memory.key().set());
  if (observer == nullptr || observer->needs.variable_gap == 0) std::memset(start_, 0, bytes);
}

Module::Arena::~Arena() {
  if (allocation_ != nullptr) memory_.release(allocation_);
}

Module::Module(Device& device, std::string_view text)
    : device_(device),
      syntax_(parse_for_device(text)),
      layout_(ptx::module_layout(*syntax_)),
      globals_(device.memory(), layout_.global_bytes,
               std::ranges::any_of(syntax_->variables, &ptx::Variable::is_managed)),
      constants_(device.memory(), layout_.constant_bytes),
      kernel_cache_(std::make_shared<jit::KernelCache>(syntax_, services(), compiler_options())) {
  check_size("the module", "__constant__ variables", constant_bytes(),
             abi::device_model().constant_bytes);
  const support::DefaultFloatEnvironment environment;
  const os::OpenKeys open(device.memory().key().set());
  ptx::write_initial_values(*syntax_, layout_, globals(), constants());
  if (observer == nullptr) return;
  for (const ptx::Variable& variable : syntax_->variables) {
    if (variable.space != ptx::Space::kShared && variable.linkage != ptx::Linkage::kExtern)
      observer->name_variable(memory_of(variable), variable);
  }
}

Function* Module::function_for(const ptx::Function* kernel) {
  if (kernel == nullptr || !kernel->is_kernel || !kernel->is_defined) return nullptr;
  const std::scoped_lock lock(mutex_);
  return &functions_.try_emplace(kernel, *this, *kernel).first->second;
}

Function* Module::find_function(std::string_view name) {
  return function_for(syntax_->find_kernel(name));
}

Function* Module::function_at(std::uint64_t address) {
  return function_for(ptx::function_at(*syntax_, address));
}

std::span<std::byte> Module::find_variable(std::string_view name) const {
  const ptx::Variable* variable = syntax_->find_variable(name);
  if (variable == nullptr || variable->space == ptx::Space::kShared) return {};
  return memory_of(*variable);
}

std::span<std::byte> Module::memory_of(const ptx::Variable& variable) const {
  std::byte* arena = variable.space == ptx::Space::kConst ? constants() : globals();
  return {arena + layout_.offsets[syntax_->index_of(variable)], variable.size};
}

}  // namespace anywarp::cpu
