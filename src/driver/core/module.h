// What modules and libraries share.
#pragma once

#include <string>
#include <string_view>

#include "driver/core/context.h"
#include "ptx/error.h"

namespace anywarp::driver {

/// The caller's buffers for messages. The other options tune NVIDIA's compiler.
class JitLog {
 public:
  JitLog(unsigned count, const CUjit_option* options, void** values);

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

std::string_view ptx_in_image(const void* image);
std::string read_image(const char* path);

void unload(Context& context, CUmodule handle);
CUfunction function_named(Context& context, CUmodule handle, const char* name);
std::vector<std::string> kernel_names(const cpu::Module& module);

/// Null if it is no CUkernel.
std::shared_ptr<cpu::Function> function_of_kernel(Context& context, CUkernel kernel);

int attribute_of(cpu::Function& function, CUfunction_attribute attribute);
void set_attribute(cpu::Function& function, CUfunction_attribute attribute, int value);
void describe_parameter(const cpu::Function& function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes);

}  // namespace anywarp::driver
