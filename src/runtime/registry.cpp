// Registration, as the code that Clang adds to each translation unit calls it, and look-up.
//
// A launch such as `add<<<1, 1>>>()` names its kernel only by the address of a stub on the host,
// while the driver wants a function in a loaded module. So before main, each unit registers its
// bundle, and the device's name for each such address. Nothing is loaded then. The first look-up on
// a device goes from the address to its unit, and gathers the units that are linked with it. They
// become one DriverLibrary for that device's architecture, and one LoadedModule for the device. A
// reset forgets the modules and keeps the libraries.
#include "runtime/registry.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "abi/ptx_choice.h"
#include "runtime/call.h"
#include "runtime/loader.h"
#include "support/internal_error.h"
#include "support/os.h"

namespace anywarp::runtime {
namespace {

bool is_relocatable(const RegisteredUnit& unit) {
  return abi::is_bundle(unit.bundle) &&
         std::ranges::any_of(abi::read_embedded_bundle(unit.bundle), &abi::Section::relocatable);
}

/// Errors do not matter here: at exit the driver may be gone already.
void unload(RegisteredUnit& unit) {
  bool is_unloaded = false;
  for (const auto& [architecture, code] : unit.by_architecture) {
    if (code.use_count() == 1) is_unloaded |= code->unload();
  }
  CUcontext previous = nullptr;
  if (!is_unloaded || driver().cuCtxGetCurrent(&previous) != CUDA_SUCCESS) return;
  for (const auto& [device, module] : unit.by_device) {
    if (module->context == nullptr || !has_same_context(device)) continue;
    driver().cuCtxSetCurrent(module->context);
    unit.managed->free_all();
  }
  driver().cuCtxSetCurrent(previous);
}

/// For a handle that came from the driver API, or from another copy of the runtime.
CUfunction function_of_handle(const void* handle) {
  // The driver would read through the pointer, and handles never lie in a program's own image.
  require(os::image_of(handle) == nullptr, cudaErrorInvalidResourceHandle);
  void* const pointer = const_cast<void*>(handle);
  CUfunction function = nullptr;
  const CUresult result = driver().cuKernelGetFunction(&function, static_cast<CUkernel>(pointer));
  if (result == CUDA_ERROR_INVALID_HANDLE) return static_cast<CUfunction>(pointer);
  check(result);
  return function;
}

}  // namespace

Registry& registry() {
  // Never destroyed: units leave it while the process exits.
  [[clang::no_destroy]] static Registry all;
  return all;
}

RegisteredUnit* Registry::add_unit(const void* bundle) {
  const std::scoped_lock lock(mutex_);
  return &units_.emplace_back(RegisteredUnit{.bundle = bundle});
}

void Registry::add_symbol(RegisteredUnit& unit, Kind kind, const void* on_host, const char* name) {
  const std::scoped_lock lock(mutex_);
  unit.symbols.push_back(on_host);
  if (kind == Kind::kManaged) {
    unit.managed_shadows.emplace_back(static_cast<void**>(const_cast<void*>(on_host)), name);
  }
  symbols_[on_host].push_back({.unit = &unit, .kind = kind, .name = name});
}

void Registry::remove_unit(RegisteredUnit& unit) {
  const std::scoped_lock lock(mutex_);
  for (const void* on_host : unit.symbols) {
    std::vector<Symbol>& symbols = symbols_[on_host];
    std::erase_if(symbols, [&](const Symbol& symbol) { return symbol.unit == &unit; });
    if (symbols.empty()) symbols_.erase(on_host);
  }
  std::erase_if(handles_, [&](const auto& entry) {
    return std::ranges::count(unit.symbols, entry.second) != 0;
  });
  unload(unit);
  units_.remove_if([&](const RegisteredUnit& other) { return &other == &unit; });
  // A library that is unloaded takes its copy of the runtime along, so leave nothing allocated.
  if (units_.empty()) symbols_ = decltype(symbols_)();
}

void Registry::forget_device(int device) {
  const std::scoped_lock lock(mutex_);
  // The other devices' kernels too, since a look-up renews the addresses of managed variables.
  for (auto& [on_host, symbols] : symbols_) {
    for (Symbol& symbol : symbols) symbol.kernels.clear();
  }
  for (RegisteredUnit& unit : units_) {
    unit.by_device.erase(device);
    if (unit.managed && unit.managed->forget_device(device)) update_shadows(*unit.managed);
  }
}

bool Registry::has_use_for_gpu(unsigned architecture) {
  const std::scoped_lock lock(mutex_);
  // Units that are linked together run together or not at all.
  std::map<const void*, bool> runs_by_group;
  for (const RegisteredUnit& unit : units_) {
    try {
      const std::vector<abi::Section> sections = abi::read_embedded_bundle(unit.bundle);
      const void* group = is_relocatable(unit) ? os::image_of(unit.bundle) : unit.bundle;
      runs_by_group.try_emplace(group, true).first->second &=
          abi::choose_ptx(sections, {architecture}) != nullptr;
    } catch (const abi::BundleError&) {
      return true;  // no device runs it, and loading it says why
    }
  }
  return units_.empty() ||
         std::ranges::any_of(runs_by_group, [](const auto& group) { return group.second; });
}

void Registry::update_shadows(const ManagedVariables& managed) {
  for (const RegisteredUnit& unit : units_) {
    if (unit.managed.get() != &managed) continue;
    for (const auto& [shadow, name] : unit.managed_shadows) {
      std::atomic_ref(*shadow).store(to_pointer(managed.address_of_variable(name)));
    }
  }
}

void Registry::resolve(void** shadow) {
  const std::scoped_lock lock(mutex_);
  module_of(*find(static_cast<void*>(shadow), Kind::kManaged, cudaErrorInvalidSymbol).unit);
  require(*shadow != nullptr, cudaErrorInvalidSymbol);
}

Registry::Symbol& Registry::find(const void* on_host, Kind kind, cudaError_t otherwise) {
  const auto found = symbols_.find(on_host);
  require(found != symbols_.end() && found->second.front().kind == kind, otherwise);
  return found->second.front();
}

/// Device code links across the relocatable units of one executable or shared library.
std::vector<RegisteredUnit*> Registry::linked_with(RegisteredUnit& unit, unsigned architecture) {
  if (!is_relocatable(unit)) return {&unit};
  const auto code_of = [&](const RegisteredUnit& each) {
    const auto found = each.by_architecture.find(architecture);
    return found != each.by_architecture.end() ? found->second.get() : nullptr;
  };
  std::vector<RegisteredUnit*> group;
  const void* image = os::image_of(unit.bundle);
  for (RegisteredUnit& other : units_) {
    if (!other.by_device.contains(bound_place()) && code_of(other) == code_of(unit) &&
        is_relocatable(other) && os::image_of(other.bundle) == image) {
      group.push_back(&other);
    }
  }
  return group;
}

LoadedModule& Registry::module_of(RegisteredUnit& unit) {
  const OutsideCapture outside_capture;
  const int device = bound_place();
  if (!unit.by_device.contains(device)) {
    const unsigned architecture = architecture_of(driver(), current_device());
    const std::vector<RegisteredUnit*> group = linked_with(unit, architecture);
    support::ensure(std::ranges::count(group, &unit) == 1, "a unit is among those linked with it");
    std::vector<const void*> bundles(group.size());
    std::ranges::transform(group, bundles.begin(), &RegisteredUnit::bundle);
    const auto module = std::make_shared<LoadedModule>();
    if (device == current_device()) module->context = bound_context();
    std::shared_ptr<ManagedVariables> managed = group.front()->managed;
    if (managed == nullptr) managed = std::make_shared<ManagedVariables>();
    try {
      if (!unit.by_architecture.contains(architecture)) {
        const auto code = std::make_shared<DriverLibrary>(bundles, current_device());
        for (RegisteredUnit* member : group) member->by_architecture[architecture] = code;
      }
      module->code = unit.by_architecture.at(architecture).get();
      managed->declare(module->code->managed_records());
      module->handle = module->code->load_module();
    } catch (...) {
      module->error = code_of_exception();
      require(module->error != cudaErrorMemoryAllocation && module->error != cudaErrorNotPermitted,
              module->error);  // these may pass
    }
    for (RegisteredUnit* member : group) {
      member->by_device[device] = module;
      member->managed = managed;
    }
  }
  LoadedModule& module = *unit.by_device[device];
  require(module.error == cudaSuccess, module.error);
  if (unit.managed->bind(module.handle, device)) update_shadows(*unit.managed);
  return module;
}

Registry::Symbol* Registry::find_kernel(const void* address_or_handle) {
  require(address_or_handle != nullptr, cudaErrorInvalidDeviceFunction);
  const auto handle = handles_.find(address_or_handle);
  const auto found = symbols_.find(handle != handles_.end() ? handle->second : address_or_handle);
  if (found == symbols_.end()) return nullptr;
  require(found->second.front().kind == Kind::kKernel, cudaErrorInvalidResourceHandle);
  return &found->second.front();
}

LoadedKernel Registry::kernel(const void* address_or_handle) {
  {
    const std::scoped_lock lock(mutex_);
    if (Symbol* symbol = find_kernel(address_or_handle)) return kernel_of(*symbol);
  }
  return {.function = function_of_handle(address_or_handle)};
}

CUkernel Registry::kernel_handle(const void* address_or_handle) {
  const LoadedKernel found = kernel(address_or_handle);
  const std::scoped_lock lock(mutex_);
  if (!symbols_.contains(address_or_handle)) {
    require(found.function != address_or_handle, cudaErrorInvalidResourceHandle);
    return static_cast<CUkernel>(const_cast<void*>(address_or_handle));
  }
  support::ensure(found.module != nullptr, "a registered kernel has a module once it is found");
  CUkernel handle = found.module->code->kernel(found.name);
  handles_[handle] = address_or_handle;
  return handle;
}

LoadedKernel Registry::kernel_of(Symbol& symbol) {
  LoadedKernel& kernel = symbol.kernels[bound_place()];
  if (kernel.function == nullptr) {
    kernel.module = &module_of(*symbol.unit);
    kernel.name = symbol.name;
    const CUresult result =
        driver().cuModuleGetFunction(&kernel.function, kernel.module->handle, symbol.name);
    if (result == CUDA_ERROR_NOT_FOUND) {
      complain(std::string("the device code lacks the kernel ") + symbol.name);
      throw Failure{cudaErrorInvalidDeviceFunction};
    }
    check(result);
  }
  return kernel;
}

const void* Registry::host_address(CUfunction function) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [on_host, symbols] : symbols_) {
    for (const auto& [place, kernel] : symbols.front().kernels) {
      if (kernel.function == function) return on_host;
    }
  }
  return nullptr;
}

