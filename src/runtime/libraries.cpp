#include "runtime/libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "abi/library_front.h"
#include "runtime/backends.h"
#include "runtime/driver_table.h"
#include "support/os.h"

namespace anywarp::runtime {
namespace {

void* load_beside_cpu_device(void* cpu_library, const abi::LibraryFront& front) {
  std::error_code ignored;
  const std::filesystem::path device = std::filesystem::canonical(
      os::locate_code(os::find_symbol(cpu_library, "cuInit")).image, ignored);
  std::string reason;
  void* library = os::load_library(
      (device.parent_path() / "anywarp/run/cpu" / front.sonames[0]).c_str(), reason);
  if (library == nullptr) complain(fmt::format("{} cannot start: {}", front.title, reason));
  return library;
}

void* load_nvidias(const abi::LibraryFront& front) {
  std::vector<std::string> folders = toolkit_library_folders();
  folders.insert(folders.begin(), "");  // the loader's own search
  std::string first_reason;
  for (const char* const* soname = front.sonames; *soname != nullptr; ++soname) {
    for (const std::string& folder : folders) {
      std::string reason = fmt::format("{} is anywarp's own", *soname);
      void* library = os::load_library((folder + *soname).c_str(), reason);
      if (library != nullptr && os::find_symbol(library, "anywarp_cpu_submit") == nullptr)
        return library;
      if (first_reason.empty()) first_reason = reason;
    }
  }
  complain(fmt::format(
      "on a GPU, {} is NVIDIA's library, which cannot be loaded ({}). Install NVIDIA's toolkit, or "
      "`pip install {}` and put its lib folder on LD_LIBRARY_PATH, or run with ANYWARP_DEVICE=cpu",
      front.title, first_reason, front.package));
  return nullptr;
}

struct LoadedLibraries {
  std::mutex mutex;
  std::map<std::string, void*> by_title;  ///< null for one that cannot be loaded
};

/// Never destroyed, since static destructors may still call a library.
LoadedLibraries& loaded_libraries() {
  static auto& libraries = *new LoadedLibraries;
  return libraries;
}

void* loaded_library(const abi::LibraryFront& front) {
  void* const cpu = cpu_library_in_use();
  const std::scoped_lock lock(loaded_libraries().mutex);
  const auto [entry, is_new] = loaded_libraries().by_title.try_emplace(front.title);
  if (is_new)
    entry->second = cpu == nullptr ? load_nvidias(front) : load_beside_cpu_device(cpu, front);
  return entry->second;
}

}  // namespace

bool is_in_loaded_library(const char* function) {
  const std::scoped_lock lock(loaded_libraries().mutex);
  return std::ranges::any_of(loaded_libraries().by_title, [&](const auto& entry) {
    void* found = entry.second != nullptr ? os::find_symbol(entry.second, function) : nullptr;
    // The search also covers the CPU device, which the library depends on.
    return found != nullptr &&
           os::image_of(found) != os::image_of(reinterpret_cast<const void*>(driver().cuInit));
  });
}

}  // namespace anywarp::runtime

// NOLINTNEXTLINE(readability-identifier-naming)
void* __anywarp_library_function(const anywarp::abi::LibraryFront* library, const char* name) {
  using namespace anywarp;
  try {
    void* loaded = runtime::loaded_library(*library);
    void* function = loaded != nullptr ? os::find_symbol(loaded, name) : nullptr;
    if (loaded != nullptr && function == nullptr)
      runtime::complain(fmt::format("the installed {} lacks {}", library->title, name));
    return function;
  } catch (const runtime::Failure&) {
    return nullptr;  // the choice of a device has said why
  }
}
