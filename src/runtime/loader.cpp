// Picks the PTX for a device and hands it to the driver.
#include "runtime/loader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <utility>

#include "abi/ptx_choice.h"
#include "abi/ptx_lines.h"
#include "abi/ptx_migration.h"
#include "runtime/call.h"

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

abi::Section ptx_for(const void* bundle, int device) {
  const abi::Chooser chooser{architecture_of(driver(), device), !driver().is_gpu};
  const std::vector<abi::Section> sections = abi::read_embedded_bundle(bundle);
  if (const abi::Section* section = abi::choose_ptx(sections, chooser)) return *section;
  complain("this kernel has no code that the GPU can run; rebuild it with -arch=sm_" +
           std::to_string(chooser.architecture) + ", or run with ANYWARP_DEVICE=cpu");
  throw Failure{cudaErrorNoKernelImageForDevice};
}

/// See cuda_device_runtime_api.h for the names.
bool calls_device_runtime(const abi::Section& section) {
  return section.bytes.find(") __cudaCDP2") != std::string_view::npos;
}

/// The file goes to NVIDIA's driver unread.
std::string device_runtime_library() {
  std::vector<std::string> toolkits;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* folder = std::getenv(variable)) toolkits.emplace_back(folder);
  }
  toolkits.insert(toolkits.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
  for (const std::string& toolkit : toolkits) {
    for (const char* folder : {"/lib64", "/lib", "/lib/x86_64-linux-gnu"}) {
      std::string path = toolkit + folder + "/libcudadevrt.a";
      // anywarp's own is an empty archive.
      constexpr int kArchiveHeaderBytes = 8;
      if (std::ifstream(path, std::ios::ate).tellg() > kArchiveHeaderBytes) return path;
    }
  }
  complain(
      "on a GPU, kernels that call the runtime API need libcudadevrt.a from NVIDIA's toolkit; "
      "set CUDA_HOME to one, or run with ANYWARP_DEVICE=cpu");
  throw Failure{cudaErrorCdpNotSupported};
}

/// Clang declares another unit's kernel as a function, which NVIDIA's linker refuses.
std::string with_kernels_declared(std::string_view ptx, const std::vector<abi::Section>& units) {
  constexpr std::string_view kFunction = "\n.extern .func ";
  std::string text(ptx);
  for (std::size_t at = text.find(kFunction); at != std::string::npos;
       at = text.find(kFunction, at + 1)) {
    const std::size_t start = at + kFunction.size();
    const std::string name = text.substr(start, text.find_first_of(" (\n", start) - start);
    const auto defines_kernel = [&](const abi::Section& unit) {
      return unit.bytes.find(".entry " + name + "(") != std::string_view::npos;
    };
    if (!name.empty() && std::ranges::any_of(units, defines_kernel)) {
      text.replace(at, kFunction.size(), "\n.extern .entry ");
    }
  }
  return text;
}

std::string linked_image(const std::vector<abi::Section>& sections) {
  const Driver& cu = driver();
  ErrorLog log;
  CUlinkState link = nullptr;
  check(cu.cuLinkCreate(ErrorLog::kOptions, log.options.data(), log.values.data(), &link));
  const std::unique_ptr<CUlinkState_st, decltype(cu.cuLinkDestroy)> owner(link, cu.cuLinkDestroy);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    std::string text = with_kernels_declared(sections[i].bytes, sections);
    const std::string name = "unit " + std::to_string(i + 1);
    // A kernel carries its own limit, but the functions that it calls in other units must keep it
    // too.
    CUjit_option limit = CU_JIT_MAX_REGISTERS;
    void* registers = to_pointer(sections[i].register_limit);
    log.check(cu.cuLinkAddData(link, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, name.c_str(),
                               registers != nullptr ? 1 : 0, &limit, &registers),
              text);
  }
  if (cu.is_gpu && std::ranges::any_of(sections, calls_device_runtime)) {
    log.check(cu.cuLinkAddFile(link, CU_JIT_INPUT_LIBRARY, device_runtime_library().c_str(), 0,
                               nullptr, nullptr));
  }
  void* image = nullptr;
  std::size_t bytes = 0;
  log.check(cu.cuLinkComplete(link, &image, &bytes));
  return {static_cast<const char*>(image), bytes};
}

}  // namespace

DeviceCode::DeviceCode(const std::vector<const void*>& bundles, int device)
    : log_(std::make_unique<ErrorLog>()) {
  std::vector<abi::Section> sections;
  sections.reserve(bundles.size());
  for (const void* bundle : bundles) sections.push_back(ptx_for(bundle, device));
  for (abi::Section& section : sections) {
    if (std::optional<std::string> text = abi::migrated_ptx(section.bytes)) {
      section.bytes = migrated_.emplace_back(*std::move(text));
    }
  }
  const abi::Section& first = sections.front();
  const bool stands_alone =
      sections.size() == 1 &&
      (!driver().is_gpu || (!first.relocatable && !calls_device_runtime(first)));
  if (stands_alone) {
    ptx_ = first.bytes;
  } else {
    linked_ = linked_image(sections);
  }
}

DeviceCode::~DeviceCode() = default;

CUmodule DeviceCode::load_module() {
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

CUkernel DeviceCode::kernel(const char* name) {
  if (has_plain_module_) {
    complain(std::string("the kernel ") + name +
             " has no handle, since the driver would not load its code as a library");
    throw Failure{cudaErrorNotSupported};
  }
  CUkernel kernel = nullptr;
  check(driver().cuLibraryGetKernel(&kernel, library_, name));
  return kernel;
}

bool DeviceCode::unload() {
  return library_ != nullptr &&
         driver().cuLibraryUnload(std::exchange(library_, nullptr)) == CUDA_SUCCESS;
}

}  // namespace anywarp::runtime
