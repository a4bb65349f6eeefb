// Loading and linking modules. What this driver calls a linked image is PTX text.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "abi/bundle.h"
#include "cpu/capability.h"
#include "driver/context.h"
#include "ptx/error.h"
#include "ptx/link.h"

namespace anywarp::driver {
namespace {

/// The caller's buffers for messages. The other options tune NVIDIA's compiler.
class Log {
 public:
  Log(unsigned count, const CUjit_option* options, void** values) {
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

  /// Runs `body`, sending a PTX error to the buffer if there is one.
  template <class Body>
  void capture(Body body) const {
    try {
      body();
    } catch (const ptx::Error& error) {
      if (errors_ == nullptr || capacity_ == 0) throw;
      std::snprintf(errors_, capacity_, "%s", error.what());
      throw cpu::Error(CUDA_ERROR_INVALID_PTX);
    }
  }

 private:
  char* errors_ = nullptr;
  std::size_t capacity_ = 0;
};

struct Link {
  Log log;
  std::vector<std::pair<std::string, std::string>> names_and_texts;
  std::string result;
};

HandleTable<CUlinkState, Link>& links() {
  static auto& table = *new HandleTable<CUlinkState, Link>;
  return table;
}

std::string_view ptx_for_device(const std::vector<abi::Section>& bundle) {
  const abi::Section* section = abi::best_ptx(bundle, cpu::kArchitecture);
  require(section != nullptr, CUDA_ERROR_NO_BINARY_FOR_GPU);
  return section->bytes;
}

void add_input(Link& link, CUjitInputType type, std::string bytes, std::string name) {
  abi::reject_foreign_image(bytes.c_str());
  if (type == CU_JIT_INPUT_OBJECT || type == CU_JIT_INPUT_LIBRARY) {
    throw cpu::Error(CUDA_ERROR_NOT_SUPPORTED,
                     name + ": the CPU device links PTX, and no objects or libraries");
  }
  if (abi::is_bundle(bytes.c_str())) bytes = std::string(ptx_for_device(abi::read_bundle(bytes)));
  bytes.resize(std::min(bytes.size(), bytes.find('\0')));
  link.names_and_texts.emplace_back(std::move(name), std::move(bytes));
}

}  // namespace

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned option_count,
                            CUjit_option* options, void** values) {
  return with_context([&](Context& context) {
    require(module != nullptr && image != nullptr);
    abi::reject_foreign_image(image);
    const std::string_view text = abi::is_bundle(image)
                                      ? ptx_for_device(abi::read_embedded_bundle(image))
                                      : static_cast<const char*>(image);
    Log(option_count, options, values).capture([&] {
      *module = context.modules.add(std::make_shared<cpu::Module>(context.device, text));
    });
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

// Its running kernels keep the module alive.
CUresult cuModuleUnload(CUmodule handle) {
  return guarded([&] {
    Context& context = current_context();
    if (cpu::is_exiting()) return CUDA_ERROR_DEINITIALIZED;
    const std::shared_ptr<cpu::Module> module = context.modules.remove(handle);
    context.functions.remove_if(
        [&](cpu::Function& function) { return &function.module() == module.get(); });
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return with_context([&](Context& context) {
    const std::shared_ptr<cpu::Module> module = context.modules.get(handle);
    cpu::Function* found = module->find_function(&out(name));
    require(found != nullptr, CUDA_ERROR_NOT_FOUND);
    out(function) = context.functions.add({module, found});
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
    *link = links().add(std::make_shared<Link>(Link{.log{option_count, options, values}}));
  });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                       const char* name, unsigned /*option_count*/, CUjit_option* /*options*/,
                       void** /*values*/) {
  return with_context([&](Context& /*context*/) {
    require(data != nullptr && bytes > 0);
    add_input(*links().get(link), type, {static_cast<const char*>(data), bytes},
              name != nullptr ? name : "<ptx>");
  });
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char* path,
                       unsigned /*option_count*/, CUjit_option* /*options*/, void** /*values*/) {
  return with_context([&](Context& /*context*/) {
    std::ifstream file(&out(path), std::ios::binary);
    require(file.is_open(), CUDA_ERROR_FILE_NOT_FOUND);
    add_input(*links().get(link), type, {std::istreambuf_iterator(file), {}}, path);
  });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
  return with_context([&](Context& /*context*/) {
    const std::shared_ptr<Link> link = links().get(handle);
    std::vector<ptx::LinkInput> inputs;
    inputs.reserve(link->names_and_texts.size());
    for (const auto& [name, text] : link->names_and_texts) inputs.push_back({text, name});
    link->log.capture([&] { link->result = ptx::link(inputs).text; });
    out(image) = link->result.data();
    if (bytes != nullptr) *bytes = link->result.size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return guarded([&] { links().remove(link); });
}

}  // extern "C"
}  // namespace anywarp::driver