Variable Registry::variable(const void* on_host) {
  const std::scoped_lock lock(mutex_);
  // Host code names a managed variable by its true address.
  for (const RegisteredUnit& unit : units_) {
    const auto* storage = unit.managed ? unit.managed->at(on_host) : nullptr;
    if (storage != nullptr) return {.address = storage->address, .size = storage->size};
  }
  const Symbol& symbol = find(on_host, Kind::kVariable, cudaErrorInvalidSymbol);
  Variable variable;
  const CUresult result = driver().cuModuleGetGlobal(&variable.address, &variable.size,
                                                     module_of(*symbol.unit).handle, symbol.name);
  require(result != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidSymbol);
  check(result);
  return variable;
}

// These run before main, and start no driver. A forked child leaves the registry alone, since
// another thread may have held its lock.
extern "C" {

ANYWARP_EXPORT RegisteredUnit* __cudaRegisterFatBinary(const void* wrapper) {
  struct Wrapper {
    int magic;
    int version;
    const void* bundle;
  };
  if (is_forked_child()) return nullptr;
  return registry().add_unit(static_cast<const Wrapper*>(wrapper)->bundle);
}

ANYWARP_EXPORT void __cudaRegisterFatBinaryEnd(RegisteredUnit* /*unit*/) {}

ANYWARP_EXPORT void __cudaUnregisterFatBinary(RegisteredUnit* unit) {
  if (!is_forked_child()) registry().remove_unit(*unit);
}

ANYWARP_EXPORT void __cudaRegisterFunction(RegisteredUnit* unit, const void* on_host,
                                           const char* name, const char* /*name*/,
                                           int /*thread_limit*/, void* /*thread*/, void* /*block*/,
                                           void* /*block_size*/, void* /*grid_size*/,
                                           int* /*warp_size*/) {
  if (unit != nullptr) registry().add_symbol(*unit, Registry::Kind::kKernel, on_host, name);
}

ANYWARP_EXPORT void __cudaRegisterVar(RegisteredUnit* unit, const void* on_host, const char* name,
                                      const char* /*name*/, int /*is_extern*/, std::size_t /*size*/,
                                      int /*is_constant*/, int /*is_global*/) {
  if (unit != nullptr) registry().add_symbol(*unit, Registry::Kind::kVariable, on_host, name);
}

ANYWARP_EXPORT void __cudaRegisterManagedShadow(RegisteredUnit* unit, void* shadow,
                                                const char* name, const char* /*name*/,
                                                int /*is_extern*/, std::size_t /*size*/,
                                                int /*is_constant*/, int /*is_global*/) {
  if (unit != nullptr) registry().add_symbol(*unit, Registry::Kind::kManaged, shadow, name);
}

// Host code calls this for each use of a __managed__ variable, and has no way to hear of an error.
ANYWARP_EXPORT void* __cudaResolveManagedShadow(void** shadow) {
  if (void* address = std::atomic_ref(*shadow)) return address;
  const cudaError_t error = with_context([&](const Driver& /*cu*/) { registry().resolve(shadow); });
  if (error != cudaSuccess) {
    complain(std::string("cannot reach a __managed__ variable: ") + cudaGetErrorString(error));
    std::abort();
  }
  return *shadow;
}

}  // extern "C"
}  // namespace anywarp::runtime
