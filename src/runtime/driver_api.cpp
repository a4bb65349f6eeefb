// The driver API for programs that call it themselves. Each call goes to the driver in use.
#include "runtime/call.h"

namespace {

template <class Function, class... Arguments>
CUresult call(Function function, Arguments... arguments) noexcept {
  try {
    return (anywarp::runtime::driver().*function)(arguments...);
  } catch (...) {
    return static_cast<CUresult>(anywarp::runtime::code_of_exception());
  }
}

}  // namespace

// A template's friend can define a function without spelling its parameters.
// NOLINTBEGIN(*-macro-parentheses, *-identifier-naming)
#define ANYWARP_FORWARD(name)                                     \
  template <class Function>                                       \
  struct Forward_##name;                                          \
  template <class... Parameters>                                  \
  struct Forward_##name<CUresult(Parameters...)> {                \
    friend CUresult name(Parameters... arguments) {               \
      return call(&anywarp::runtime::Driver::name, arguments...); \
    }                                                             \
  };                                                              \
  template struct Forward_##name<decltype(name)>;                 \
  [[gnu::used]] static auto* const kept_##name = &name;
#define ANYWARP_FUNCTION(name) ANYWARP_FORWARD(name)
#include "abi/driver_functions.inc"
// NOLINTEND(*-macro-parentheses, *-identifier-naming)

// It has a C++ overload, so the table cannot name it.
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                     CUdevice device) {
  if (parameters != nullptr &&
      (parameters->execAffinityParams != nullptr || parameters->cigParams != nullptr))
    return CUDA_ERROR_NOT_SUPPORTED;
  return cuCtxCreate_v2(context, flags, device);
}
