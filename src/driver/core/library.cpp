// Libraries and their kernels. A library becomes a module in each context that uses it.
#include <algorithm>
#include <map>

#include "driver/core/module.h"

namespace anywarp::driver {
namespace {

struct Library;

struct LibraryKernel {
  Library& library;
  std::string name;
};

struct Library {
  struct Loaded {
    std::uint64_t context_id = 0;
    CUmodule module = nullptr;
  };

  CUmodule module_in(Context& context) {
    const std::scoped_lock lock(mutex);
    Loaded& own = loaded[&context];
    if (own.context_id != context.id) {
      own = {context.id, context.modules.add(context.resources,
                                             std::make_shared<cpu::Module>(context.device, text))};
    }
    return own.module;
  }

  std::string text;
  std::vector<LibraryKernel> kernels;
  std::mutex mutex;
  std::map<Context*, Loaded> loaded;
};

HandleTable<CUlibrary, Library>& libraries() {
  static auto& table = *new HandleTable<CUlibrary, Library>;
  return table;
}

HandleTable<CUkernel, LibraryKernel>& kernels() {
  static auto& table = *new HandleTable<CUkernel, LibraryKernel>;
  return table;
}

CUfunction function_in(Context& context, LibraryKernel& kernel) {
  CUfunction function =
      function_named(context, kernel.library.module_in(context), kernel.name.c_str());
  context.functions.get(function)->kernel_handle = reinterpret_cast<CUkernel>(&kernel);
  return function;
}

/// These calls need no current context, but are about that one if it is on the device.
Context& context_on(CUdevice device) {
  CUdevice current = CU_DEVICE_INVALID;
  cuCtxGetDevice(&current);
  return current != CU_DEVICE_INVALID && (device == current || device == CU_DEVICE_INVALID)
             ? current_context()
             : primary_context(device == CU_DEVICE_INVALID ? 0 : device);
}

std::shared_ptr<cpu::Function> function_on(CUdevice device, CUkernel kernel) {
  Context& context = context_on(device);
  return context.functions.get(function_in(context, *kernels().get(kernel)));
}

}  // namespace

std::shared_ptr<cpu::Function> function_of_kernel(Context& context, CUkernel kernel) {
  const std::shared_ptr<LibraryKernel> found = kernels().find(kernel);
  return found == nullptr ? nullptr : context.functions.get(function_in(context, *found));
}

extern "C" {

CUresult cuLibraryLoadData(CUlibrary* handle, const void* image, CUjit_option* jit_options,
                           void** jit_values, unsigned jit_count, CUlibraryOption* /*options*/,
                           void** /*values*/, unsigned /*count*/) {
  return guarded([&] {
    require(handle != nullptr);
    Context& context = context_on(CU_DEVICE_INVALID);
    const auto library = std::make_shared<Library>();
    library->text = ptx_in_image(image);
    JitLog(jit_count, jit_options, jit_values).capture([&] {
      for (std::string& name : kernel_names(*context.modules.get(library->module_in(context)))) {
        library->kernels.push_back({*library, std::move(name)});
      }
    });
    for (LibraryKernel& kernel : library->kernels)
      kernels().add(process_resources(), {library, &kernel});
    *handle = libraries().add(process_resources(), library);
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* handle, const char* path, CUjit_option* jit_options,
                               void** jit_values, unsigned jit_count, CUlibraryOption* options,
                               void** values, unsigned count) {
  return guarded([&] {
    return cuLibraryLoadData(handle, read_image(path).c_str(), jit_options, jit_values, jit_count,
                             options, values, count);
  });
}

CUresult cuLibraryUnload(CUlibrary handle) {
  return guarded([&] {
    const std::shared_ptr<Library> library = libraries().remove(handle);
    for (LibraryKernel& kernel : library->kernels) {
      kernels().remove(reinterpret_cast<CUkernel>(&kernel));
    }
    const std::scoped_lock lock(library->mutex);
    for (const auto& [context, own] : library->loaded) {
      if (own.context_id == context->id) unload(*context, own.module);
    }
  });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return with_context(
      [&](Context& context) { out(module) = libraries().get(library)->module_in(context); });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  return guarded([&] {
    const std::shared_ptr<Library> library = libraries().get(handle);
    const auto found =
        std::ranges::find(library->kernels, std::string_view(&out(name)), &LibraryKernel::name);
    require(found != library->kernels.end(), CUDA_ERROR_NOT_FOUND);
    out(kernel) = reinterpret_cast<CUkernel>(&*found);
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return guarded([&] { out(count) = libraries().get(library)->kernels.size(); });
}

CUresult cuLibraryEnumerateKernels(CUkernel* all, unsigned count, CUlibrary handle) {
  return guarded([&] {
    require(all != nullptr);
    const std::shared_ptr<Library> library = libraries().get(handle);
    for (std::size_t i = 0; i < std::min<std::size_t>(count, library->kernels.size()); ++i) {
      all[i] = reinterpret_cast<CUkernel>(&library->kernels[i]);
    }
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return with_context([&](Context& context) {
    return cuModuleGetGlobal(address, bytes, libraries().get(library)->module_in(context), name);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  return cuLibraryGetGlobal(address, bytes, library, name);
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return with_context(
      [&](Context& context) { out(function) = function_in(context, *kernels().get(kernel)); });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return guarded(
      [&] { out(library) = reinterpret_cast<CUlibrary>(&kernels().get(kernel)->library); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return guarded([&] { out(name) = kernels().get(kernel)->name.c_str(); });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return guarded(
      [&] { describe_parameter(*function_on(CU_DEVICE_INVALID, kernel), index, offset, bytes); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return guarded([&] { out(value) = attribute_of(*function_on(device, kernel), attribute); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  return guarded([&] { set_attribute(*function_on(device, kernel), attribute, value); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return guarded([&] {
    function_on(device, kernel);
    require(static_cast<unsigned>(config) <= CU_FUNC_CACHE_PREFER_EQUAL);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
