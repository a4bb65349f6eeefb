// Picks the PTX for a device and hands it to the driver.
#include "runtime/loader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "abi/ptx_choice.h"
#include "abi/ptx_lines.h"
#include "abi/side_table.h"
#include "ptx/migration.h"
#include "runtime/backends.h"
#include "runtime/call.h"
#include "support/internal_error.h"

namespace anywarp::runtime {
namespace {

/// The driver's compiler names lines of PTX, as in "ptxas application ptx input, line 27; error".
std::string with_source_lines(std::string_view log, std::string_view ptx) {
  constexpr std::string_view kLine = ", line ";
  // The first mistakes are the ones that people read, and each look-up reads the whole text.
  constexpr int kMostLookUps = 20;
  std::string text;
  for (int look_ups = 0; !log.empty();) {
    const std::string_view message = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(message.size() + 1, log.size()));
    text.append(text.empty() ? "" : "\n").append(message);
    const std::size_t at = message.find(kLine);
    if (at == std::string_view::npos || ++look_ups > kMostLookUps) continue;
    std::uint32_t line = 0;
    std::from_chars(message.begin() + at + kLine.size(), message.end(), line);
    const std::string source = abi::source_of_ptx_line(ptx, line);
    if (!source.empty()) text += " (at " + source + ")";
  }
  return text;
}

}  // namespace

/// Options that collect the errors of the driver's compiler.
struct ErrorLog {
  static constexpr unsigned kOptions = 2;

  std::string text = std::string(std::size_t{16} << 10, '\0');
  std::array<CUjit_option, kOptions> options{CU_JIT_ERROR_LOG_BUFFER,
                                             CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, kOptions> values{text.data(), to_pointer(text.size() - 1)};

  /// `ptx` is what was compiled, if the messages can be about lines of it.
  void check(CUresult result, std::string_view ptx = {}) const {
    if (result != CUDA_SUCCESS && text[0] != '\0')
      complain(with_source_lines(text.substr(0, text.find('\0')), ptx));
    runtime::check(result);
  }
};

namespace {

using abi::SideTable;

/// What one bundle has for one device.
struct ChosenImage {
  abi::Section ptx;
  SideTable table;
};

abi::Section ptx_for(const void* bundle, int device) {
  const abi::Chooser chooser{architecture_of(driver(), device), !driver().is_gpu};
  const std::vector<abi::Section> sections = abi::read_embedded_bundle(bundle);
  if (const abi::Section* section = abi::choose_ptx(sections, chooser)) return *section;
  complain("this kernel has no code that the GPU can run; rebuild it with -arch=sm_" +
           std::to_string(chooser.architecture) + ", or run with ANYWARP_DEVICE=cpu");
  throw Failure{cudaErrorNoKernelImageForDevice};
}

/// PTX that has to be rewritten is kept in `migrated`.
ChosenImage image_for(const void* bundle, int device, std::list<std::string>& migrated) {
  abi::Section section = ptx_for(bundle, device);
  if (section.side_table) return {section, abi::read_side_table(*section.side_table)};
  if (std::optional<std::string> text = ptx::migrated_ptx(section.bytes)) {
    section.bytes = migrated.emplace_back(*std::move(text));
  }
  return {section, ptx::recovered_side_table(section.bytes)};
}

bool calls_device_runtime(const ChosenImage& image) {
  return std::ranges::any_of(image.table.symbols, [](const SideTable::Symbol& symbol) {
    return abi::is_device_runtime(symbol.name);
  });
}

/// The file goes to NVIDIA's driver unread.
std::string device_runtime_library() {
  for (const std::string& folder : toolkit_library_folders()) {
    std::string path = folder + "libcudadevrt.a";
    // anywarp's own is an empty archive.
    constexpr int kArchiveHeaderBytes = 8;
    if (std::ifstream(path, std::ios::ate).tellg() > kArchiveHeaderBytes) return path;
  }
  complain(
      "on a GPU, kernels that call the runtime API need libcudadevrt.a from NVIDIA's toolkit; "
      "set CUDA_HOME to one, or run with ANYWARP_DEVICE=cpu");
  throw Failure{cudaErrorCdpNotSupported};
}

std::set<std::string_view> kernels_in(const std::vector<ChosenImage>& images) {
  std::set<std::string_view> kernels;
  for (const ChosenImage& image : images) {
    for (const SideTable::Symbol& symbol : image.table.symbols) {
      if (symbol.kind == SideTable::Kind::kKernel) kernels.insert(symbol.name);
    }
  }
  return kernels;
}

/// Clang declares another unit's kernel as a function, which NVIDIA's linker refuses. The tables
/// say which declarations those are.
std::string with_kernels_declared(const ChosenImage& image,
                                  const std::set<std::string_view>& kernels) {
  const std::string as_function = "\n.extern .func ";
  std::string text(image.ptx.bytes);
  for (const SideTable::Symbol& symbol : image.table.symbols) {
    if (symbol.linkage != SideTable::Linkage::kUndefined || !kernels.contains(symbol.name))
      continue;
    // A line feed comes before the parameters, if there are any.
    for (const char end_of_name : {'\n', '('}) {
      const std::size_t at = text.find(as_function + symbol.name + end_of_name);
      if (at != std::string::npos) text.replace(at, as_function.size(), "\n.extern .entry ");
    }
  }
  return text;
}

std::string linked_image(const std::vector<ChosenImage>& images) {
  const Driver& cu = driver();
  ErrorLog log;
  CUlinkState link = nullptr;
  check(cu.cuLinkCreate(ErrorLog::kOptions, log.options.data(), log.values.data(), &link));
  const std::unique_ptr<CUlinkState_st, decltype(cu.cuLinkDestroy)> owner(link, cu.cuLinkDestroy);
  const std::set<std::string_view> kernels = kernels_in(images);
  for (std::size_t i = 0; i < images.size(); ++i) {
    std::string text = with_kernels_declared(images[i], kernels);
    const std::string name = "unit " + std::to_string(i + 1);
    // A kernel carries its own limit, but the functions that it calls in other units must keep it
    // too.
    CUjit_option limit = CU_JIT_MAX_REGISTERS;
    void* registers = to_pointer(images[i].ptx.register_limit);
    log.check(cu.cuLinkAddData(link, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, name.c_str(),
                               registers != nullptr ? 1 : 0, &limit, &registers),
              text);
  }
  if (cu.is_gpu && std::ranges::any_of(images, calls_device_runtime)) {
    log.check(cu.cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, device_runtime_library().c_str(), 0,
                               nullptr, nullptr));
  }
  void* image = nullptr;
  std::size_t bytes = 0;
  log.check(cu.cuLinkComplete(link, &image, &bytes));
  return {static_cast<const char*>(image), bytes};
}

}  // namespace

