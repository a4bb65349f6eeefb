// The memory of __managed__ variables; abi/managed.h says how code reaches it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/driver_table.h"

namespace anywarp::runtime {

/// The variables of the units that are loaded together. All devices share them.
class ManagedVariables {
 public:
  struct Storage {
    CUdeviceptr allocation = 0;
    CUdeviceptr address = 0;
    std::size_t size = 0;
    int device = 0;  ///< whose reset frees it
  };

  /// Takes the names of their records. Those that it has already do not change.
  void declare(const std::vector<std::string>& records);
  /// Tells a module in the current context where the variables are, unless it knows. Those that
  /// have no memory yet get it, and their initial values. Returns whether it did anything.
  bool bind(CUmodule module, int device);
  /// For a device whose context is about to be destroyed. Returns whether it takes variables along.
  bool forget_device(int device);
  void free_all();

  /// These give null if there is none, or none yet.
  [[nodiscard]] CUdeviceptr address_of_variable(const char* name) const;
  [[nodiscard]] const Storage* at(const void* address) const;

 private:
  std::map<std::string, Storage> by_record_;
  std::set<int> bound_devices_;
};

}  // namespace anywarp::runtime
