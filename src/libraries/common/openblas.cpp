#include "libraries/common/openblas.h"

#include <filesystem>
#include <stdexcept>

#include "support/os.h"

namespace anywarp::libraries {
namespace {

void* load_openblas() {
  const std::filesystem::path own =
      std::filesystem::canonical(os::locate_code(reinterpret_cast<void*>(&load_openblas)).image);
  std::string reason;
  void* library = os::load_library_with((own.parent_path() / "../../openblas.so").c_str(),
                                        "OPENBLAS_NUM_THREADS=1", reason);
  if (library == nullptr) throw std::runtime_error(reason);
  return library;
}

}  // namespace

void* openblas_function(const char* name) {
  static void* const library = load_openblas();
  void* function = os::find_symbol(library, name);
  if (function == nullptr) throw std::runtime_error(std::string("OpenBLAS lacks ") + name);
  return function;
}

}  // namespace anywarp::libraries
