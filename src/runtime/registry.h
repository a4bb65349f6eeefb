// The kernels and variables that the program has registered, by their addresses on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/driver_table.h"
#include "runtime/loader.h"
#include "runtime/managed.h"

namespace anywarp::runtime {

/// What one translation unit, or several that were linked, became on one device.
struct LoadedModule {
  CUcontext context = nullptr;  ///< null if it is the program's own, which may be gone
  DriverLibrary* code = nullptr;
  CUmodule handle = nullptr;
  cudaError_t error = cudaSuccess;  ///< from loading it, which is tried once
};

/// One translation unit of the program, from its registration until it is unloaded.
struct RegisteredUnit {
  const void* bundle = nullptr;
  std::vector<const void*> symbols;
  std::map<unsigned, std::shared_ptr<DriverLibrary>> by_architecture;
  std::map<int, std::shared_ptr<LoadedModule>> by_device;       ///< see bound_place
  std::shared_ptr<ManagedVariables> managed;                    ///< null until it is first loaded
  std::vector<std::pair<void**, const char*>> managed_shadows;  ///< with their variables' names
};

/// A kernel on one device.
struct LoadedKernel {
  CUfunction function = nullptr;
  // These are null for a kernel that the program has not registered here.
  LoadedModule* module = nullptr;
  const char* name = nullptr;
};

struct Variable {
  CUdeviceptr address = 0;
  std::size_t size = 0;
};

/// A unit is loaded on a device when one of its symbols is first used there. Safe to use from
/// several threads.
class Registry {
 public:
  enum class Kind : std::uint8_t { kKernel, kVariable, kManaged };

  RegisteredUnit* add_unit(const void* bundle);
  void add_symbol(RegisteredUnit& unit, Kind kind, const void* on_host, const char* name);
  void remove_unit(RegisteredUnit& unit);
  /// For a device whose context is about to be destroyed.
  void forget_device(int device);

  /// False if there is device code, and a GPU of this architecture can run none of it.
  bool has_use_for_gpu(unsigned architecture);

  /// On the calling thread's device, whose context must be current. These throw Failure.
  /// A kernel may be named by its address on the host, or by any handle that the driver knows.
  LoadedKernel kernel(const void* address_or_handle);
  CUkernel kernel_handle(const void* address_or_handle);
  Variable variable(const void* on_host);
  /// Null unless it is a registered kernel that has been looked up.
  const void* host_address(CUfunction function);
  /// Sets the shadow of a __managed__ variable to its address.
  void resolve(void** shadow);

 private:
  struct Symbol {
    RegisteredUnit* unit;
    Kind kind;
    const char* name;
    std::map<int, LoadedKernel> kernels;
  };

  Symbol& find(const void* on_host, Kind kind, cudaError_t otherwise);
  /// Null if it is neither the address nor the handle of anything registered.
  Symbol* find_kernel(const void* address_or_handle);
  LoadedKernel kernel_of(Symbol& symbol);
  LoadedModule& module_of(RegisteredUnit& unit);
  std::vector<RegisteredUnit*> linked_with(RegisteredUnit& unit, unsigned architecture);
  void update_shadows(const ManagedVariables& managed);

  std::mutex mutex_;
  std::list<RegisteredUnit> units_;
  /// Every unit that instantiates a template or an inline variable registers the same address.
  std::unordered_map<const void*, std::vector<Symbol>> symbols_;
  /// The address on the host for each handle that has been given out.
  std::map<const void*, const void*> handles_;
};

Registry& registry();

}  // namespace anywarp::runtime