DriverLibrary::DriverLibrary(const std::vector<const void*>& bundles, int device)
    : log_(std::make_unique<ErrorLog>()) {
  support::ensure(!bundles.empty(), "a library is made of at least one unit");
  std::vector<ChosenImage> images;
  for (const void* bundle : bundles) {
    images.push_back(image_for(bundle, device, migrated_));
    for (const SideTable::Symbol& symbol : images.back().table.symbols) {
      if (symbol.kind == SideTable::Kind::kManagedRecord) managed_records_.push_back(symbol.name);
    }
  }
  const ChosenImage& first = images.front();
  const bool stands_alone =
      images.size() == 1 &&
      (!driver().is_gpu || (!first.ptx.relocatable && !calls_device_runtime(first)));
  if (stands_alone) {
    ptx_ = first.ptx.bytes;
  } else {
    linked_ = linked_image(images);
  }
}

DriverLibrary::~DriverLibrary() = default;

CUmodule DriverLibrary::load_module() {
  const Driver& cu = driver();
  const void* image = linked_.empty() ? ptx_.data() : linked_.data();
  CUresult result = CUDA_SUCCESS;
  if (library_ == nullptr) {
    CUlibrary loaded = nullptr;
    result = cu.cuLibraryLoadData(&loaded, image, log_->options.data(), log_->values.data(),
                                  ErrorLog::kOptions, nullptr, nullptr, 0);
    if (result == CUDA_SUCCESS) library_ = loaded;
  }
  CUmodule module = nullptr;
  if (result == CUDA_SUCCESS) result = cu.cuLibraryGetModule(&module, library_);
  if (result == CUDA_SUCCESS || !cu.is_gpu) {
    log_->check(result, ptx_);
    return module;
  }
  // A library that is compiled late need not leave its errors in the log, but a plain module does.
  ErrorLog log;
  log.check(cu.cuModuleLoadDataEx(&module, image, ErrorLog::kOptions, log.options.data(),
                                  log.values.data()),
            ptx_);
  has_plain_module_ = true;
  return module;
}

CUkernel DriverLibrary::kernel(const char* name) {
  if (has_plain_module_) {
    complain(std::string("the kernel ") + name +
             " has no handle, since the driver would not load its code as a library");
    throw Failure{cudaErrorNotSupported};
  }
  support::ensure(library_ != nullptr, "a library is loaded before it is asked for a kernel");
  CUkernel kernel = nullptr;
  check(driver().cuLibraryGetKernel(&kernel, library_, name));
  return kernel;
}

bool DriverLibrary::unload() {
  return library_ != nullptr &&
         driver().cuLibraryUnload(std::exchange(library_, nullptr)) == CUDA_SUCCESS;
}

}  // namespace anywarp::runtime
