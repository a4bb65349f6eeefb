// Bundles to device code in the driver's hands.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/driver_table.h"

namespace anywarp::runtime {

struct ErrorLog;

/// One bundle, or several relocatable ones linked together, for the devices of one architecture.
/// The driver holds it as a library, which belongs to no context. Its kernels therefore have
/// handles that the driver API takes too, and that outlast a reset.
///
/// Its functions need a current context. They throw Failure, after printing what the driver's
/// compiler said, or abi::BundleError.
class DriverLibrary {
 public:
  DriverLibrary(const std::vector<const void*>& bundles, int device);
  DriverLibrary(const DriverLibrary&) = delete;
  DriverLibrary& operator=(const DriverLibrary&) = delete;
  ~DriverLibrary();

  /// Call it once for each context.
  CUmodule load_module();
  /// After `load_module`.
  CUkernel kernel(const char* name);
  /// The names of the code's abi::ManagedRecord variables.
  [[nodiscard]] const std::vector<std::string>& managed_records() const { return managed_records_; }
  /// From every context. False if the driver did not do it, as when the process is ending.
  bool unload();

 private:
  std::list<std::string> migrated_;
  std::string_view ptx_;  ///< in its bundle or in `migrated_`; empty if it had to be linked
  std::string linked_;
  std::vector<std::string> managed_records_;
  /// A driver may compile a library when it is first used, so this must last as long.
  std::unique_ptr<ErrorLog> log_;
  CUlibrary library_ = nullptr;
  bool has_plain_module_ = false;
};

}  // namespace anywarp::runtime
