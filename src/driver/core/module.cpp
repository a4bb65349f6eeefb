// Loading and linking modules. What this driver calls a linked image is PTX text.
#include "driver/core/module.h"

#include <algorithm>
#include <cstdio>

#include "abi/bundle.h"
#include "abi/device_model.h"
#include "abi/ptx_choice.h"
#include "producers/images.h"
#include "support/files.h"

namespace anywarp::driver {
namespace {

struct Link {
  JitLog log;
  producers::ImageLinker linker{abi::device_model().architecture};
  std::string result;
};

HandleTable<CUlinkState, Link>& links() {
  static auto& table = *new HandleTable<CUlinkState, Link>;
  return table;
}

}  // namespace

JitLog::JitLog(unsigned count, const CUjit_option* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr));
  char* info = nullptr;
  std::size_t info_capacity = 0;
  for (unsigned i = 0; i < count; ++i) {
    const auto number = static_cast<unsigned>(address_of(values[i]));
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER) errors_ = static_cast<char*>(values[i]);
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) capacity_ = number;
    if (options[i] == CU_JIT_INFO_LOG_BUFFER) info = static_cast<char*>(values[i]);
    if (options[i] == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) info_capacity = number;
  }
  if (info != nullptr && info_capacity > 0) *info = '\0';
  if (errors_ != nullptr && capacity_ > 0) *errors_ = '\0';
}

std::string_view ptx_in_image(const void* image) {
  require(image != nullptr);
  abi::reject_foreign_image(image);
  if (!abi::is_bundle(image)) return static_cast<const char*>(image);
  const std::vector<abi::Section> bundle = abi::read_embedded_bundle(image);
  const abi::Section* section =
      abi::choose_ptx(bundle, {.architecture = abi::device_model().architecture, .is_cpu = true});
  require(section != nullptr, CUDA_ERROR_NO_BINARY_FOR_GPU);
  return section->bytes;
}

std::string read_image(const char* path) {
  std::optional<std::string> bytes = support::read_file(&out(path));
  if (!bytes) throw cpu::Error(CUDA_ERROR_FILE_NOT_FOUND);
  // Only here is the size known that a bundle's header must not exceed.
  if (abi::is_bundle(bytes->c_str())) abi::read_bundle(*bytes);
  return *std::move(bytes);
}

// Its running kernels keep the module alive.
void unload(Context& context, CUmodule handle) {
  const std::shared_ptr<cpu::Module> module = context.modules.remove(handle);
  const auto is_its = [&](cpu::Function& function) { return &function.module() == module.get(); };
  for (const auto& [kernel, function] : context.functions.find_all(is_its))
    context.functions.take(kernel);
}

CUfunction function_named(Context& context, CUmodule handle, const char* name) {
  const std::shared_ptr<cpu::Module> module = context.modules.get(handle);
  cpu::Function* found = module->find_function(&out(name));
  require(found != nullptr, CUDA_ERROR_NOT_FOUND);
  return context.functions.add(context.resources, {module, found});
}

std::vector<std::string> kernel_names(const cpu::Module& module) {
  std::vector<std::string> names;
  for (const ptx::Function& function : module.syntax().functions) {
    if (function.is_kernel && function.is_defined) names.emplace_back(function.name);
  }
  return names;
}

std::shared_ptr<cpu::Function> Context::function(CUfunction handle) {
  std::shared_ptr<cpu::Function> found = functions.find(handle);
  if (found == nullptr) found = function_of_kernel(*this, reinterpret_cast<CUkernel>(handle));
  require(found != nullptr, CUDA_ERROR_INVALID_HANDLE);
  return found;
}

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned option_count,
                            CUjit_option* options, void** values) {
  return with_context([&](Context& context) {
    require(module != nullptr);
    const std::string_view text = ptx_in_image(image);
    JitLog(option_count, options, values).capture([&] {
      *module = context.modules.add(context.resources,
                                    std::make_shared<cpu::Module>(context.device, text));
    });
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return guarded([&] { return cuModuleLoadData(module, read_image(path).c_str()); });
}

CUresult cuModuleUnload(CUmodule handle) {
  return guarded([&] { unload(current_context(), handle); });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return guarded([&] { out(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return with_context(
      [&](Context& context) { out(function) = function_named(context, handle, name); });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule handle) {
  return with_context(
      [&](Context& context) { out(count) = kernel_names(*context.modules.get(handle)).size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule handle) {
  return with_context([&](Context& context) {
    require(functions != nullptr);
    const std::vector<std::string> names = kernel_names(*context.modules.get(handle));
    for (std::size_t i = 0; i < std::min<std::size_t>(count, names.size()); ++i) {
      functions[i] = function_named(context, handle, names[i].c_str());
    }
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return with_context([&](Context& context) {
    out(module) = reinterpret_cast<CUmodule>(&context.function(function)->module());
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule handle, const char* name) {
  return with_context([&](Context& context) {
    const std::span<std::byte> variable = context.modules.get(handle)->find_variable(&out(name));
    if (variable.data() == nullptr) return CUDA_ERROR_NOT_FOUND;
    if (address != nullptr) *address = address_of(variable.data());
    if (bytes != nullptr) *bytes = variable.size();
    return CUDA_SUCCESS;
  });
}

CUresult cuLinkCreate(unsigned option_count, CUjit_option* options, void** values,
                      CUlinkState* link) {
  return with_context([&](Context& /*context*/) {
    require(link != nullptr);
    *link = links().add(process_resources(),
                        std::make_shared<Link>(Link{.log{option_count, options, values}}));
  });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType /*type*/, void* data, size_t bytes,
                       const char* name, unsigned /*option_count*/, CUjit_option* /*options*/,
                       void** /*values*/) {
  return with_context([&](Context& /*context*/) {
    require(data != nullptr && bytes > 0);
    links().get(link)->linker.add({static_cast<const char*>(data), bytes},
                                  name != nullptr ? name : "<ptx>");
  });
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType /*type*/, const char* path,
                       unsigned /*option_count*/, CUjit_option* /*options*/, void** /*values*/) {
  return with_context([&](Context& /*context*/) {
    const std::string bytes = read_image(path);
    links().get(link)->linker.add(bytes, path);
  });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
  return with_context([&](Context& /*context*/) {
    const std::shared_ptr<Link> link = links().get(handle);
    link->log.capture([&] { link->result = link->linker.link(); });
    out(image) = link->result.data();
    if (bytes != nullptr) *bytes = link->result.size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return guarded([&] { links().remove(link); });
}

}  // extern "C"
}  // namespace anywarp::driver
